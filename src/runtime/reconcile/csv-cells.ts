import { parseIsoTime } from "../../base/support/time.js";
import { LAST_YEAR } from "../../compiler/reconcile/form.js";
import { type DecimalMark, formOf, isMissing, plainNumber } from "../../ingest/delimited/numbers.js";

const TRUTHS = new Map<string, string>([
  ...["true", "t", "yes", "y", "1"].map((word): [string, string] => [word, "true"]),
  ...["false", "f", "no", "n", "0"].map((word): [string, string] => [word, "false"]),
]);
const NOT_FINITE = /^[-+]?(?:nan|inf|infinity)$/i;
/** 01/02/2024 is left out: it is January in one country and February in the next. */
const DAY = /^(?:([-+]?\d{4,6})[-/](\d\d?)[-/](\d\d?)|(\d\d?)\.(\d\d?)\.(\d{4}))/;
const CLOCK = /^(?:[T ](\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(Z|UTC|[-+]\d\d(?::?\d\d|:\d\d:\d\d)?)?)?$/;
/** PostgreSQL writes it at the end, and DuckDB after the day. */
const BEFORE_CHRIST = / BC$| \(BC\)/;

export interface TimeCell {
  /** `2024-01-31 12:00:00.5`, `infinity` or `-infinity`. The year 1 BC is 0000, and 2 BC is -0001. */
  readonly clock: string;
  readonly offset: string | undefined;
  readonly isMidnight: boolean;
  readonly hasNanos: boolean;
  /** Undefined for the infinities. */
  readonly year?: number;
}

export function timeIn(written: string): TimeCell | undefined {
  if (/^[-+]?infinity$/i.test(written)) {
    return { clock: written.toLowerCase().replace("+", ""), offset: undefined, isMidnight: true, hasNanos: false };
  }
  const text = written.replace(BEFORE_CHRIST, "");
  const day = DAY.exec(text);
  const time = day && CLOCK.exec(text.slice(day[0].length));
  if (!day || !time) return undefined;
  const counted = Number(day[1] ?? day[6]);
  const year = text === written ? counted : 1 - counted;
  if (Math.abs(year) > LAST_YEAR || (text !== written && counted < 1)) return undefined;
  const two = (digits = "0"): string => digits.padStart(2, "0");
  const inYear = `-${two(day[2] ?? day[5])}-${two(day[3] ?? day[4])} ${two(time[1])}:${two(time[2])}:${two(time[3])}`;
  // The calendar repeats itself every 400 years.
  if (parseIsoTime(`${2000 + (year % 400)}${inYear}`) === undefined) return undefined;
  const seconds = `${year < 0 ? "-" : ""}${String(Math.abs(year)).padStart(4, "0")}${inYear}`;
  const fraction = (time[4] ?? "").replace(/0+$/, "");
  return {
    clock: fraction ? `${seconds}.${fraction}` : seconds,
    offset: time[5]?.replace(/^(Z|UTC)$/, "+00"),
    isMidnight: seconds.endsWith("00:00:00") && !fraction && !time[5],
    hasNanos: fraction.length > 6,
    year,
  };
}

export const truthIn = (text: string): string | undefined => TRUTHS.get(text.toLowerCase());

/** The number in the spelling that SQL reads. Undefined if it is no number, or has the other decimal mark. */
export function numberIn(text: string, mark: DecimalMark): string | undefined {
  const form = formOf(text);
  if (form === undefined) return NOT_FINITE.test(text) ? text : undefined;
  return (form === "." || form === ",") && form !== mark ? undefined : plainNumber(text, mark);
}

/** The trimmed cell, unless it stands for no value. Text columns do not use this: they keep `N/A`. */
export function valueIn(cell: string | null | undefined): string | undefined {
  const text = cell?.trim();
  return text === undefined || isMissing(text) ? undefined : text;
}
