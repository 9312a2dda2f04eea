import { MdaError } from "../../base/diagnostics/diagnostic.js";
import { isFilled } from "../delimited/records.js";
import type { ReadingOptions } from "../options.js";
import { type Clock, clockOf } from "./clock.js";
import { headerOf } from "./header.js";
import type { LogTable } from "./log-table.js";
import { isLabViewNames } from "./preambles.js";
import { type RowSource, sourcesOf } from "./row-source.js";
import { withStepTimes } from "./steps.js";
import { timeColumnsOf } from "./time-column.js";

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
  const lacksTimes = isLabViewNames(header.names) && !isFilled(header.rows[0]?.cells[0]);
  const timeColumns = attempt(() => timeColumnsOf(source.path, header, options.time));
  const needsSteps =
    timeColumns instanceof MdaError && options.time === undefined && (lacksTimes || !isLabViewNames(header.names));
  const timed = needsSteps ? withStepTimes(source, header) : undefined;
  if (timed)
    return { ...timed, timeColumns: timeColumnsOf(source.path, timed.header, timed.header.labels[0]?.name), options };
  if (timeColumns instanceof MdaError) throw timeColumns;
  return { source, header, timeColumns, options };
}

export const logOf = async (table: LogTable): Promise<CsvLog> => ({ ...table, clock: await clockOf(table) });
