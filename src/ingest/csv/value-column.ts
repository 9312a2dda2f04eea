import { remember } from "../../base/support/collections.js";
import { type ColumnCodes, codeAt } from "../column-codes.js";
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

/** A copy lets go of the piece of the file that the text is a slice of. */
const copyOf = (text: string): string => Buffer.from(text.normalize("NFC")).toString();

/** Beside words such as on and off, these mark gaps. */
const FAILURE =
  /^\W*(?:err(?:or)?|fehler|fail(?:ed|ure)?|fault|bad|invalid|ungültig|unknown|undef(?:ined)?|missing|time ?out|no ?(?:data|value|signal)|not available|sna|ovl|ovf|ol|over(?:load|flow|range)|under(?:flow|range))(?!\p{L})|^[^\p{L}\d]+$/iu;

/** The only texts that are taken for states beside numbers, since any other could be a logger's mark for a gap. */
const GEAR = /^(?:[PRNDSLMB]|[RDSLM]\d\d?|park|reverse|neutral|drive|sport|manual)$/i;
/** One of them must be among these, since `L` or `M` alone may stand for too low or missing. */
const MAIN_GEAR = /^(?:[PRND]\d*|park|reverse|neutral|drive)$/i;
const HIGHEST_GEAR = 24;

/** What a first pass has found in a column of states. */
interface StatesKind {
  readonly least: number | undefined;
  readonly digits: ReadonlySet<number>;
}

/** How a column's cells are read. A "guess" gives texts codes until a number shows that they may mark gaps. */
export type ColumnKind = "guess" | "numbers" | StatesKind;

/** Reads the cells of one channel, as numbers or as the codes of states. */
export class ValueColumn extends NumberColumn {
  /** The first whole number that a double cannot hold. */
  inexact: { line: number; text: string } | undefined;
  private readonly codes = new Map<string, number>();
  /** The first spelling of the words for 0 and 1. */
  private readonly truths = new Map<number, string>();
  /** Which of 0 and 1 it has as numbers, and not as words. */
  private readonly digits = new Set<number>();
  private least = 0;
  private hasNumerals = false;
  private hasOnlyGears = true;
  private isWord = false;
  private holdsOtherText = false;
  private hasGivenCodes = false;
  private hasSkippedNone = false;

  constructor(
    mark: NumberColumn["mark"],
    private readonly kind: ColumnKind,
    /** Whether `--states` names it. */
    private readonly isDeclared: boolean,
  ) {
    super(mark);
  }

  readValue(cell: string, line: number): number | undefined {
    this.isWord = false;
    const value = this.read(cell, line);
    if (value === undefined || this.isWord || Number.isNaN(value)) return value;
    this.hasNumerals = true;
    if (!(Math.abs(value) < 2 ** 53)) this.checkDigits(cell.trim(), value, line);
    else if (value < this.least && value > -(2 ** 52)) this.least = value;
    if (this.hasOnlyGears) this.hasOnlyGears = Number.isInteger(value) && value >= 0 && value <= HIGHEST_GEAR;
    if ((value === 0 || value === 1) && this.digits.size < 2) this.digits.add(value);
    return value;
  }

  protected override readWord(text: string, line: number): number | undefined {
    const asNumber = super.readWord(text, line);
    if (Number.isFinite(Number(text))) return asNumber;
    this.isWord = true;
    const { kind, isDeclared } = this;
    const truth = truthOf(text);
    if (truth !== undefined) {
      const spelling = remember(this.truths, truth, () => copyOf(text));
      const isTaken = typeof kind === "object" && (spelling !== text || kind.digits.has(truth));
      if (!isDeclared || !isTaken) return truth;
    }
    if (kind === "numbers" || this.holdsOtherText) return asNumber;
    const code = this.codes.get(text) ?? this.newCode(text, asNumber === undefined);
    if (code === undefined || (kind === "guess" && this.numbers > 0)) return asNumber;
    this.hasGivenCodes = true;
    return code;
  }

  private newCode(text: string, isMissing: boolean): number | undefined {
    const { kind, codes, isDeclared } = this;
    if (!isDeclared && isNoNumber(text)) return undefined;
    if (!isDeclared && isMissing) {
      // Among states, such as those of a fault, `None` is one too.
      const isNone = /^none$/i.test(text);
      this.hasSkippedNone ||= isNone;
      if (!isNone || kind === "guess") return undefined;
    }
    if (kind === "guess" && (codes.size === MOST_STATES || (!isDeclared && isMeasurement(text)))) {
      this.holdsOtherText = true;
      return undefined;
    }
    return remember(codes, copyOf(text), () => codeAt(codes.size, kind === "guess" ? undefined : this.leastOf(kind)));
  }

  private leastOf(kind: ColumnKind): number | undefined {
    if (typeof kind === "object") return kind.least;
    return this.numbers > 0 ? this.least : undefined;
  }

  /** Whether its texts are states. Otherwise they mark gaps. */
  get isStates(): boolean {
    if (this.kind !== "guess") return this.kind !== "numbers";
    if (this.holdsOtherText) return false;
    const texts = [...this.codes.keys()];
    if (this.isDeclared) return texts.length > 0 || this.numbers > 0;
    if (texts.length === 0) return false;
    if (this.hasNumerals)
      return this.hasOnlyGears && texts.every((text) => GEAR.test(text)) && texts.some((text) => MAIN_GEAR.test(text));
    return this.numbers === 0 || texts.some((text) => !FAILURE.test(text));
  }

  /** Whether codes stand among its numbers, though nobody has asked for that. */
  get hasGuessedGears(): boolean {
    return this.hasNumerals && !this.isDeclared && this.isStates;
  }

  /** Whether all of its texts are such as `NaN`. */
  get hasOnlyNoNumbers(): boolean {
    return this.kind === "guess" && this.codes.size === 0 && !this.holdsOtherText;
  }

  /** The kind with which the log must be read again, if the guess has given wrong values. */
  get correctedKind(): ColumnKind | undefined {
    if (this.kind !== "guess") return undefined;
    if (!this.isStates) return this.hasGivenCodes ? "numbers" : undefined;
    const isRight = this.numbers === 0 && !this.hasSkippedNone;
    return isRight ? undefined : { least: this.leastOf(this.kind), digits: this.digits };
  }

  get states(): Map<number, string> | undefined {
    const words = [...this.truths].filter(([value]) => !this.digits.has(value));
    const coded = this.isStates ? [...this.codes].map(([label, code]) => [code, label] as const) : [];
    return words.length + coded.length > 0 ? new Map([...words, ...coded]) : undefined;
  }

  get columnCodes(): ColumnCodes {
    const { isStates, hasNumerals } = this;
    return {
      codes: new Set(isStates ? this.codes.values() : []),
      least: this.leastOf(this.kind),
      holds: isStates && (hasNumerals || this.isDeclared) ? "both" : hasNumerals ? "numbers" : "words",
    };
  }

  private checkDigits(text: string, value: number, line: number): void {
    if (this.inexact || !/^(?:[-+]?\d+|0x[\da-f]+)$/i.test(text)) return;
    if (BigInt(text) !== BigInt(value)) this.inexact = { line, text };
  }
}
