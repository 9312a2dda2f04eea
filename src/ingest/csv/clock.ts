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
import type { DelimitedFile } from "../delimited/file.js";
import { MICROS } from "../microseconds.js";
import type { ReadingOptions } from "../options.js";
import { checkSeconds } from "./clock-check.js";
import type { Header } from "./header.js";
import type { NumberColumn } from "./number-column.js";
import { type Scale, scaleOf } from "./numeric-time.js";
import { chooseOrder, failForOrder, givenStart, type Start, startAround, startInName } from "./start.js";
import type { TimeCandidate, TimeColumns } from "./time-column.js";

/** Microseconds since the epoch, or undefined if the text is no time. It must be given the rows in order. */
export type TimeReader = (text: string, date: string | undefined, line: number) => number | undefined;

/** What a log's times mean. */
export interface Clock {
  readonly description: string;
  readonly warnings: readonly Diagnostic[];
  /** Makes a reader for one pass over the file. */
  reader(numbers: NumberColumn): TimeReader;
}

/** The day, and perhaps the time of day, at which a log without full dates starts. */
interface Origin {
  /** Midnight, as the log's clock shows it. */
  readonly day: number;
  readonly clock: number | undefined;
  readonly description: string;
  readonly warnings: readonly Diagnostic[];
}

export async function clockOf(
  file: DelimitedFile,
  header: Header,
  { time, date, others }: TimeColumns,
  options: ReadingOptions,
): Promise<Clock> {
  const location = `${file.path}:${at(header.rows, 0).line}`;
  const origin = async (): Promise<Origin> => {
    if (!date)
      return originOf(
        file.path,
        options.start ? givenStart(options.start) : startAround(file.path, header.titles),
        options,
      );
    const text = at(date.cells, 0);
    const start = { text, stamp: present(parseStamp(text)), source: `the column \`${date.name}\`` };
    return originOf(file.path, start, { dateOrder: await orderOf(file, header, date, options) });
  };
  if (time.kind === "number") {
    const scale = scaleOf(location, time, options.timeFormat);
    if (scale.format === "hhmmss") return timeOfDay(await origin(), MICROS.day, clockWithoutColons);
    if (scale.epoch !== undefined) return sinceEpoch(scale, scale.epoch);
    if (scale.isAssumed) checkSeconds(location, header, time, others);
    // A GPS gives its first time only after a while.
    const firstDated = date && header.rows.find(({ cells }) => cells[date.index]?.trim() === at(date.cells, 0));
    return relative(await origin(), scale, firstDated?.cells[time.index]);
  }
  const first = present(parseStamp(at(time.cells, 0)));
  if (time.kind === "clock" && first.asMinutes !== undefined) {
    if (options.timeFormat === "mm:ss")
      return timeOfDay(await origin(), MICROS.hour, (text) => parseStamp(text)?.asMinutes);
    const hasDecimals = /[.,]/.test(at(time.cells, 0));
    if (hasDecimals || (!date && options.timeFormat !== "hh:mm"))
      failForShortClock(location, at(time.cells, 0), hasDecimals);
  }
  if (time.kind === "clock" && !date) {
    const clockIn = (text: string): number | undefined => {
      const stamp = parseStamp(text);
      // A spreadsheet may have cut the hour off some rows only. Those are no times like the first.
      const isAlike = stamp && !stamp.day && (stamp.asMinutes === undefined) === (first.asMinutes === undefined);
      return isAlike && stamp.clock !== undefined ? stamp.clock - (stamp.offset ?? 0) : undefined;
    };
    return timeOfDay(await origin(), MICROS.day, clockIn);
  }
  return dated(first, await orderOf(file, header, date ?? time, options), date);
}

function dated(first: Stamp, order: DateOrder, date: TimeCandidate | undefined): Clock {
  const day = first.day ?? parseStamp(date?.cells[0] ?? "")?.day;
  const notes = [
    date ? `times of day, with the dates of \`${date.name}\`` : "dates and times",
    ...(day && (ordersOf(day).length < DATE_ORDERS.length || isAmbiguous(day)) ? [`in the order ${order}`] : []),
    ...(first.offset === undefined ? ["read as UTC"] : []),
  ];
  const read: TimeReader = (text, dateText) => {
    const stamp = date && text === "" ? undefined : parseStamp(date ? `${dateText} ${text}` : text);
    return stamp && momentOf(stamp, order);
  };
  return { description: notes.join(", "), warnings: [], reader: () => read };
}

