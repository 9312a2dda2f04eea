import { fail } from "../../base/diagnostics/diagnostic.js";
import { at } from "../../base/support/collections.js";
import { momentOf, parseStamp } from "../delimited/dates.js";
import { isNumber } from "../delimited/numbers.js";
import { isBlank, isFilled, type Row } from "../delimited/records.js";
import { MICROS } from "../microseconds.js";
import type { Header } from "./header.js";
import { isLabViewNames } from "./preambles.js";
import { changed, type RowSource } from "./row-source.js";
import { startInTitles } from "./title-start.js";
import { numberIn, stepIn } from "./title-step.js";

// Logs without times, whose header gives the step from one row to the next.

const TIME = { name: "Time by the header's step", unit: "us" };

/** Gives the rows a first column with their times. Undefined if the header states no step. */
export function withStepTimes(source: RowSource, header: Header): { source: RowSource; header: Header } | undefined {
  const isLabView = isLabViewNames(header.names);
  const step = isLabView ? undefined : stepIn(header.titles);
  if (!isLabView && step === undefined) return undefined;
  const first = at(header.rows, 0).line;
  const timed = changed(source, () =>
    step === undefined ? labViewTimes(source.path) : evenTimes(source.path, header, step),
  );
  const rest = <T>(items: readonly T[]): T[] => items.slice(isLabView ? 1 : 0);
  const rows = timed.sample.filter(({ line, cells }) => line >= first && cells.some(isFilled));
  const [names, units] = [header.names, header.units].map((row) => timed.sample.find(({ line }) => line === row?.line));
  return {
    source: timed,
    header: { ...header, names: names ?? header.names, units, labels: [TIME, ...rest(header.labels)], rows },
  };
}

function evenTimes(path: string, { rows, names, units, titles }: Header, step: number): (row: Row) => Row {
  const first = at(rows, 0).line;
  const headings = new Set([...titles, units].map((row) => row?.cells.join()));
  let count = 0;
  /** A row after which the times are not known. It is no fault if no readings follow it. */
  let doubt: { line: number; problem: string; fix: string } | undefined;
  return (row) => {
    const { line, cells } = row;
    const text = cells.join();
    if (text === names.cells.join()) return { line, cells: [`${TIME.name} [${TIME.unit}]`, ...cells] };
    const fits = cells.length === names.cells.length;
    const untimed = { line, cells: fits ? ["", ...cells] : cells };
    if (line < first || headings.has(text)) return untimed;
    const hasNumbers = cells.some(isNumber);
    if (
      !isNumber(cells[0] ?? "") &&
      (stepIn([row]) !== undefined || (!hasNumbers && startInTitles([row])?.isLabelled))
    ) {
      doubt ??= { line, problem: "the rows below this one have another start or step", fix: "Split the file here." };
      return untimed;
    }
    if (doubt && hasNumbers) fail("malformedRow", `${path}:${doubt.line}: ${doubt.problem}.`, undefined, doubt.fix);
    if (isBlank(row) && names.cells.length === 1) {
      const problem = "this empty line may be a missing reading, which would move all later times";
      doubt ??= { line, problem, fix: "Delete the line, or write N/A in it." };
    }
    // A row that has only empty cells or text, such as ERR, takes its step too.
    const isComment = /^\s*(#(?![#\p{Lu}/\d]+[!?]?$)|\/\/)/u.test(cells[0] ?? "");
    if (isComment || !(fits || (cells.length > 1 && hasNumbers))) return untimed;
    const time = Math.round(step * count++);
    // Spreadsheets leave empty rows at the end, which must not lengthen the recording.
    return isBlank(row) ? untimed : { line, cells: [String(time), ...cells] };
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
    const clocks = (fields.get("Time") ?? []).map((text) => parseStamp(text)?.clock ?? 0);
    if (Math.max(...clocks) - Math.min(...clocks) > step) {
      const message = `${path}:${line}: \`X_Value\` is empty, and the channels start at different times.`;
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
