import { type DecimalMark, formOf, isMissing, type NumberForm, plainNumber } from "../delimited/numbers.js";

export interface Example {
  readonly line: number;
  readonly text: string;
}

const TRUTHS = new Map([
  ...["true", "on", "yes", "wahr", "ein", "ja"].map((word) => [word, 1] as const),
  ...["false", "off", "no", "falsch", "aus", "nein"].map((word) => [word, 0] as const),
]);

/** Reads the cells of one column or channel, and keeps what shows whether it has read them rightly. */
export class NumberColumn {
  readonly forms = new Set<NumberForm>();
  /** The first number of each doubtful form. */
  readonly doubts = new Map<DecimalMark, Example>();
  firstText: Example | undefined;
  texts = 0;
  numbers = 0;
  private isPointed = false;
  private hasWholes = false;

  /** Without a `mark`, that of a doubtful number is taken to be a decimal one. */
  constructor(readonly mark: DecimalMark | undefined) {}

  /** Undefined: no new reading. NaN: a reading that is no number. */
  read(cell: string, line: number): number | undefined {
    const text = cell.trim();
    if (text === "") return undefined;
    // Nearly all cells end here, once the column has shown their form.
    const value = Number(text);
    if (Number.isFinite(value) && (text.includes(".") ? this.isPointed : this.hasWholes)) {
      this.numbers++;
      return value;
    }
    const form = formOf(text);
    if (form) return this.readNumber(text, form, line);
    if (isMissing(text)) return undefined;
    const other = Number.isFinite(value) ? value : TRUTHS.get(text.toLowerCase());
    if (other !== undefined) this.numbers++;
    else if (this.texts++ === 0) this.firstText = { line, text };
    return other ?? Number.NaN;
  }

  private readNumber(text: string, form: NumberForm, line: number): number {
    const written = form.endsWith(",") ? "," : ".";
    const isDoubtful = form.startsWith("doubtful");
    if (isDoubtful && !this.doubts.has(written)) this.doubts.set(written, { line, text });
    this.forms.add(form);
    this.hasWholes ||= form === "whole";
    this.isPointed = this.forms.has(".") && !this.forms.has(",") && this.mark !== ",";
    this.numbers++;
    const value = Number(plainNumber(text, isDoubtful ? (this.mark ?? written) : written));
    return Number.isFinite(value) ? value : Number.NaN;
  }
}
