import { byRulesOfCsv } from "../csv/format.js";
import type { LogFormat } from "../log-format.js";

export const PARQUET_FORMAT: LogFormat = {
  endings: [".parquet"],
  recognises: (firstBytes) => firstBytes.toString("latin1", 0, 4) === "PAR1",
  // DuckDB takes time to load, and other logs are read without it.
  ...byRulesOfCsv(async (path, options) => (await import("./table.js")).openParquetTable(path, options)),
};
