import { MdaError } from "../../base/diagnostics/diagnostic.js";
import { isFilled } from "../delimited/records.js";
import type { ReadingOptions } from "../options.js";
import { type Clock, clockOf } from "./clock.js";
import { type Header, headerOf } from "./header.js";
import type { LogTable } from "./log-table.js";
import { timeUnitOf } from "./names.js";
import { isLabViewNames, refuseSpectrum } from "./preambles.js";
import { type RowSource, sourcesOf } from "./row-source.js";
import { withStepTimes } from "./steps.js";
import { type TimeCandidate, timeColumnsOf } from "./time-column.js";
import { numberIn, stepIn } from "./title-step.js";

/** A log whose start has been understood. */
export interface CsvLog extends LogTable {
  readonly clock: Clock;
}

/** Takes the first way of splitting the file that gives a header and a time column. */
export async function openTable(path: string, options: ReadingOptions): Promise<LogTable> {
  let failure: unknown;
  for await (const source of sourcesOf(path, options.encoding)) {
    const table = attempt(() => tableOf(source, options));
    if (!(table instanceof MdaError)) return table;
    // A way that has at least found a header knows more of the cause.
    const hasHeader = !(attempt(() => headerOf(source, options.time)) instanceof MdaError);
    if (hasHeader && source.delimiter !== " ") throw table;
    if (hasHeader || !failure) failure = table;
  }
  throw failure;
}

function attempt<T>(action: () => T): T | MdaError {
  try {
    return action();
  } catch (error) {
    if (error instanceof MdaError) return error;
    throw error;
  }
}

export function tableOf(source: RowSource, options: ReadingOptions): LogTable {
  const header = headerOf(source, options.time);
  if (options.time === undefined) refuseSpectrum(source.path, header);
  const lacksTimes = isLabViewNames(header.names) && !isFilled(header.rows[0]?.cells[0]);
  const timeColumns = attempt(() => timeColumnsOf(source.path, header, options.time));
  const needsSteps =
    options.time === undefined &&
    (timeColumns instanceof MdaError
      ? lacksTimes || !isLabViewNames(header.names)
      : yieldsToStep(timeColumns.time, header));
  const timed = needsSteps ? withStepTimes(source, header) : undefined;
  if (timed)
    return { ...timed, timeColumns: timeColumnsOf(source.path, timed.header, timed.header.labels[0]?.name), options };
  if (timeColumns instanceof MdaError) throw timeColumns;
  return { source, header, timeColumns, options };
}

/** A step in the header overrules a column of dates that repeat, and a column `T` that does not rise by it in any unit. */
function yieldsToStep({ name, unit, kind, cells }: TimeCandidate, { titles }: Header): boolean {
  const step = stepIn(titles);
  if (step === undefined) return false;
  if (kind === "date") return new Set(cells).size < cells.length;
  if (name !== "T" || kind !== "number" || timeUnitOf(name, unit)) return false;
  const rise = (numberIn(cells.at(-1)) - numberIn(cells[0])) / (cells.length - 1);
  return [1, 1e3, 1e6].every((micros) => !(Math.abs(rise * micros - step) < step / 10));
}

export const logOf = async (table: LogTable): Promise<CsvLog> => ({ ...table, clock: await clockOf(table) });
