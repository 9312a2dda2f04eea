import type { DecimalMark } from "../../delimited/numbers.js";
import { type DataType, decimal, digitsOf, isExact, isTime } from "../../ir/data-type.js";
import { MOST_DIGITS } from "../../lowering/reconcile/form.js";
import { DIALECTS } from "../../sql/dialects.js";
import { toDecimal } from "../../support/decimal.js";
import { numberIn, timeIn, truthIn } from "./csv-cells.js";

export interface Stored {
  /** As `parseEngineType` reads it. */
  readonly type: string;
  /** DuckDB's SQL for the value, from the column of text that holds what `read` gave. */
  readonly cast: (column: string) => string;
  /** The cells needed more than the type that was asked for. */
  readonly isWidened?: boolean;
}

/** Reads the cells of one column, and then says how to store them so that none is rounded. */
export interface CellReader {
  readonly expects: string;
  /** Takes a trimmed cell that has a value. Undefined if it is not of the type. */
  read(text: string): string | undefined;
  stored(): Stored;
}

const TRUTH_AS_NUMBER = new Map([
  ["true", "1"],
  ["false", "0"],
]);

const castTo = (type: string, isWidened?: boolean): Stored => ({
  type,
  cast: (column) => `CAST(${column} AS ${type})`,
  isWidened,
});

/** Undefined for a type that is compared as text. */
export function cellReader(
  wanted: DataType,
  options: { mark: DecimalMark; timeZone: string; hasNanos: boolean },
): CellReader | undefined {
  if (wanted.kind === "boolean") return { expects: "true or false", read: truthIn, stored: () => castTo("BOOLEAN") };
  if (isTime(wanted)) return timeReader(wanted.kind === "date", options);
  if (isExact(wanted)) return exactReader(wanted, options.mark);
  if (wanted.kind !== "float") return undefined;
  const stored = (): Stored => castTo(wanted.bits === 32 ? "FLOAT" : "DOUBLE");
  return { expects: "a number", read: (text) => numberIn(text, options.mark), stored };
}

function exactReader(wanted: DataType & { kind: "integer" | "decimal" | "number" }, mark: DecimalMark): CellReader {
  const seen = { whole: 1, scale: 0, least: 0n, most: 0n };
  const read = (text: string): string | undefined => {
    const number = TRUTH_AS_NUMBER.get(text.toLowerCase()) ?? numberIn(text, mark)?.replace(/^\+/, "");
    if (number === undefined || !/\d/.test(number) || /e[-+]?\d{3}/i.test(number)) return undefined;
    const { digits, exponent } = toDecimal(number.replace(/^(-?)\./, "$10."));
    const [sign, size] = digits < 0n ? ["-", -digits] : ["", digits];
    const padded = exponent >= 0 ? String(size * 10n ** BigInt(exponent)) : String(size).padStart(1 - exponent, "0");
    const point = padded.length + Math.min(exponent, 0);
    const [whole, fraction] = [padded.slice(0, point), padded.slice(point).replace(/0+$/, "")];
    const value = BigInt(sign + whole);
    seen.whole = Math.max(seen.whole, whole === "0" ? 0 : whole.length);
    seen.scale = Math.max(seen.scale, fraction.length);
    if (value < seen.least) seen.least = value;
    if (value > seen.most) seen.most = value;
    return `${sign}${whole}${fraction && `.${fraction}`}`;
  };
  const stored = (): Stored => {
    const held = digitsOf(wanted);
    const hasWholePart = seen.least < 0n || seen.most > 0n;
    const fits =
      seen.scale <= held.scale &&
      (wanted.kind === "integer"
        ? seen.least >= wanted.min && seen.most <= wanted.max
        : !hasWholePart || seen.whole <= held.whole);
    if (seen.scale === 0 && wanted.kind === "integer" && seen.whole <= 18) return castTo("BIGINT", !fits);
    const type = decimal(seen.whole + seen.scale, seen.scale);
    if (type.kind === "decimal" && type.precision <= MOST_DIGITS)
      return castTo(`DECIMAL(${type.precision},${type.scale})`, !fits);
    return { type: "BIGNUM", cast: (column) => column, isWidened: !fits };
  };
  return { expects: "a number", read, stored };
}

function timeReader(wantsDate: boolean, options: { timeZone: string; hasNanos: boolean }): CellReader {
  const seen = { clock: false, offset: false, nanos: false };
  const read = (text: string): string | undefined => {
    const time = timeIn(text);
    if (!time) return undefined;
    seen.clock ||= !time.isMidnight;
    seen.offset ||= time.offset !== undefined;
    seen.nanos ||= time.hasNanos;
    if (seen.nanos && (seen.offset || !options.hasNanos)) return undefined;
    return time.clock + (time.offset ?? "");
  };
  const stored = (): Stored => {
    if (wantsDate && !seen.clock) return castTo("DATE");
    if (!seen.offset) return castTo(seen.nanos ? "TIMESTAMP_NS" : "TIMESTAMP", wantsDate || seen.nanos);
    const { functions, quoteText } = DIALECTS.duckdb;
    const cast = (column: string): string => {
      const micros = functions.zoned_micros?.(`TRY_CAST(${column} AS TIMESTAMP)`, quoteText(options.timeZone));
      return `CASE WHEN regexp_matches(${column}, ' .*[-+]') THEN CAST(${column} AS TIMESTAMPTZ) ELSE make_timestamptz(${micros}) END`;
    };
    return { type: "TIMESTAMPTZ", cast, isWidened: wantsDate };
  };
  return { expects: "a time such as 2024-01-31 12:00:00.123456", read, stored };
}
