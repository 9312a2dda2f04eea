import { remember } from "../../base/support/collections.js";
import { parseStamp } from "../delimited/dates.js";
import { isNoNumber } from "../delimited/numbers.js";
import { NumberColumn, truthOf } from "./number-column.js";
import { looksLikeUnit } from "./units.js";

/** A column with more different texts than this holds remarks, not states. */
export const MOST_STATES = 1000;

/** A time, or a number with its unit. As a state it would get a code, which a report could mistake for its value. */
function isMeasurement(written: string): boolean {
  const text = written.normalize("NFKC");
  if (!/\d/.test(text)) return false;
  // Such as `="12"` or `[12.5]`.
  if (/^[-+−]?\d+[.,]\d|^[='"[{(*~≈ ]+[-+−]?[\d.,]+(?:e[-+]?\d+)?['"\]})* ]*$/i.test(text)) return true;
  const [, unit] = /^[<>~]? ?[$€£]? ?[-+−(]?\d[\d.,' ]*\)? ?(.*)$/.exec(text) ?? [];
  return (unit !== undefined && (/^[$€£]?$/.test(unit) || looksLikeUnit(unit))) || parseStamp(text) !== undefined;
}

/** How a column's cells are read. A "guess" reads text as states until a number shows that the text marks gaps. */
export type ColumnKind = "guess" | "numbers" | "states";

/** Reads the cells of one channel, as numbers or as the codes of states. */
export class ValueColumn extends NumberColumn {
  /** The first whole number that a double cannot hold. */
  inexact: { line: number; text: string } | undefined;
  private readonly codes = new Map<string, number>();
  private readonly truths = new Set<number>();
  private truthCells = 0;
  private holdsOtherText = false;
  private hasGivenCodes = false;
  private hasSkippedNone = false;

  constructor(
    mark: NumberColumn["mark"],
    private readonly kind: ColumnKind,
  ) {
    super(mark);
  }

  readValue(cell: string, line: number): number | undefined {
    const value = this.read(cell, line);
    if (value !== undefined && !(Math.abs(value) < 2 ** 53) && !Number.isNaN(value))
      this.checkDigits(cell.trim(), value, line);
    return value;
  }

  protected override readWord(text: string, line: number): number | undefined {
    const known = this.numbers === this.truthCells && !this.holdsOtherText ? this.codes.get(text) : undefined;
    if (known !== undefined) {
      this.texts++;
      return known;
    }
    const asNumber = super.readWord(text, line);
    if (this.kind === "numbers" || this.holdsOtherText) return asNumber;
    const truth = truthOf(text);
    if (truth !== undefined) {
      this.truths.add(truth);
      this.truthCells++;
    }
    if (this.numbers > this.truthCells || isNoNumber(text)) return asNumber;
    // Among states, such as those of a fault, `None` is one too.
    const isNone = /^none$/i.test(text);
    if (asNumber === undefined && !isNone) return undefined;
    if (this.kind === "guess" && !Number.isNaN(asNumber)) {
      this.hasSkippedNone ||= isNone;
      return asNumber;
    }
    if (this.kind === "guess" && (this.codes.size === MOST_STATES || isMeasurement(text))) {
      this.holdsOtherText = true;
      return asNumber;
    }
    this.hasGivenCodes = true;
    // The copy lets go of the piece of the file that the text is a slice of.
    return remember(this.codes, Buffer.from(text.normalize("NFC")).toString(), () => this.codes.size);
  }

  /** Words such as on and off stay 1 and 0 if both occur, or if the only other text is likely to mark a gap. */
  get isStates(): boolean {
    if (this.kind !== "guess") return this.kind === "states";
    const isSwitch = this.truths.size === 2 || (this.truths.size === 1 && this.codes.size < 2);
    return this.codes.size > 0 && this.numbers === this.truthCells && !this.holdsOtherText && !isSwitch;
  }

  /** The kind with which the log must be read again, if the guess has given wrong values. */
  get correctedKind(): ColumnKind | undefined {
    if (this.kind !== "guess") return undefined;
    if (this.isStates) return this.truthCells > 0 || this.hasSkippedNone ? "states" : undefined;
    return this.hasGivenCodes ? "numbers" : undefined;
  }

  get states(): Map<number, string> | undefined {
    return this.isStates ? new Map([...this.codes].map(([label, code]) => [code, label])) : undefined;
  }

  private checkDigits(text: string, value: number, line: number): void {
    if (this.inexact || !/^(?:[-+]?\d+|0x[\da-f]+)$/i.test(text)) return;
    if (BigInt(text) !== BigInt(value)) this.inexact = { line, text };
  }
}
