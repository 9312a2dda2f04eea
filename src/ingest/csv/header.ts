import { fail } from "../../base/diagnostics/diagnostic.js";
import { at, groupBy, indexes } from "../../base/support/collections.js";
import { parseStamp } from "../delimited/dates.js";
import { isMissing, isNoNumber, isNumber } from "../delimited/numbers.js";
import { filledCount, filledWidth, isBlank, isFilled, type Row } from "../delimited/records.js";
import { isTimeName } from "./names.js";
import { type Preamble, preambleOf } from "./preambles.js";
import type { RowSource } from "./row-source.js";
import { stepIn } from "./title-step.js";
import { cleaned, type Label, labelOf, looksLikeUnit, unitIn, unitWithinName } from "./units.js";

/** What stands above a log's readings. */
export interface Header {
  readonly titles: readonly Row[];
  readonly names: Row;
  readonly units: Row | undefined;
  /** Further rows between the names and the readings. */
  readonly others: readonly Row[];
  readonly labels: readonly Label[];
  /** The first rows of readings. */
  readonly rows: readonly Row[];
}

const MOST_HEADER_ROWS = 8;

export const isNumberOrTime = (cell: string): boolean =>
  /\d/.test(cell) && (isNumber(cell) || parseStamp(cell.trim()) !== undefined);

export function headerOf({ path, encoding, sample, refuseLongStart }: RowSource, timeName: string | undefined): Header {
  const records = sample.filter((record) => !isBlank(record));
  if (records.length === 0) fail("notALog", `${path} is empty.`);
  const preamble = preambleOf(records) ?? singleColumn(records);
  if (preamble) {
    const withUnit = ({ name, unit }: Label, index: number): Label => ({
      name,
      unit: unit ?? unitIn(preamble.units[index]),
    });
    return {
      ...preamble,
      units: undefined,
      others: [],
      labels: labelsOf(preamble.names.cells, undefined).map(withUnit),
    };
  }
  const namesTime = ({ cells }: Row): boolean =>
    cells.some((cell) => (timeName === undefined ? isTimeName(labelOf(cell).name) : hasName(cell, timeName)));
  const start = startOfReadings(records);
  const firstRow = records[start];
  if (!firstRow) {
    refuseLongStart("the header and the first row of readings");
    const fix =
      "A log needs a header, and rows of a time and values between commas, semicolons, tabs or spaces. " +
      `This file was read as ${encoding.name}. If it has another encoding, name that with --encoding.`;
    return fail("notALog", `${path} has no rows of readings.`, undefined, fix);
  }
  const isWide = (record: Row): boolean => filledWidth(record) >= Math.max(2, filledWidth(firstRow) / 2);
  const above = records.slice(Math.max(0, start - MOST_HEADER_ROWS), start).filter(isWide);
  const wordy = above.filter(
    (record) => isMostlyWords(record) || (namesTime(record) && isNumbered(record) && !stepIn([record])),
  );
  const named = wordy.filter(namesTime);
  const names = named.findLast((record) => !isUnitRow(record)) ?? named[0] ?? topOfLastGroup(wordy);
  if (!names) {
    const fix = "Put a row with the columns' names above it.";
    return fail("notALog", `${path}:${firstRow.line}: the readings start here, but have no header.`, undefined, fix);
  }

  const position = records.indexOf(names);
  const below = records.slice(position + 1, start);
  const units =
    below.find((record) => isUnitRow(record) && record.cells.some((cell) => unitIn(cell))) ??
    below.find(isUnitRow) ??
    below.slice(0, 1).find((record) => isMostlyWords(record) && isShort(record));
  // Some loggers break names over two rows, and leave the upper one empty over the time.
  const upper = records
    .slice(Math.max(0, position - 1), position)
    .find((record) => record.line === names.line - 1 && continuesIn(record, names));
  const lead = names.cells.map((cell, index) => `${upper?.cells[index] ?? ""} ${cell}`);
  return {
    titles: records.slice(0, position).filter((record) => record !== upper),
    names,
    units,
    others: below.filter((record) => record !== units),
    labels: labelsOf(lead, units),
    rows: records.slice(start),
  };
}

