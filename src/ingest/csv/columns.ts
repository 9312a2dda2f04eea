import { fail } from "../../base/diagnostics/diagnostic.js";
import { at } from "../../base/support/collections.js";
import { didYouMean } from "../../base/support/text.js";
import { isFilled } from "../delimited/records.js";
import { shellWord } from "../shell-word.js";
import type { Channel, Channels } from "./channels.js";
import { type Header, hasName } from "./header.js";
import type { CsvLog } from "./log.js";
import { isChannelName, isDeviceName, isUnitName, isValueName, timeUnitOf } from "./names.js";
import { type Label, labelOf, unitIn } from "./units.js";

/** A time column and the values that it dates. Loggers that poll in groups write one for each group. */
export interface Group {
  readonly time: number;
  readonly values: ValueSource[];
}

export interface ValueSource {
  readonly index: number;
  /** Undefined if the row should name a channel, and does not. */
  channelIn(cells: readonly string[]): Channel | undefined;
}

/** What each column under one header holds. */
export interface Columns {
  readonly groups: readonly Group[];
  readonly date: number | undefined;
  readonly isLong: boolean;
}

export function columnsOf(location: string, labels: readonly Label[], log: CsvLog, channels: Channels): Columns {
  const { time, date } = log.timeColumns;
  const called = (name: string): number[] => labels.flatMap((label, index) => (label.name === name ? [index] : []));
  const groups = called(time.name).map((index): Group => ({ time: index, values: [] }));
  for (const group of groups) refuseOtherUnit(location, at(labels, group.time), log);
  const [dateIndex] = date ? called(date.name) : [];
  const long = longColumnsOf(location, labels, log);
  const taken = [...called(time.name), dateIndex, long?.name, long?.unit, ...(log.part?.columns ?? [])];
  const occurrences = new Map<string, number>();
  for (const [index, label] of labels.entries()) {
    const key = JSON.stringify([label.name, label.unit]);
    const occurrence = occurrences.get(key) ?? 0;
    occurrences.set(key, occurrence + 1);
    if (taken.includes(index)) continue;
    const group = groups.findLast((each) => each.time < index) ?? groups[0];
    if (index === long?.value) {
      group?.values.push({ index, channelIn: namedChannels(long, label.unit, channels) });
      continue;
    }
    const channel = channels.get({ name: label.name || `Column ${index + 1}`, unit: label.unit }, occurrence);
    group?.values.push({ index, channelIn: () => channel });
  }
  return { groups, date: dateIndex, isLong: long !== undefined };
}

/** All of a log's time columns are read in one unit, so another unit is refused. */
function refuseOtherUnit(location: string, { name, unit }: Label, { timeColumns: { time }, options }: CsvLog): void {
  const [own, first] = [timeUnitOf(name, unit), timeUnitOf(time.name, time.unit) ?? options.timeFormat ?? "s"];
  if (time.kind !== "number" || own === undefined || own === first) return;
  const message = `${location}: the columns \`${name}\` are in ${first} and in ${own}.`;
  fail("notALog", message, undefined, "Export the log with one unit of time.");
}

interface LongColumns {
  readonly name: number;
  readonly value: number;
  readonly unit: number;
}

/** In a long layout each row is one reading of the channel that it names. */
function longColumnsOf(
  location: string,
  labels: readonly Label[],
  { header, options }: CsvLog,
): LongColumns | undefined {
  const names = labels.map(({ name }) => name);
  const find = (stated: string | undefined, isUsual: (name: string) => boolean): number => {
    const index = names.findIndex((name) => (stated === undefined ? isUsual(name) : hasName(name, stated)));
    if (index >= 0 || stated === undefined) return index;
    return fail("notALog", `${location}: there is no column \`${stated}\`.`, undefined, didYouMean(stated, names));
  };
  const value = find(options.valueColumn, isValueName);
  const name = find(options.channelColumn, (each) => isChannelName(each) && !countsRows(header, each));
  if (name >= 0 && value >= 0) {
    if (options.channelColumn === undefined) refuseSecondKey(location, header, at(names, name));
    return { name, value, unit: names.findIndex(isUnitName) };
  }
  if (options.valueColumn === undefined && options.channelColumn === undefined) return undefined;
  return fail(
    "notALog",
    `${location}: a long layout needs two columns.`,
    undefined,
    "Give both --channel-column and --value-column.",
  );
}

/** Refuses a second column that tells channels apart, such as `device`. Its readings would blend into one channel. */
function refuseSecondKey(location: string, { labels, rows }: Header, key: string): void {
  const distinct = (...indexes: number[]): number =>
    new Set(rows.map(({ cells }) => JSON.stringify(indexes.map((index) => cells[index]?.trim())))).size;
  const first = labels.findIndex(({ name }) => name === key);
  const second = labels.find(
    ({ name }, index) =>
      (isChannelName(name) || isDeviceName(name)) &&
      distinct(first, index) > distinct(first) &&
      distinct(index) < rows.length,
  );
  if (first < 0 || !second) return;
  const message = `${location}: rows with one \`${key}\` differ in \`${second.name}\`, and so may be of several channels.`;
  const fix = `Join the two columns into one, or use --split-by ${shellWord(second.name)}. If one of them is enough, name it with --channel-column.`;
  fail("notALog", message, undefined, fix);
}

/** An `id` that numbers the rows names no channel. */
function countsRows({ labels, rows }: Header, name: string): boolean {
  const index = labels.findIndex((label) => label.name === name);
  const first = Number(rows[0]?.cells[index]);
  return rows.length > 2 && rows.slice(0, 1000).every(({ cells }, row) => Number(cells[index]) === first + row);
}

function namedChannels(long: LongColumns, commonUnit: string | null, channels: Channels): ValueSource["channelIn"] {
  const known = new Map<string, { unit: string; channel: Channel }>();
  return (cells) => {
    const [name = "", unit = ""] = [cells[long.name], cells[long.unit]];
    const latest = known.get(name);
    // Some loggers give the unit only once.
    if (latest && (unit === latest.unit || !isFilled(unit))) return latest.channel;
    if (!isFilled(name)) return undefined;
    const channel = channels.get(labelOf(name, unitIn(unit) ?? commonUnit));
    known.set(name, { unit, channel });
    return channel;
  };
}
