import { byRulesOfCsv } from "../csv/format.js";
import type { LogFormat } from "../log-format.js";

export const PARQUET_FORMAT: LogFormat = {
  endings: [".parquet"],
  recognises: (firstBytes) => firstBytes.toString("latin1", 0, 4) === "PAR1",
  // DuckDB and Arrow's reader take time to load, and other logs need neither.
  ...byRulesOfCsv(async (path, options) => (await import("./table.js")).openParquetTable(path, options)),
};
