import { fail } from "../../base/diagnostics/diagnostic.js";
import { at } from "../../base/support/collections.js";
import { momentOf, parseStamp } from "../delimited/dates.js";
import { formOf, isMissing, plainNumber } from "../delimited/numbers.js";
import { isFilled, type Row } from "../delimited/records.js";
import { MICROS } from "../microseconds.js";
import { type Header, isNumberOrTime } from "./header.js";
import { timeUnitOf } from "./names.js";
import { microsPer } from "./numeric-time.js";
import { isLabViewNames } from "./preambles.js";
import { changed, type RowSource } from "./row-source.js";

// Logs without times, whose header gives the step from one row to the next.

const TIME = { name: "Time by the header's step", unit: "us" };
const RATE = /^\W*(?:sampl(?:e|ing)[ _]?(?:rate|freq\w*)|scan rate|abtastrate|abtastfrequenz|fs)\b/i;
const INTERVAL =
  /^\W*(?:sampl(?:e|ing)[ _]?(?:interval|period|time)|time ?step|interval|delta[ _]?t|dt|abtastintervall)\b/i;

/** Gives the rows a first column with their times. Undefined if the header states no step. */
export function withStepTimes(source: RowSource, header: Header): { source: RowSource; header: Header } | undefined {
  const isLabView = isLabViewNames(header.names);
  const step = isLabView ? undefined : stepIn(header.titles);
  if (!isLabView && step === undefined) return undefined;
  const first = at(header.rows, 0).line;
  const timed = changed(source, () => (step === undefined ? labViewTimes(source.path) : evenTimes(header, step)));
  const rest = <T>(items: readonly T[]): T[] => items.slice(isLabView ? 1 : 0);
  const rows = timed.sample.filter(({ line, cells }) => line >= first && cells.some(isFilled));
  const [names, units] = [header.names, header.units].map((row) => timed.sample.find(({ line }) => line === row?.line));
  return {
    source: timed,
    header: { ...header, names: names ?? header.names, units, labels: [TIME, ...rest(header.labels)], rows },
  };
}

function numberIn(cell = ""): number {
  const form = formOf(cell.trim());
  return form ? Number(plainNumber(cell.trim(), form.endsWith(",") ? "," : ".")) : Number.NaN;
}

/** In microseconds. A rate without a unit is in Hz, but an interval must state its unit. */
function stepIn(titles: readonly Row[]): number | undefined {
  for (const { cells } of titles) {
    const text = cells.filter(isFilled).join(" ");
    const [, before, number = "", after] =
      /^\D*?(?:[[(](\S+)[\])])?[\s:=]*(\d[\d.,]*(?:e[-+]?\d+)?) ?([\p{L}/]*)$/iu.exec(text) ?? [];
    const [unit, value] = [after || before || "", formOf(number)?.startsWith("doubtful") ? 0 : numberIn(number)];
    const hertz = /^(hz|s\/s|sps|)$/i.test(unit) ? 1 : /^k(hz|s\/s)$/i.test(unit) ? 1000 : Number.NaN;
    const step = RATE.test(text) ? MICROS.second / (value * hertz) : value * microsPer(timeUnitOf("", unit));
    if ((RATE.test(text) || INTERVAL.test(text)) && step > 0 && Number.isFinite(step)) return step;
  }
  return undefined;
}

function evenTimes({ rows, names }: Header, step: number): (row: Row) => Row {
  const first = at(rows, 0).line;
  let count = 0;
  return ({ line, cells }) => {
    // A row whose cells are all empty takes its step too.
    const isStep = cells.length > 1 && (cells.some(isNumberOrTime) || cells.every((cell) => isMissing(cell.trim())));
    if (line >= first && isStep) return { line, cells: [String(Math.round(step * count++)), ...cells] };
    if (cells.join() === names.cells.join()) return { line, cells: [`${TIME.name} [${TIME.unit}]`, ...cells] };
    return { line, cells: cells.length === names.cells.length ? ["", ...cells] : cells };
  };
}

/** Each segment of the file has a header with its start, `X0` or `Time`, and its step, `Delta_X`. */
function labViewTimes(path: string): (row: Row) => Row {
  const fields = new Map<string, readonly string[]>();
  let first: { x0: number; moment: number } | undefined;
  let segment: { start: number; step: number; count: number } | undefined;
  const startSegment = (line: number): void => {
    const only = (key: string): number => {
      const [value = Number.NaN, ...others] = new Set(fields.get(key)?.map(numberIn));
      return others.length === 0 ? value * MICROS.second : Number.NaN;
    };
    const stamp = parseStamp(`${fields.get("Date")?.[0]} ${fields.get("Time")?.[0]}`);
    const [x0, step, moment] = [only("X0"), only("Delta_X"), (stamp && momentOf(stamp, "ymd")) ?? 0];
    if (!(step > 0) || Number.isNaN(x0)) {
      const message = `${path}:${line}: \`X_Value\` is empty, and the header gives no \`X0\` and \`Delta_X\` that all channels share.`;
      fail("notALog", message, undefined, "Save it from LabVIEW with a column of X values for each channel.");
    }
    first ??= { x0, moment };
    segment = { start: x0 === first.x0 ? moment - first.moment : x0 - first.x0, step, count: 0 };
  };
  return (row) => {
    const { line, cells } = row;
    const [key = "", ...values] = cells;
    if (isLabViewNames(row)) {
      startSegment(line);
      return { line, cells: [`${TIME.name} [${TIME.unit}]`, ...values] };
    }
    if (isFilled(key)) fields.set(key, values.filter(isFilled));
    if (isFilled(key) || !segment || !values.some(isFilled)) return row;
    return { line, cells: [String(Math.round(segment.start + segment.step * segment.count++)), ...values] };
  };
}
