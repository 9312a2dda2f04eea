import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { at, present } from "../../base/support/collections.js";
import { type DateOrder, isAmbiguous, ordersOf, parseStamp } from "../delimited/dates.js";
import { MICROS } from "../microseconds.js";
import { orderOf } from "./date-order.js";
import { withNamedZone, type Zone, zoneOf } from "./local-clock.js";
import type { LogTable } from "./log-table.js";
import { isElapsedName } from "./names.js";
import { unixTimeIn } from "./numeric-time.js";
import { chooseOrder, failForOrder, givenStart, startAround } from "./start.js";
import type { Start } from "./stated-start.js";
import type { TimeCandidate } from "./time-column.js";

/** The day, and perhaps the time of day, at which a log without full dates starts. */
export interface Origin {
  /** Midnight, as the log's clock shows it. */
  readonly day: number;
  readonly clock: number | undefined;
  readonly zone: Zone;
  /** The time column's cell in the row that gave the origin, if a row did. */
  readonly timeInRow?: string;
  /** True if the start was given in another zone than the rows, so that it may be hours off. */
  readonly isOfOtherZone?: boolean;
  readonly marks: Start["marks"];
  readonly description: string;
  readonly warnings: readonly Diagnostic[];
}

/** Two times of day that are this close are taken for readings of one clock. */
export const NEAR = 10 * MICROS.minute;

const UTC: Zone = { rules: 0, description: "in UTC" };

/** The log's own columns come first, then `--start`, and then what stands around the readings. */
export async function originOf(table: LogTable): Promise<Origin> {
  const { source, header, timeColumns, options } = table;
  const { time, date, timeOfDay, unixTime } = timeColumns;
  // A GPS gives its first time only after a while.
  const firstRow = (column: TimeCandidate, text = at(column.cells, 0)): readonly string[] =>
    header.rows.find(({ cells }) => cells[column.index]?.trim() === text)?.cells ?? [];
  const showsClock = time.kind === "clock" || time.unit?.startsWith("hhmmss");
  const zone = zoneOf(table, [timeOfDay, date, showsClock ? time : undefined]);
  if (date) {
    const cells = firstRow(date);
    const text = `${at(date.cells, 0)} ${(timeOfDay && cells[timeOfDay.index]) ?? ""}`.trim();
    const stamp = parseStamp(text) ?? present(parseStamp(at(date.cells, 0)));
    const start: Start = { text, stamp, source: `the column \`${date.name}\``, marks: "first row" };
    const origin = resolved(source.path, start, zone, await orderOf(table, date));
    // A column of bare dates leaves the time of day to the other sources.
    const other = stamp.clock === undefined ? statedStart(table) : undefined;
    if (other?.stamp.clock !== undefined && hasDay(other, origin.day))
      return resolved(source.path, { ...other, stamp: { ...other.stamp, day: { ymd: origin.day } } }, zone, undefined);
    return { ...origin, timeInRow: cells[time.index] };
  }
  const unixCell = unixTime?.cells.find((cell) => unixTimeIn(cell) !== undefined);
  if (unixTime && unixCell && !options.start) {
    const moment = present(unixTimeIn(unixCell));
    const [clock, description] = [moment % MICROS.day, `dated by the column \`${unixTime.name}\``];
    const [day, timeInRow] = [moment - clock, firstRow(unixTime, unixCell)[time.index]];
    // The column may count from another epoch, such as that of GPS.
    const other = statedStart(table);
    const message = `${source.path} is ${description}, as time since 1970, but ${other?.source} gives \`${other?.text}\`.`;
    const warnings = other && !hasDay(other, day, MICROS.day) ? [doubtOfStart(message)] : [];
    return { day, clock, zone: UTC, timeInRow, marks: "first row", description, warnings };
  }
  const start = statedStart(table);
  if (!start) return withoutDate(source.path);
  const origin = resolved(source.path, start, zone, options.dateOrder);
  if (showsClock && !isElapsedName(time.name)) return besideClock(table, origin, start.stamp.offset, zone);
  if (!timeOfDay || origin.clock !== undefined) return origin;
  const { clock } = present(parseStamp(at(timeOfDay.cells, 0)));
  return { ...origin, clock, marks: "first row", timeInRow: firstRow(timeOfDay)[time.index] };
}

const statedStart = ({ source, header, options }: LogTable): Start | undefined =>
  options.start ? givenStart(options.start) : startAround(source.path, header.titles);

const hasDay = ({ stamp }: Start, day: number, leeway = 0): boolean =>
  Object.values(stamp.day ?? {}).some((each) => Math.abs(each - day) <= leeway);

const doubtOfStart = (message: string): Diagnostic =>
  diagnostic("assumedTime", message, undefined, "If that is wrong, give the start with --start.");

/** The start may be in another zone than the times of day below it, such as a local start above the times of a GPS. */
function besideClock(table: LogTable, origin: Origin, offset: number | undefined, zone: Zone): Origin {
  const { day, clock } = origin;
  const first = parseStamp(at(table.timeColumns.time.cells, 0))?.clock;
  const isAlike = first !== undefined && (first === 0 || Math.abs(first - (clock ?? 0)) <= NEAR);
  const own = offset ?? zoneOf(table, []).rules;
  if (clock === undefined || isAlike || zone.rules === undefined || own === zone.rules) return origin;
  const instant = typeof own === "object" ? own.toUtc(day + clock) : day + clock - (own ?? 0);
  const shown = instant + (typeof zone.rules === "object" ? zone.rules.offsetAt(instant) : zone.rules);
  return { ...origin, day: shown - (shown % MICROS.day), clock: shown % MICROS.day, zone, isOfOtherZone: true };
}

function withoutDate(path: string): Origin {
  const message = `${path} does not say on which day it was recorded, so it is put on 1970-01-01. Its durations are right.`;
  const warnings = [
    diagnostic("assumedTime", message, undefined, "Put the date in the file's name, or give it with --start."),
  ];
  return { day: 0, clock: undefined, zone: UTC, marks: "zero", description: "without a date", warnings };
}

function resolved(path: string, start: Start, around: Zone, stated: DateOrder | undefined): Origin {
  const { stamp, text, source, marks, overruled, isDoubtful } = start;
  const days = present(stamp.day);
  const orders = ordersOf(days);
  const order = isAmbiguous(days) ? chooseOrder(orders, stamp, stated) : orders[0];
  const zone = withNamedZone(around, stamp.zone);
  const doubt = overruled
    ? `but ${overruled.source} gives \`${overruled.text}\`. The former is taken`
    : isDoubtful && "which may not be the recording's. It is taken for want of another";
  const message = `${path}: ${source} gives the date \`${text}\`, ${doubt}.`;
  return {
    day: present(days[order ?? failForOrder(`${path}, ${source}`, text, orders)]),
    clock: stamp.clock,
    zone: stamp.offset === undefined ? zone : { ...UTC, rules: stamp.offset },
    marks,
    description: `dated by ${source}${stamp.offset === undefined && zone.rules !== undefined ? `, ${zone.description}` : ""}`,
    warnings: doubt ? [doubtOfStart(message)] : [],
  };
}
