import type { ReadingOptions } from "../options.js";
import type { Header } from "./header.js";
import type { RowSource } from "./row-source.js";
import type { TimeColumns } from "./time-column.js";

/** Rows whose header and time column have been found. */
export interface LogTable {
  readonly source: RowSource;
  readonly header: Header;
  readonly timeColumns: TimeColumns;
  readonly options: ReadingOptions;
  /** If these rows are a part of a file: the columns by which it was split, and the first time of the whole. */
  readonly part?: { readonly columns: readonly number[]; readonly firstTime: string };
}
