import { fail } from "../base/diagnostics/diagnostic.js";
import { remember } from "../base/support/collections.js";
import { MICROS } from "./microseconds.js";

// A local time is written here as the microseconds since 1970 that its digits would mean in UTC.

const OFFSET = /^(?:UTC|GMT)?([-+])(\d\d?)(?::?([0-5]\d)(?::(\d\d))?)?$/i;

function offsetIn(text: string): number | undefined {
  const [, sign, hours, minutes = 0, seconds = 0] = OFFSET.exec(text) ?? [];
  if (sign === undefined || Number(hours) > 18) return undefined;
  const size = Number(hours) * MICROS.hour + Number(minutes) * MICROS.minute + Number(seconds) * MICROS.second;
  return sign === "-" ? -size : size;
}

/** The zone that `--time-zone` names: `Europe/Berlin`, or an offset such as `+01:00`. */
export class TimeZone {
  private static readonly known = new Map<string, TimeZone>();
  readonly offsetAt: (instant: number) => number;
  /** By the number of a day, the offsets in the days around it. Asking Node for every row would be slow. */
  private readonly offsetsNear = new Map<number, readonly number[]>();

  private constructor(readonly name: string) {
    const fixed = offsetIn(name);
    this.offsetAt = fixed === undefined ? offsetsOf(name) : () => fixed;
  }

  /** Throws a coded error if there is no such zone. */
  static named(name: string): TimeZone {
    return remember(TimeZone.known, name, () => new TimeZone(name));
  }

  /** Undefined if there is no such zone. */
  static find(name: string): TimeZone | undefined {
    try {
      return TimeZone.named(name);
    } catch {
      return undefined;
    }
  }

  /** When the zone's clocks showed this time, earliest first: twice when they were set back, and never if they skipped it. */
  instantsOf(local: number): number[] {
    const offsets = this.offsetsAround(local);
    const possible = offsets.filter((offset) => offsets.length === 1 || this.offsetAt(local - offset) === offset);
    return possible.map((offset) => local - offset);
  }

  /** Of a time that the clocks showed twice, it takes the first. One that they skipped is read by the offset before. */
  toUtc(local: number): number {
    return this.instantsOf(local)[0] ?? local - (this.offsetsAround(local)[0] ?? 0);
  }

  private offsetsAround(local: number): readonly number[] {
    const day = Math.floor(local / MICROS.day);
    const around = (): number[] => [...new Set([day - 1, day + 2].map((each) => this.offsetAt(each * MICROS.day)))];
    return remember(this.offsetsNear, day, around);
  }
}

const ZONE_FIX = "Give a name such as Europe/Berlin or America/Detroit, or an offset such as +01:00.";

function offsetsOf(timeZone: string): (instant: number) => number {
  // Node would take BST for Bangladesh's time, and EST for a zone without summer time.
  if (/^(?!utc$|gmt$)[a-z]{2,4}$/i.test(timeZone))
    fail(
      "usage",
      `--time-zone: an abbreviation such as \`${timeZone}\` can mean several offsets.`,
      undefined,
      ZONE_FIX,
    );
  try {
    const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
    return (instant) => offsetIn(format.formatToParts(Math.floor(instant / 1000)).at(-1)?.value ?? "") ?? 0;
  } catch {
    return fail("usage", `--time-zone: \`${timeZone}\` is not a time zone.`, undefined, ZONE_FIX);
  }
}

/** A local time that states no zone, in UTC. `zone` is the value of `--time-zone`. Without it, the time is taken for UTC. */
export const localToUtc = (local: number, zone: string | undefined): number =>
  zone === undefined ? local : TimeZone.named(zone).toUtc(local);