/** Reads a clock that wraps round to zero after each `period`, such as a day. */
function timeOfDay(origin: Origin, period: number, clockIn: (text: string) => number | undefined): Clock {
  const baseFor = (first: number): number => {
    const { day, clock } = origin;
    if (clock === undefined) return day;
    const nearest = Math.round((clock - first) / period) * period;
    const isNear = clock % period > 0 && Math.abs(nearest + first - clock) <= period / 12;
    // A stopwatch starts at zero, whatever the time of day.
    if (!isNear && clock % period > 0 && first < period / 1440) return day + clock - first;
    return day + (isNear ? nearest : Math.floor(clock / period) * period);
  };
  const reader = (): TimeReader => {
    let [base, previous, wraps] = [Number.NaN, Number.NaN, 0];
    return (text) => {
      const clock = clockIn(text);
      if (clock === undefined) return undefined;
      if (Number.isNaN(base)) base = baseFor(clock);
      if (clock < previous - period / 2) wraps++;
      else if (clock > previous + period / 2 && wraps > 0) wraps--;
      previous = clock;
      return base + wraps * period + clock;
    };
  };
  const kind = period === MICROS.day ? "times of day" : "minutes and seconds";
  return { description: `${kind}, ${origin.description}`, warnings: origin.warnings, reader };
}

function clockWithoutColons(text: string): number | undefined {
  const [whole = "", decimals = "0"] = text.split(/[.,]/);
  const clock = whole.padStart(6, "0").replace(/^(\d\d)(\d\d)(\d\d)$/, "$1:$2:$3");
  return /^\d+$/.test(whole) ? parseStamp(`${clock}.${decimals}`)?.clock : undefined;
}

/** Reads times that count from the start. `atOrigin` is the count in the row that gave the origin, if one did. */
function relative({ day, clock, description, warnings }: Origin, scale: Scale, atOrigin?: string): Clock {
  // Some phone apps count from midnight.
  const zeroFor = (first: number): number =>
    clock === undefined || Math.abs(first - clock) < Math.min(10 * MICROS.minute, first) ? day : day + clock - first;
  const reader = (numbers: NumberColumn): TimeReader => {
    let zero: number | undefined;
    return (text, _, line) => {
      const micros = scale.micros(numbers.read(text, line));
      if (micros === undefined) return undefined;
      zero ??= zeroFor(scale.micros(numbers.read(atOrigin ?? "", line)) ?? micros);
      return zero + micros;
    };
  };
  return { description: `${scale.name}, ${description}`, warnings: [...scale.warnings, ...warnings], reader };
}

function sinceEpoch(scale: Scale, epoch: number): Clock {
  const reader =
    (numbers: NumberColumn): TimeReader =>
    (text, _, line) => {
      const micros = scale.micros(numbers.read(text, line));
      return micros === undefined ? undefined : epoch + micros;
    };
  return { description: `${scale.name} since ${epoch === 0 ? 1970 : 1900}`, warnings: scale.warnings, reader };
}

function originOf(path: string, start: Start | undefined, { dateOrder }: ReadingOptions): Origin {
  if (!start?.stamp.day) {
    const message = `${path} does not say on which day it was recorded, so it is put on 1970-01-01. Its durations are right.`;
    const warnings = [
      diagnostic("assumedTime", message, undefined, "Put the date in the file's name, or give it with --start."),
    ];
    return { day: 0, clock: undefined, description: "without a date", warnings };
  }
  const { stamp, text, source } = start;
  const orders = ordersOf(start.stamp.day);
  const order = isAmbiguous(start.stamp.day) ? chooseOrder(orders, stamp, dateOrder) : orders[0];
  const day = momentOf({ ...stamp, clock: 0 }, order ?? failForOrder(`${path}, ${source}`, text, orders));
  return { day: present(day), clock: stamp.clock, description: `dated by ${source}`, warnings: [] };
}

/** Reads on until a date such as 13/04/2024 settles the order. */
async function orderOf(
  file: DelimitedFile,
  header: Header,
  column: TimeCandidate,
  options: ReadingOptions,
): Promise<DateOrder> {
  const text = at(column.cells, 0);
  const first = present(parseStamp(text));
  const firstDay = present(first.day);
  let orders = ordersOf(firstDay);
  if (orders.length === 1 || (orders.length === DATE_ORDERS.length && /\d{4}|\p{L}{3}/u.test(text)))
    return at(orders, 0);
  let doubt: { line: number; text: string } | undefined;
  for await (const records of file.records(at(header.rows, 0), { onCut: () => "the pass over the rows reports it" })) {
    for (const { cells, line } of records) {
      const cell = cells[column.index]?.trim() ?? "";
      const day = parseStamp(cell)?.day;
      const left = orders.filter((order) => day?.[order] !== undefined);
      if (!day || left.length === 0) continue;
      orders = left;
      if (isAmbiguous(day, orders)) doubt ??= { line, text: cell };
    }
    if (orders.length === 1 || (first.isDotted && !options.dateOrder)) break;
  }
  const named = startInName(file.path)?.stamp.day;
  const asNamed = orders.filter(
    (order) => named && !isAmbiguous(named) && Object.values(named).includes(firstDay[order] ?? Number.NaN),
  );
  const order = chooseOrder(orders, first, options.dateOrder) ?? (asNamed.length === 1 ? asNamed[0] : undefined);
  return order ?? (doubt ? failForOrder(`${file.path}:${doubt.line}`, doubt.text, orders) : at(orders, 0));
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