/** One column of values, below its name and a title row that gives the step. */
function singleColumn(records: readonly Row[]): Preamble | undefined {
  const isValue = ({ cells }: Row): boolean => cells.length === 1 && isNumber(cells[0] ?? "");
  const isGap = ({ cells: [cell = ""] }: Row): boolean => isMissing(cell.trim()) || isNoNumber(cell.trim());
  if (!records.slice(-2).every((record) => record.cells.length === 1)) return undefined;
  let start = records.findIndex(isValue);
  while (start > 0 && isGap(at(records, start - 1))) start--;
  const [names, titles] = [records[start - 1], records.slice(0, Math.max(0, start - 1))];
  if (names?.cells.length !== 1 || stepIn(titles) === undefined || /[:=]/.test(names.cells.join())) return undefined;
  // A cell such as V or [bar] is a unit, so the name would be in another row.
  if (isUnitRow(names) && !/[\d:=]/.test(titles.at(-1)?.cells.join() ?? "")) return undefined;
  return { titles, names, units: [], rows: records.slice(start) };
}

export function labelsOf(names: readonly string[], units: Row | undefined): Label[] {
  const labels = names.map((cell, index) =>
    labelOf(index === 0 ? cell.replace(/^\s*(#|\/\/|%)\s*(?=\S)/, "") : cell, unitIn(units?.cells[index])),
  );
  const hasSlashes = labels.some(({ name }) => /^(time|zeit|t) ?\/ ?m?s$/i.test(name));
  return labels.map(({ name, unit }) => ({ name, unit: unit ?? unitWithinName(name, hasSlashes) }));
}

/** Users may give a column's name with or without its unit, in any case. */
export const hasName = (cell: string, name: string): boolean =>
  [cleaned(cell), labelOf(cell).name].some((each) => each.toLowerCase() === labelOf(name).name.toLowerCase());

/** The names of a Parquet file stand in no line. */
export const placeOfHeader = (path: string, { line }: Row): string => (line > 0 ? `${path}:${line}` : path);

/** Finds the first row of readings. Unlike title rows, these follow each other with their first value in one column. */
function startOfReadings(records: readonly Row[]): number {
  const firstValueColumn = ({ cells }: Row): number => (cells.length > 1 ? cells.findIndex(isNumberOrTime) : -1);
  const lastOnes: number[] = [];
  for (let index = records.length - 1; index >= 0 && lastOnes.length < 50; index--) {
    const first = firstValueColumn(at(records, index));
    if (first >= 0) lastOnes.unshift(first);
  }
  // In a short file the title rows may outnumber the readings, so a value in the first column counts for more.
  const [usual] = [...groupBy(lastOnes, (column) => column)].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
  const column = lastOnes.slice(-3).includes(0) ? 0 : usual;
  const isReading = (index: number): boolean => {
    const record = records[index];
    const first = record ? firstValueColumn(record) : -1;
    if (!record || column === undefined || first < 0 || first > column) return false;
    // Under a header, a row may have one number and otherwise states.
    const isUnderHeader = firstHeader >= 0 && index === firstHeader + 1 && !isUnitRow(record) && first === column;
    return (
      column === 0 ||
      record.cells.filter(isNumberOrTime).length > 1 ||
      (isUnderHeader && isTimeName(labelOf(at(records, firstHeader).cells[first] ?? "").name))
    );
  };
  const timeHeader = records.findIndex((record) => isMostlyWords(record) && isTimeRow(record));
  const firstHeader = timeHeader >= 0 ? timeHeader : headerBelowStep(records);
  const isTitle = (index: number): boolean => {
    const next = records[index + 1];
    const hasHeaderAbove = firstHeader >= 0 && firstHeader < index;
    return next !== undefined && (hasHeaderAbove ? isChannelNumbers(records, index) : !isReading(index + 1));
  };
  let start =
    indexes(records.length).find((index) => isReading(index) && !isTitle(index) && !isInEvents(records, index)) ?? -1;
  // The first rows may lack a value that the others have, such as the time of a GPS without a fix.
  const isAlike = (index: number): boolean => {
    const [record, next] = [records[index], records[index + 1]];
    if (!record || record.cells.length !== next?.cells.length || isChannelNumbers(records, index)) return false;
    // AiM numbers its sensors in a row without a time, above a blank line.
    if (column === 0 && !isFilled(record.cells[0]) && next.line > record.line + 1) return false;
    const isValue = (cell: string): boolean =>
      isMissing(cell.trim()) || isNoNumber(cell.trim()) || isNumberOrTime(cell);
    const isStamp = (cell = ""): boolean => cell.includes(":") && isNumberOrTime(cell);
    const isTimed = record.cells.some((cell, position) => isStamp(cell) && isStamp(next.cells[position]));
    const fits = record.cells.every((cell, position) => isValue(cell) || !isValue(next.cells[position] ?? ""));
    return (fits || isTimed) && record.cells.some(isNumberOrTime) && !isUnitRow(record);
  };
  while (start > 0 && isAlike(start - 1)) start--;
  return start;
}

/** In a log without times, the row of words between the title that gives the step and the first row of numbers. */
function headerBelowStep(records: readonly Row[]): number {
  const numbers = records.findIndex(({ cells }) => cells.length > 1 && cells.every(isNumber));
  const above = records[numbers - 1];
  const isHeader = above && above.cells.length === records[numbers]?.cells.length && isMostlyWords(above);
  return isHeader && stepIn(records.slice(0, numbers - 1)) !== undefined ? numbers - 1 : -1;
}

/** Dewesoft lists its events, with their times, in a paragraph above the header. */
function isInEvents(records: readonly Row[], index: number): boolean {
  const title = records.findIndex((record) => filledWidth(record) === 1 && record.cells[0] === "Events");
  const isUnbroken = (records[index]?.line ?? 0) - (records[title]?.line ?? 0) === index - title;
  return title >= 0 && index > title && isUnbroken && records[title + 1]?.cells[0] === "Event Type";
}

const isTimeRow = ({ cells }: Row): boolean => cells.some((cell) => isTimeName(labelOf(cell).name));

/** AiM numbers its columns in a row of its own, above a blank line. */
function isChannelNumbers(records: readonly Row[], index: number): boolean {
  const [record, next] = [records[index], records[index + 1]];
  if (!record || !next || next.line === record.line + 1) return false;
  return record.cells.length > 2 && record.cells.every((cell, position) => cell === String(position + 1));
}

const isMostlyWords = (record: Row): boolean =>
  record.cells.filter(isNumberOrTime).length < filledCount(record) / 2 &&
  !record.cells.some((cell) => cell.includes(":") && isNumberOrTime(cell));

/** Whether the columns are named by numbers, as in `time,1,2,3`, but not in `Time,12:00:00`. */
const isNumbered = ({ cells }: Row): boolean => cells.slice(1).every((cell) => /^\s*\d*\s*$/.test(cell));

const isShort = ({ cells }: Row): boolean => cells.every((cell) => cell.trim().length <= 12 && !isNumberOrTime(cell));

export function isUnitRow(record: Row): boolean {
  const isUnit = (cell: string): boolean => looksLikeUnit(cell) || /^\[.*\]$|^\(.*\)$/.test(cell);
  const cells = record.cells.filter(isFilled).map(cleaned);
  return cells.filter(isUnit).length >= cells.length / 2 && !cells.some((cell) => cell !== "1" && isNumber(cell));
}

function topOfLastGroup(records: readonly Row[]): Row | undefined {
  const [last, before] = [records.at(-1), records.at(-2)];
  return last && before && isUnitRow(last) ? before : last;
}

function continuesIn(upper: Row, names: Row): boolean {
  const time = names.cells.findIndex((cell) => isTimeName(labelOf(cell).name));
  return time > 0 && !isFilled(upper.cells[0]) && !isFilled(upper.cells[time]) && isMostlyWords(upper);
}
