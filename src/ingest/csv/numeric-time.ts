import { type Diagnostic, diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import { at } from "../../base/support/collections.js";
import { MICROS } from "../microseconds.js";
import type { TimeFormat } from "../options.js";
import { timeUnitOf } from "./names.js";
import { NumberColumn } from "./number-column.js";
import type { Label } from "./units.js";

/** A column of bare numbers, with its first cells. */
type Counts = Label & { readonly cells: readonly string[] };

/** What a time column of bare numbers counts. */
export interface Scale {
  readonly format: TimeFormat;
  readonly name: string;
  /** The moment that it counts from. Undefined if that is the recording's start. */
  readonly epoch: number | undefined;
  /** True if no unit is known, so that seconds are assumed. */
  readonly isAssumed: boolean;
  readonly warnings: readonly Diagnostic[];
  micros(count: number | undefined): number | undefined;
}

const UNITS = {
  s: ["seconds", MICROS.second],
  ms: ["milliseconds", 1e3],
  us: ["microseconds", 1],
  ns: ["nanoseconds", 1e-3],
  min: ["minutes", MICROS.minute],
  h: ["hours", MICROS.hour],
  excel: ["days", MICROS.day],
  hhmmss: ["hhmmss", 1],
} as const;
type Unit = keyof typeof UNITS;

/** NaN for a format that is no unit. */
export const microsPer = (format: TimeFormat | undefined): number =>
  format !== undefined && format !== "hhmmss" && format in UNITS ? UNITS[format as Unit][1] : Number.NaN;

const EXCEL_EPOCH = -25_569 * MICROS.day;
/** A count that gives a date from 1989 to 2103 is time since 1970, as no recording lasts 19 years. */
const isUnixTime = (micros: number): boolean => micros >= 6e14 && micros <= 4.2e15;

const unixUnitOf = (count: number): Unit | undefined =>
  (["s", "ms", "us", "ns"] as const).find((unit) => isUnixTime(count * UNITS[unit][1]));

/** In microseconds, if the cell's size is that of a time since 1970. */
export function unixTimeIn(cell: string): number | undefined {
  // A spreadsheet saves a long number as it shows it, such as 1.71E+09, which is days off.
  if (/^\d(?:[.,]\d{0,8})?e/i.test(cell)) return undefined;
  const count = new NumberColumn(undefined).read(cell, 0) ?? Number.NaN;
  const unit = unixUnitOf(count);
  return unit && Math.round(count * UNITS[unit][1]);
}

export function scaleOf(location: string, column: Counts, stated: TimeFormat | undefined): Scale {
  const numbers = new NumberColumn(undefined);
  const values = column.cells.map((cell) => numbers.read(cell, 0) ?? Number.NaN);
  const first = at(values, 0);
  const own = timeUnitOf(column.name, column.unit);
  const unixUnit = unixUnitOf(first);
  // A column that states its unit is believed, so that one flag can serve a folder of several loggers' files.
  const known = [own, stated, unixUnit].find((format): format is Unit => format !== undefined && format in UNITS);
  const warnings = known ? [] : checkAssumedSeconds(location, column, values);
  const format = known ?? "s";
  const [name, size] = UNITS[format];
  if (format !== "hhmmss" && Math.abs(first * size) > 4.2e15) {
    const message = `${location}: as ${name}, the time \`${column.cells[0]}\` is more than a century.`;
    fail("ambiguousTime", message, undefined, "Correct the column's unit, or give it with --time-format.");
  }
  // A double holds a spreadsheet's days only to about a microsecond, and it writes fewer digits still.
  const step = format === "excel" ? 1000 : 1;
  const micros = (count = Number.NaN): number | undefined =>
    Math.abs(count * size) <= 4.5e15 ? Math.round((count * size) / step) * step : undefined;
  const epoch = format === "excel" && first >= 366 ? EXCEL_EPOCH : isUnixTime(first * size) ? 0 : undefined;
  return { format, name, epoch, isAssumed: !known, warnings, micros };
}

/** Numbers without a unit are seconds, unless they look more like something else. */
function checkAssumedSeconds(location: string, { name, unit, cells }: Counts, values: readonly number[]): Diagnostic[] {
  // VCDS continues the column's name in the row of units.
  if (unit !== null && !/^(stamp|marke|time|zeit|utc)$/i.test(unit)) {
    const message = `${location}: \`${unit}\`, the unit of the column \`${name}\`, is not a known unit of time.`;
    fail("ambiguousTime", message, undefined, "Give its unit with --time-format, or name another column with --time.");
  }
  const steps = values
    .slice(1)
    .map((value, index) => Math.abs(value - at(values, index)))
    .filter((step) => step > 0)
    .sort((a, b) => a - b);
  const step = steps[Math.floor((steps.length - 1) / 2)] ?? 0;
  const first = at(values, 0);
  const doubt = (other: string): string =>
    `${location}: the column \`${name}\` has no unit, and \`${cells.slice(0, 3).join("`, `")}\` could be seconds or ${other}.`;
  const choose = (...formats: TimeFormat[]): string =>
    `Say which with ${["s", ...formats].map((each) => `--time-format ${each}`).join(" or ")}.`;
  const isPacked = cells.every((cell) => /^([01]?\d|2[0-3])[0-5]\d[0-5]\d([.,]\d+)?$/.test(cell));
  const skipsToMinute = steps.some((each) => each >= 40 && each <= 40 + 2 * step) && step < 20;
  if (isPacked && (/^\d{6}/.test(at(cells, 0)) || skipsToMinute))
    fail("ambiguousTime", doubt("hours, minutes and seconds without colons"), undefined, choose("hhmmss"));
  if (first > 32_874 && first < 60_000 && step > 0 && step < 0.001)
    fail("ambiguousTime", doubt("a spreadsheet's days"), undefined, choose("excel"));
  if (step < 5 || !values.every(Number.isInteger)) return [];
  if (step >= 100) {
    // Each of these would give a step of at least a tenth of a millisecond.
    const units = (["ms", "us", "ns"] as const).filter((unit) => step * UNITS[unit][1] >= 100);
    const others = units.map((unit) => UNITS[unit][0]).join(" or ");
    fail("ambiguousTime", doubt(others), undefined, choose(...units));
  }
  return [diagnostic("assumedTime", `${doubt("milliseconds")} They are read as seconds.`, undefined, choose("ms"))];
}
