import {
  type DecimalMark,
  formOf,
  isMissing,
  type NumberForm,
  POWERS_OF_TEN,
  plainNumber,
} from "../delimited/numbers.js";

export interface Example {
  readonly line: number;
  readonly text: string;
}

const TRUTHS = new Map([
  ...["true", "on", "yes", "wahr", "ein", "ja"].map((word) => [word, 1] as const),
  ...["false", "off", "no", "falsch", "aus", "nein"].map((word) => [word, 0] as const),
]);

const [MINUS, POINT, ZERO] = [45, 46, 48];

export const truthOf = (text: string): number | undefined => TRUTHS.get(text.toLowerCase());

/** Reads the cells of one column or channel, and notes their forms, which later settle its decimal mark. */
export class NumberColumn {
  readonly forms = new Set<NumberForm>();
  /** For each mark, the first number such as 1.500 or 1,500, in which it could also set off thousands. */
  readonly ambiguousExamples = new Map<DecimalMark, Example>();
  firstText: Example | undefined;
  texts = 0;
  numbers = 0;
  /** The character code of the one decimal mark that the column has shown, if it has. */
  private usedMark = -1;
  /** The same for a column whose only marks are in numbers such as 1.234, if it reads them as decimal marks. */
  private doubtfulMark = -1;
  private hasWholeNumbers = false;
  private hasHundreds = false;
  private hasPaddedThousands = false;

  /** Without a `mark`, both 1.500 and 1,500 are read as 1.5. */
  constructor(readonly mark: DecimalMark | undefined) {}

  /** Returns undefined if the cell holds no new reading, and NaN if it holds text. */
  read(cell: string, line: number): number | undefined {
    // Nearly all cells end here, or in the next lines, once the column has shown their form.
    const short = this.readShortNumber(cell);
    if (!Number.isNaN(short)) {
      this.numbers++;
      return short;
    }
    const text = cell.trim();
    if (text === "") return undefined;
    const value = Number(text);
    if (Number.isFinite(value) && (text.includes(".") ? this.usedMark === POINT : this.hasWholeNumbers)) {
      this.numbers++;
      this.hasHundreds ||= Math.abs(value) >= 100;
      return value;
    }
    const form = /\d/.test(text) ? formOf(text) : undefined;
    return form ? this.readNumber(text, form, line) : this.readWord(text, line);
  }

  /**
   * Reads up to 15 digits with a mark that the column is known to use. Other cells give NaN. The digits and the power of
   * ten are both exact in a double, so their quotient is the same number that `Number` gives.
   */
  private readShortNumber(cell: string): number {
    const { length } = cell;
    const first = cell.charCodeAt(0) === MINUS ? 1 : 0;
    if (length === first || length - first > 15) return Number.NaN;
    let digits = 0;
    let decimals = 0;
    for (let index = first; index < length; index++) {
      const code = cell.charCodeAt(index);
      if (code >= ZERO && code <= ZERO + 9) digits = 10 * digits + (code - ZERO);
      else if ((code === this.usedMark || code === this.doubtfulMark) && decimals === 0 && index < length - 1)
        decimals = length - 1 - index;
      else return Number.NaN;
    }
    if (decimals === 0) {
      if (!this.hasWholeNumbers) return Number.NaN;
      if (digits >= 100) this.hasHundreds = true;
    } else if (this.doubtfulMark >= 0) {
      const isDoubtful = decimals === 3 && length - first <= 7 && digits >= 1000 && cell.charCodeAt(first) !== ZERO;
      if (!isDoubtful) return Number.NaN;
      if (digits % 10 === 0) this.hasPaddedThousands = true;
    }
    return (first === 1 ? -digits : digits) / (POWERS_OF_TEN[decimals] as number);
  }

  protected readWord(text: string, line: number): number | undefined {
    if (isMissing(text)) return undefined;
    const value = Number.isFinite(Number(text)) ? Number(text) : truthOf(text);
    if (value !== undefined) this.numbers++;
    else if (this.texts++ === 0) this.firstText = { line, text };
    return value ?? Number.NaN;
  }

  private readNumber(text: string, form: NumberForm, line: number): number {
    const written = form.endsWith(",") ? "," : ".";
    const isDoubtful = form.startsWith("doubtful");
    if (isDoubtful && !this.ambiguousExamples.has(written)) this.ambiguousExamples.set(written, { line, text });
    this.forms.add(form);
    this.hasWholeNumbers ||= form === "whole";
    const shown = this.forms.has(".") ? "." : ",";
    this.usedMark =
      this.forms.has(".") !== this.forms.has(",") && (this.mark ?? shown) === shown ? shown.charCodeAt(0) : -1;
    this.numbers++;
    const value = Number(plainNumber(text, isDoubtful ? (this.mark ?? written) : written));
    this.hasHundreds ||= form === "whole" && Math.abs(value) >= 100;
    this.hasPaddedThousands ||= isDoubtful && text.endsWith("0");
    if (this.forms.has(".") || this.forms.has(",")) this.doubtfulMark = -1;
    else if (isDoubtful && (this.mark ?? written) === written) this.doubtfulMark = written.charCodeAt(0);
    return Number.isFinite(value) ? value : Number.NaN;
  }

  /** Whether it has numbers such as 900 and 1.100. A program that pads its decimals would have written 900.000. */
  get looksGrouped(): boolean {
    return this.hasHundreds && this.hasPaddedThousands && !this.forms.has(".") && !this.forms.has(",");
  }
}
