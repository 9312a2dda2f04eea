import { type Diagnostic, diagnostic, fail } from "../../../base/diagnostics/diagnostic.js";
import { type DateOrder, momentOf, type Stamp } from "../../delimited/dates.js";
import { isUnsetClock, MICROS } from "../../microseconds.js";
import { parseStart, type ReadingOptions } from "../../options.js";
import { localToUtc } from "../../time-zone.js";

/** No measurement runs for ten years, so a larger time counts from 1970. */
const LONGEST_MEASUREMENT = 3650 * MICROS.day;

/** A date and time in UTC. Undefined if it lacks a date. */
export function utcOf(
  stamp: Stamp | undefined,
  { timeZone }: ReadingOptions,
  order: DateOrder = "ymd",
): number | undefined {
  const moment = stamp && momentOf(stamp, order);
  return moment === undefined || stamp?.offset !== undefined ? moment : localToUtc(moment, timeZone);
}

/** Turns the times that a trace writes into microseconds since 1970. */
export class TraceClock {
  /** The start that the header gives, once the first time has shown that it is what the times count from. */
  start: number | undefined;
  readonly warnings: Diagnostic[] = [];
  private stated: number | undefined;
  private zero: number | undefined;

  constructor(
    private readonly path: string,
    private readonly options: ReadingOptions,
  ) {}

  /** The times that follow count from this moment. */
  startAt(moment: number | undefined): void {
    this.stated = moment;
    this.zero = undefined;
  }

  at(micros: number): number {
    this.zero ??= this.zeroFor(micros);
    const time = this.zero + micros;
    if (!Number.isSafeInteger(time))
      fail("brokenTrace", `${this.path} is damaged: a frame has the time ${micros / MICROS.second} s.`);
    return time;
  }

  private zeroFor(first: number): number {
    const { path, options, stated } = this;
    if (first >= LONGEST_MEASUREMENT) return 0;
    if (stated !== undefined && !isUnsetClock(stated)) {
      this.start ??= stated;
      return stated;
    }
    const given = options.start === undefined ? undefined : utcOf(parseStart(options.start), options);
    if (given !== undefined) return given - first;
    const fix = 'Give the time of its first frame with --start "2024-03-05 14:30:00".';
    this.warnings[0] = diagnostic("assumedTime", `${path} states no date, so it is put on 1970-01-01.`, undefined, fix);
    return stated ?? 0;
  }
}

/** Reads seconds such as `1622547830.084600` exactly, which a double would not. It is NaN for other text. */
export function microsOf(text: string): number {
  const [, sign, seconds, fraction = ""] = /^(-?)(\d{1,10})(?:[.,](\d+))?$/.exec(text) ?? [];
  const micros = Number(seconds) * MICROS.second + Math.round(Number(fraction.slice(0, 7).padEnd(7, "0")) / 10);
  return sign ? -micros : micros;
}

/**
 * Whether the times grow along the file, as those since a start do, even if some step back. Times since the event before
 * have no trend, or fall about as far as they rise.
 */
export function keepsGrowing(times: readonly number[]): boolean {
  const third = Math.ceil(times.length / 3);
  const fallen = times.reduce((sum, time, index) => sum + Math.max(0, (times[index - 1] ?? time) - time), 0);
  const hasTrend = Math.min(...times.slice(-third)) > Math.max(...times.slice(0, third));
  return hasTrend && fallen < (Math.max(...times) - Math.min(...times)) / 2;
}
