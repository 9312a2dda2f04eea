import { formatMoment, isUnsetClock, MICROS } from "../microseconds.js";
import { parseStart, type ReadingOptions } from "../options.js";
import { localToUtc } from "../time-zone.js";
import type { Findings } from "./findings.js";
import type { GroupReader } from "./group-reader.js";
import type { Measurement } from "./model.js";

/** A first record that comes this late is worth a mention. */
const LATE = 60 * MICROS.second;

/** The moment from which a file's times count. */
export interface Origin {
  readonly time: number;
  /** Undefined if nothing gives a date. */
  readonly description: string | undefined;
  /** What is added to the times of the records. */
  readonly shift?: number;
}

export function originOf({ start, isLocalTime }: Measurement, options: ReadingOptions): Origin {
  const { timeZone } = options;
  if (start !== undefined && Number.isSafeInteger(start) && !isUnsetClock(start)) {
    if (!isLocalTime) return { time: start, description: "from the header, which gives it in UTC" };
    const zone = timeZone ? `read in ${timeZone}` : "taken for UTC. --time-zone names its zone";
    return { time: localToUtc(start, timeZone), description: `from the header, a local time that is ${zone}` };
  }
  return (
    givenOrigin(options) ?? { time: start !== undefined && isUnsetClock(start) ? start : 0, description: undefined }
  );
}

function givenOrigin({ timeZone, start: given }: ReadingOptions): Origin | undefined {
  if (given === undefined) return undefined;
  const { day, clock = 0, offset } = parseStart(given);
  const local = (day?.ymd ?? 0) + clock;
  return { time: offset === undefined ? localToUtc(local, timeZone) : local - offset, description: "from --start" };
}

const earliestOf = (groups: readonly GroupReader[]): number =>
  groups.reduce((time, { clock }) => Math.min(time, clock?.earliest ?? time), Number.POSITIVE_INFINITY);

/** python-can puts the time of writing in the header, and counts back from there to frames that have no date. */
const leadsBackTo1970 = (origin: Origin, earliest: number): boolean =>
  isUnsetClock(earliest) && !isUnsetClock(origin.time);

/** If the records have turned out to lack a date, the origin by which the first is at `--start`. */
export function correctedOrigin(
  origin: Origin,
  groups: readonly GroupReader[],
  options: ReadingOptions,
): Origin | undefined {
  const [earliest, given] = [earliestOf(groups), givenOrigin(options)];
  return given && leadsBackTo1970(origin, earliest) ? { ...given, shift: origin.time - earliest } : undefined;
}

/** The recording starts at its origin, unless a record comes before that, and stops at its last record. */
export function spanOf(
  origin: Origin,
  groups: readonly GroupReader[],
  findings: Findings,
): { start: number; stop: number } {
  const clocks = groups.flatMap(({ clock }) => clock ?? []);
  const earliest = earliestOf(groups);
  const stop = clocks.reduce((time, clock) => Math.max(time, clock.latest), Number.NEGATIVE_INFINITY);
  if (earliest > stop) return { start: origin.time, stop: origin.time };
  if (clocks.some(({ countsFrom1970 }) => countsFrom1970)) {
    const text = `: its times are too large to count from its start, so mda counts them from 1970. The first is ${formatMoment(earliest)}.`;
    if (origin.description) findings.warn("assumedTime", text);
    else findings.notes.push("Its times count from 1970");
    return { start: earliest, stop };
  }
  if (leadsBackTo1970(origin, earliest)) {
    const text = ": its records lie in 1970, long before the date in its header, so their real date is unknown.";
    findings.warn("assumedTime", text, "Give the time of its first record with --start.");
    return { start: earliest, stop };
  }
  if (origin.description) findings.notes.push(`Start: ${origin.description}`);
  else
    findings.warn(
      "assumedTime",
      " has no date in its header, so it is put on 1970-01-01.",
      "Give its start with --start.",
    );
  const seconds = Math.abs(earliest - origin.time) / MICROS.second;
  if (earliest < origin.time) findings.notes.push(`It begins with its first record, ${seconds} s before that start`);
  if (earliest > origin.time + LATE)
    findings.notes.push(
      `Its first record comes ${seconds} s after that start. If it continues another file, see --join-by`,
    );
  return { start: Math.min(origin.time, earliest), stop };
}
