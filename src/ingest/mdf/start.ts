import { formatMoment, MICROS } from "../microseconds.js";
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
}

export function originOf({ start, isLocalTime }: Measurement, { timeZone, start: given }: ReadingOptions): Origin {
  if (start !== undefined && Number.isSafeInteger(start)) {
    if (!isLocalTime) return { time: start, description: "from the header, which gives it in UTC" };
    const zone = timeZone ? `read in ${timeZone}` : "taken for UTC. --time-zone names its zone";
    return { time: localToUtc(start, timeZone), description: `from the header, a local time that is ${zone}` };
  }
  if (given === undefined) return { time: 0, description: undefined };
  const { day, clock = 0, offset } = parseStart(given);
  const local = (day?.ymd ?? 0) + clock;
  return { time: offset === undefined ? localToUtc(local, timeZone) : local - offset, description: "from --start" };
}

/** The recording starts at its origin, unless a record comes before that, and stops at its last record. */
export function spanOf(
  origin: Origin,
  groups: readonly GroupReader[],
  findings: Findings,
): { start: number; stop: number } {
  const clocks = groups.flatMap(({ clock }) => clock ?? []);
  const earliest = clocks.reduce((time, clock) => Math.min(time, clock.earliest), Number.POSITIVE_INFINITY);
  const stop = clocks.reduce((time, clock) => Math.max(time, clock.latest), Number.NEGATIVE_INFINITY);
  if (earliest > stop) return { start: origin.time, stop: origin.time };
  if (clocks.some(({ countsFrom1970 }) => countsFrom1970)) {
    const text = `: its times are too large to count from its start, so mda counts them from 1970. The first is ${formatMoment(earliest)}.`;
    if (origin.description) findings.warn("assumedTime", text);
    else findings.notes.push("Its times count from 1970");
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
