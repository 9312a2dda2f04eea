import { type DecimalMark, formOf, isMissing, type NumberForm, plainNumber } from "../delimited/numbers.js";

export interface Example {
  readonly line: number;
  readonly text: string;
}

const TRUTHS = new Map([
  ...["true", "on", "yes", "wahr", "ein", "ja"].map((word) => [word, 1] as const),
  ...["false", "off", "no", "falsch", "aus", "nein"].map((word) => [word, 0] as const),
]);

/** Reads the cells of one column or channel, and notes their forms, which later settle its decimal mark. */
export class NumberColumn {
  readonly forms = new Set<NumberForm>();
  /** For each mark, the first number such as 1.500 or 1,500, in which it could also set off thousands. */
  readonly ambiguousExamples = new Map<DecimalMark, Example>();
  firstText: Example | undefined;
  texts = 0;
  numbers = 0;
  private usesDecimalPoint = false;
  private hasWholeNumbers = false;

  /** Without a `mark`, both 1.500 and 1,500 are read as 1.5. */
  constructor(readonly mark: DecimalMark | undefined) {}

  /** Returns undefined if the cell holds no new reading, and NaN if it holds text. */
  read(cell: string, line: number): number | undefined {
    const text = cell.trim();
    if (text === "") return undefined;
    // Nearly all cells end here, once the column has shown their form.
    const value = Number(text);
    if (Number.isFinite(value) && (text.includes(".") ? this.usesDecimalPoint : this.hasWholeNumbers)) {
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
    if (isDoubtful && !this.ambiguousExamples.has(written)) this.ambiguousExamples.set(written, { line, text });
    this.forms.add(form);
    this.hasWholeNumbers ||= form === "whole";
    this.usesDecimalPoint = this.forms.has(".") && !this.forms.has(",") && this.mark !== ",";
    this.numbers++;
    const value = Number(plainNumber(text, isDoubtful ? (this.mark ?? written) : written));
    return Number.isFinite(value) ? value : Number.NaN;
  }
}
