import { MICROS } from "../microseconds.js";
import { type Channel, isNumeric } from "./model.js";
import { convert, readRaw } from "./numbers.js";
import type { Batch } from "./records.js";

/** A time just before the start that was stored as unsigned nanoseconds shows up just below this many seconds. */
const WRAP = { seconds: 2 ** 64 / 1e9, within: 1e6 };
/** No recording lasts 31 years, so such a first time counts from 1970, and not from the header's start. */
const SINCE_1970 = 1e9;
/** Three years. If most times are further than this from the first, they are hardly seconds. */
const DISTANT = 1e8;
/** The standard demands seconds, but a writer that names another unit means it. */
const SECONDS_IN = new Map(Object.entries({ ns: 1e-9, us: 1e-6, µs: 1e-6, μs: 1e-6, ms: 1e-3, min: 60, h: 3600 }));

export const isClock = (master: Channel): boolean =>
  master.masterOf === "time" && isNumeric(master) && !master.unreadableAs && !master.conversion?.unreadableAs;

/** Gives the times of one group's records, and keeps what must be said about them. */
export class Clock {
  earliest = Number.POSITIVE_INFINITY;
  latest = Number.NEGATIVE_INFINITY;
  countsFrom1970: boolean | undefined;
  /** The records whose time is no time: how many, the number of the first, and what it holds. */
  impossible: { count: number; record: number; seconds: number } | undefined;
  readonly secondsInUnit: number;
  private first: number | undefined;
  /** How many more of the later times are distant from the first than near it. */
  private distantLead = 0;

  constructor(
    readonly master: Channel,
    private readonly start: number,
    unit = master.unit,
  ) {
    this.secondsInUnit = SECONDS_IN.get(unit) ?? 1;
  }

  get spansYears(): boolean {
    return this.distantLead > 0;
  }

  /** In microseconds since 1970, or NaN. */
  timesOf(batch: Batch): Float64Array {
    const { master, secondsInUnit } = this;
    const times = new Float64Array(batch.starts.length);
    const mayWrap = master.type === "unsigned" && master.bitCount === 64;
    readRaw(mayWrap ? { ...master, type: "signed" } : master, batch, times);
    convert(times, master, master.conversion);
    let { earliest, latest } = this;
    for (let index = 0; index < times.length; index++) {
      let seconds = (times[index] as number) * secondsInUnit;
      if (Math.abs(seconds - WRAP.seconds) < WRAP.within) seconds -= WRAP.seconds;
      if (this.first !== undefined) this.distantLead += Math.abs(seconds - this.first) > DISTANT ? 1 : -1;
      else if (Math.abs(seconds) < 2 ** 64) this.first = seconds;
      if (Math.abs(seconds) * MICROS.second <= Number.MAX_SAFE_INTEGER) this.countsFrom1970 ??= seconds >= SINCE_1970;
      const time = (this.countsFrom1970 ? 0 : this.start) + Math.round(seconds * MICROS.second);
      if (Number.isSafeInteger(time) && (seconds > -SINCE_1970 || time > -MICROS.day)) {
        times[index] = time;
        if (time < earliest) earliest = time;
        if (time > latest) latest = time;
      } else {
        times[index] = Number.NaN;
        this.impossible ??= { count: 0, record: batch.first + index + 1, seconds };
        this.impossible.count++;
      }
    }
    [this.earliest, this.latest] = [earliest, latest];
    return times;
  }
}
