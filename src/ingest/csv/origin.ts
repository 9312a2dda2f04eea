import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { at, present } from "../../base/support/collections.js";
import { type DateOrder, isAmbiguous, ordersOf, parseStamp } from "../delimited/dates.js";
import { MICROS } from "../microseconds.js";
import { orderOf } from "./date-order.js";
import { type Zone, zoneOf } from "./local-clock.js";
import type { LogTable } from "./log-table.js";
import { unixTimeIn } from "./numeric-time.js";
import { chooseOrder, failForOrder, givenStart, type Start, startAround } from "./start.js";
import type { TimeCandidate } from "./time-column.js";

/** The day, and perhaps the time of day, at which a log without full dates starts. */
export interface Origin {
  /** Midnight, as the log's clock shows it. */
  readonly day: number;
  readonly clock: number | undefined;
  readonly zone: Zone;
  /** The time column's cell in the row that gave the origin, if a row did. */
  readonly timeInRow?: string;
  readonly marks: Start["marks"];
  readonly description: string;
  readonly warnings: readonly Diagnostic[];
}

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
    return { ...resolved(source.path, start, zone, await orderOf(table, date)), timeInRow: cells[time.index] };
  }
  const unixCell = unixTime?.cells.find((cell) => unixTimeIn(cell) !== undefined);
  if (unixTime && unixCell && !options.start) {
    const moment = present(unixTimeIn(unixCell));
    const [clock, description] = [moment % MICROS.day, `dated by the column \`${unixTime.name}\``];
    const timeInRow = firstRow(unixTime, unixCell)[time.index];
    return { day: moment - clock, clock, zone: UTC, timeInRow, marks: "first row", description, warnings: [] };
  }
  const start = options.start ? givenStart(options.start) : startAround(source.path, header.titles);
  if (!start) return withoutDate(source.path);
  const origin = resolved(source.path, start, zone, options.dateOrder);
  if (!timeOfDay || origin.clock !== undefined) return origin;
  const { clock } = present(parseStamp(at(timeOfDay.cells, 0)));
  return { ...origin, clock, marks: "first row", timeInRow: firstRow(timeOfDay)[time.index] };
}

function withoutDate(path: string): Origin {
  const message = `${path} does not say on which day it was recorded, so it is put on 1970-01-01. Its durations are right.`;
  const warnings = [
    diagnostic("assumedTime", message, undefined, "Put the date in the file's name, or give it with --start."),
  ];
  return { day: 0, clock: undefined, zone: UTC, marks: "zero", description: "without a date", warnings };
}

function resolved(path: string, start: Start, zone: Zone, stated: DateOrder | undefined): Origin {
  const { stamp, text, source, marks, overruled } = start;
  const days = present(stamp.day);
  const orders = ordersOf(days);
  const order = isAmbiguous(days) ? chooseOrder(orders, stamp, stated) : orders[0];
  const message = `${path}: ${source} gives the date \`${text}\`, but ${overruled?.source} gives \`${overruled?.text}\`. The former is taken.`;
  return {
    day: present(days[order ?? failForOrder(`${path}, ${source}`, text, orders)]),
    clock: stamp.clock,
    zone: stamp.offset === undefined ? zone : { ...UTC, rules: stamp.offset },
    marks,
    description: `dated by ${source}${stamp.offset === undefined && zone.rules !== undefined ? `, ${zone.description}` : ""}`,
    warnings: overruled
      ? [diagnostic("assumedTime", message, undefined, "If that is wrong, give the start with --start.")]
      : [],
  };
}
