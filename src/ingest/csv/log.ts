import { DelimitedFile } from "../delimited/file.js";
import type { ReadingOptions } from "../options.js";
import { type Clock, clockOf } from "./clock.js";
import { type Header, headerOf } from "./header.js";
import { type TimeColumns, timeColumnsOf } from "./time-column.js";

/** A log whose start has been understood. */
export interface CsvLog {
  readonly file: DelimitedFile;
  readonly header: Header;
  readonly timeColumns: TimeColumns;
  readonly clock: Clock;
  readonly options: ReadingOptions;
}

export async function openCsvLog(path: string, options: ReadingOptions): Promise<CsvLog> {
  const file = await DelimitedFile.open(path, { encoding: options.encoding });
  const header = headerOf(file, options.time);
  const timeColumns = timeColumnsOf(path, header, options.time);
  return { file, header, timeColumns, options, clock: await clockOf(file, header, timeColumns, options) };
}
