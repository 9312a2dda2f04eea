import { type Diagnostic, diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import { at, present } from "../../base/support/collections.js";
import {
  DATE_ORDERS,
  type DateOrder,
  isAmbiguous,
  momentOf,
  ordersOf,
  parseStamp,
  type Stamp,
} from "../delimited/dates.js";
import { stampReader } from "../delimited/stamp-reader.js";
import type { LogSummary } from "../log-format.js";
import { MICROS } from "../microseconds.js";
import { checkSeconds } from "./clock-check.js";
import { orderOf } from "./date-order.js";
import { lapCounter, lapEndsIn } from "./laps.js";
import { LocalClock, withNamedZone, type Zone, zoneOf } from "./local-clock.js";
import type { LogTable } from "./log-table.js";
import { isElapsedName } from "./names.js";
import { NumberColumn } from "./number-column.js";
import { type Scale, scaleOf } from "./numeric-time.js";
import { NEAR, type Origin, originOf } from "./origin.js";
import { isLabViewNames } from "./preambles.js";
import { startInTitles } from "./title-start.js";

/** Reads the times in one pass over the file. */
export interface TimeReader {
  /** Microseconds since the epoch, or undefined if the text is no time. It must be given the rows in order. */
  read(text: string, date: string | undefined, line: number): number | undefined;
  /** What the pass has found. */
  findings(): { readonly warnings: readonly Diagnostic[]; readonly placement?: LogSummary["placement"] };
}

/** What a log's times mean. */
export interface Clock {
  readonly description: string;
  readonly warnings: readonly Diagnostic[];
  /** True if the times are those of a wall clock, and nothing says of which zone. */
  readonly isZoneAssumed: boolean;
  reader(numbers: NumberColumn): TimeReader;
}

type ClockIn = (text: string) => Pick<Stamp, "clock" | "offset"> | undefined;

export async function clockOf(table: LogTable): Promise<Clock> {
  const { source, header, timeColumns, options } = table;
  const { time, date, others } = timeColumns;
  const { path } = source;
  const location = `${path}:${at(header.rows, 0).line}`;
  const zone = zoneOf(table, [time, date]);
  if (time.kind === "number") {
    const scale = scaleOf(location, time, options.timeFormat);
    if (scale.format === "hhmmss") return timeOfDay(table, await originOf(table), MICROS.day, () => clockWithoutColons);
    if (scale.epoch !== undefined) return sinceEpoch(path, scale, scale.epoch, zone);
    if (scale.isAssumed) checkSeconds(location, header, time, others);
    return relative(table, await originOf(table), scale);
  }
  const first = present(parseStamp(at(time.cells, 0)));
  if (time.kind === "clock" && first.asMinutes !== undefined) {
    const minutesIn: ClockIn = (text) => ({ clock: parseStamp(text)?.asMinutes, offset: undefined });
    if (options.timeFormat === "mm:ss") return timeOfDay(table, await originOf(table), MICROS.hour, () => minutesIn);
    const hasDecimals = /[.,]/.test(at(time.cells, 0));
    if (hasDecimals || (!date && options.timeFormat !== "hh:mm"))
      failForShortClock(location, at(time.cells, 0), hasDecimals);
  }
  if (time.kind === "clock" && !date) {
    const clockReader = (): ClockIn => {
      const stampOf = stampReader();
      return (text) => {
        const stamp = stampOf(text);
        // A spreadsheet may have cut the hour off some rows only. Those are no times like the first.
        return stamp && !stamp.day && (stamp.asMinutes === undefined) === (first.asMinutes === undefined)
          ? stamp
          : undefined;
      };
    };
    return timeOfDay(table, await originOf(table), MICROS.day, clockReader);
  }
  return dated(table, first, await orderOf(table, date ?? time), zoneOfStart(table, first) ?? zone);
}

/** A title row that shows the time of the first row, and adds an offset, gives that of all rows. */
function zoneOfStart({ header, options }: LogTable, { clock = Number.NaN }: Stamp): Zone | undefined {
  const { stamp, source } = startInTitles(header.titles) ?? {};
  if (stamp?.offset === undefined || options.timeZone !== undefined) return undefined;
  const isAlike = Math.abs(clock - (stamp.clock ?? Number.NaN)) < NEAR;
  return isAlike ? { rules: stamp.offset, description: `with the offset in ${source}` } : undefined;
}

/** A reader of local times. `readWith` makes its `read`, which passes each of them through the given clock. */
function localReader(path: string, zone: Zone, readWith: (local: LocalClock) => TimeReader["read"]): TimeReader {
  const local = new LocalClock(zone);
  return { read: readWith(local), findings: () => ({ warnings: local.warnings(path) }) };
}

function dated({ source, timeColumns: { date, zoned } }: LogTable, first: Stamp, order: DateOrder, zone: Zone): Clock {
  const day = first.day ?? parseStamp(date?.cells[0] ?? "")?.day;
  const { rules, description } = withNamedZone(zone, first.zone);
  const isZoneAssumed = first.offset === undefined && rules === undefined;
  const notes = [
    date ? `times of day, with the dates of \`${date.name}\`` : "dates and times",
    ...(day && (ordersOf(day).length < DATE_ORDERS.length || isAmbiguous(day)) ? [`in the order ${order}`] : []),
    ...(first.offset === undefined ? [description] : []),
    ...(isZoneAssumed && zoned ? [`though \`${zoned.name}\` is in another zone (if both are, give --time-zone)`] : []),
  ];
  const readWith = (local: LocalClock): TimeReader["read"] => {
    const stampOf = stampReader();
    return (text, dateText) => {
      const stamp = date && text === "" ? undefined : stampOf(date ? `${dateText} ${text}` : text);
      const moment = stamp && momentOf(stamp, order);
      return moment === undefined || stamp?.offset !== undefined ? moment : local.toUtc(moment, stamp?.zone);
    };
  };
  return {
    description: notes.join(", "),
    warnings: [],
    isZoneAssumed,
    reader: () => localReader(source.path, zone, readWith),
  };
}

/** Reads a clock that wraps round to zero after each `period`, such as a day. */
function timeOfDay(table: LogTable, origin: Origin, period: number, clockReader: () => ClockIn): Clock {
  const { path } = table.source;
  const isElapsed = isElapsedName(table.timeColumns.time.name);
  const { day, clock: start = 0, marks } = origin;
  const baseFor = (first: number): { base: number; isStopwatch: boolean } => {
    if (origin.clock === undefined) return { base: day, isStopwatch: isElapsed };
    const nearest = Math.round((start - first) / period) * period;
    const distance = start % period > 0 ? Math.abs(nearest + first - start) : Number.POSITIVE_INFINITY;
    const [isNear, isEarly] = [distance <= period / 12, first < period / 1440];
    // A stopwatch starts at zero, whatever the time of day.
    const isStopwatch = isElapsed
      ? isEarly || (period === MICROS.day && distance > NEAR)
      : start % period > 0 && !origin.isOfOtherZone && ((isEarly && !isNear) || (first === 0 && distance > NEAR));
    if (isStopwatch) return { base: day + start - (isElapsed && marks.endsWith("zero") ? 0 : first), isStopwatch };
    return {
      base: day + (isNear || (origin.isOfOtherZone && start > 0) ? nearest : Math.floor(start / period) * period),
      isStopwatch,
    };
  };
  const reader = (): TimeReader => {
    const [local, clockIn] = [new LocalClock(origin.zone), clockReader()];
    let [base, previous, wraps] = [Number.NaN, Number.NaN, 0];
    // A stopwatch runs on when the clocks are changed, so it keeps the offset of its start.
    let fixedOffset: number | undefined;
    let doubts: Diagnostic[] = [];
    const read: TimeReader["read"] = (text) => {
      const { clock, offset } = clockIn(text) ?? {};
      if (clock === undefined) return undefined;
      if (Number.isNaN(base)) {
        const placed = baseFor(clock);
        base = placed.base;
        if (placed.isStopwatch) fixedOffset = day + start - local.toUtc(day + start);
        if (placed.isStopwatch && origin.clock !== undefined && marks.startsWith("likely") && clock >= MICROS.minute)
          doubts = [doubtOfCount(path, origin, clock, marks === "likely zero")];
      }
      if (clock < previous - period / 2) wraps++;
      else if (clock > previous + period / 2 && wraps > 0) wraps--;
      previous = clock;
      const [shown, ahead] = [base + wraps * period + clock, offset ?? fixedOffset];
      return ahead === undefined ? local.toUtc(shown) : shown - ahead;
    };
    return { read, findings: () => ({ warnings: [...doubts, ...local.warnings(path)] }) };
  };
  return {
    description: `${period === MICROS.day ? "times of day" : "minutes and seconds"}, ${origin.description}`,
    warnings: origin.warnings,
    isZoneAssumed: origin.zone.rules === undefined,
    reader,
  };
}

function clockWithoutColons(text: string): Stamp | undefined {
  const [whole = "", decimals = "0"] = text.split(/[.,]/);
  const clock = whole.padStart(6, "0").replace(/^(\d\d)(\d\d)(\d\d)$/, "$1:$2:$3");
  return /^\d+$/.test(whole) ? parseStamp(`${clock}.${decimals}`) : undefined;
}

/** Reads times that count from the start. */
function relative({ source: { path }, header, timeColumns, part }: LogTable, origin: Origin, scale: Scale): Clock {
  const { day, clock, timeInRow } = origin;
  const isUptime = /^(millis|micros|uptime)/i.test(timeColumns.time.name);
  const marks = isLabViewNames(header.names)
    ? "first row"
    : isUptime && origin.marks === "likely zero"
      ? "likely first row"
      : origin.marks;
  const lapEnds = lapEndsIn(header.titles);
  const reader = (numbers: NumberColumn): TimeReader => {
    const local = new LocalClock(origin.zone);
    const throughLaps = lapEnds.length > 0 ? lapCounter(lapEnds) : (count: number) => count;
    let zero: number | undefined;
    let placement: LogSummary["placement"];
    let doubts: Diagnostic[] = [];
    const zeroFor = (first: number): number => {
      // Some phone apps count from midnight.
      const isOfDay =
        clock === undefined || (timeInRow === undefined && Math.abs(first - clock) < Math.min(NEAR, first));
      if (marks.startsWith("likely") && first >= (isOfDay ? MICROS.day : MICROS.minute))
        doubts = [doubtOfCount(path, origin, first, isOfDay || marks === "likely zero")];
      if (isOfDay) return first < MICROS.day ? local.toUtc(day + first) - first : local.toUtc(day);
      const start = local.toUtc(day + clock);
      if (marks.endsWith("zero")) return start;
      if (timeInRow === undefined) placement = { start, firstCount: first, doubts };
      return start - first;
    };
    const read: TimeReader["read"] = (text, _, line) => {
      const count = scale.micros(numbers.read(text, line));
      if (count === undefined) return undefined;
      zero ??= zeroFor(
        scale.micros(new NumberColumn(numbers.mark).read(timeInRow ?? part?.firstTime ?? "", line)) ?? count,
      );
      return zero + throughLaps(count);
    };
    return { read, findings: () => ({ warnings: [...doubts, ...local.warnings(path)], placement }) };
  };
  const description = `${scale.name}, ${origin.description}`;
  return { description, warnings: [...scale.warnings, ...origin.warnings], isZoneAssumed: false, reader };
}

function doubtOfCount(path: string, { description }: Origin, first: number, isAdded: boolean): Diagnostic {
  const where = isAdded ? "that long after the start" : "at the start, not that long after it";
  const message = `${path} is ${description}, but its first time is ${first / MICROS.second} s. The first row is put ${where}.`;
  return diagnostic(
    "assumedTime",
    message,
    undefined,
    "If that is wrong, give the first row's date and time with --start.",
  );
}

/** A spreadsheet's days are local, but time since 1970 is in UTC. */
function sinceEpoch(path: string, scale: Scale, epoch: number, zone: Zone): Clock {
  const reader = (numbers: NumberColumn): TimeReader =>
    localReader(path, zone, (local) => (text, _, line) => {
      const micros = scale.micros(numbers.read(text, line));
      return micros === undefined || epoch === 0 ? micros : local.toUtc(epoch + micros);
    });
  const description = `${scale.name} since ${epoch === 0 ? 1970 : `1900, ${zone.description}`}`;
  return { description, warnings: scale.warnings, isZoneAssumed: epoch !== 0 && zone.rules === undefined, reader };
}

function failForShortClock(location: string, text: string, hasDecimals: boolean): never {
  const cause = hasDecimals
    ? "has only minutes and seconds; a spreadsheet cuts off the hour and the date when it saves a log"
    : "could be hours and minutes, or minutes and seconds";
  const fix = hasDecimals
    ? 'Ingest the logger\'s own file. Or use --time-format mm:ss, with the hour from --start "2024-03-05 14:00".'
    : "Say which with --time-format hh:mm or --time-format mm:ss.";
  return fail("ambiguousTime", `${location}: the time \`${text}\` ${cause}.`, undefined, fix);
}
