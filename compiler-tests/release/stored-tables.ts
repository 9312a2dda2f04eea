import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect } from "vitest";
import { rowDifferences, tableDifferences } from "../support/compare.js";
import { onDuckDb } from "./sql.mjs";

/** A later version may add up in another order. */
const ROUNDING = {
  measured: [
    "hist_value",
    "statistic_value",
    "value",
    "duration",
    "min",
    "max",
    "mean",
    "valid_amount",
    "invalid_amount",
  ],
  tolerance: { relative: 1e-12 },
};
const OF_ONE_RUN = ["_created_at", "run_id", "recon_id", "recon_table_id", "inserted_ts"];

export const inDatabase = (folder, action) => onDuckDb(join(folder, "mda-out/mda.duckdb"), action);

/** The rows of the tables whose names are given, by name. */
export async function readTables(sql, names) {
  const tables = {};
  for (const name of names) tables[name] = await sql(`SELECT * FROM ${name}`);
  return tables;
}

/** Every table of a schema in a fixture's DuckDB database. */
export const readSchema = (folder, schema) =>
  inDatabase(folder, async (sql) => {
    const found = await sql(`SELECT table_name FROM duckdb_tables() WHERE schema_name = '${schema}'`);
    const names = found.map(({ table_name }) => `${schema}.${table_name}`);
    return readTables(sql, names);
  });

/** Each CSV file of an export, by name. */
export const readExport = (folder) =>
  Object.fromEntries(
    readdirSync(folder).map((name) => [name, parse(readFileSync(join(folder, name)), { columns: true })]),
  );

/** The tables and columns that `recorded` has, but for `ignored` columns. A later version may add others. */
function narrowed(tables, recorded, ignored = []) {
  // Every run writes to its log and its lease.
  const names = Object.keys(recorded).filter((name) => !/_mda_(run_log|lease)$/.test(name));
  const narrow = (name) => {
    const columns = Object.keys(recorded[name][0] ?? {}).filter((column) => !ignored.includes(column));
    return tables[name]?.map((row) => Object.fromEntries(columns.map((column) => [column, row[column]])));
  };
  return Object.fromEntries(names.map((name) => [name, narrow(name)]));
}

/** Every cell is as it was, down to the time at which its row was written. */
export function expectUntouched(tables, recorded) {
  expect(tableDifferences(narrowed(tables, recorded), narrowed(recorded, recorded))).toEqual([]);
}

/** The rows are those that the release computed, though another run has written them. */
export function expectSameGold(tables, recorded) {
  const [actual, expected] = [tables, recorded].map((each) => narrowed(each, recorded, OF_ONE_RUN));
  expect(tableDifferences(actual, expected, ROUNDING)).toEqual([]);
}

/** The release's rows are all still there, and a second run of the same reconciliations has added as many. */
export function expectAppended(tables, recorded) {
  expect(Object.values(recorded).filter((rows) => rows.length > 0)).toHaveLength(6);
  for (const [name, rows] of Object.entries(narrowed(tables, recorded))) {
    const lost = rowDifferences(rows, recorded[name]).filter((line) => line.startsWith("missing"));
    expect(lost, name).toEqual([]);
    expect(rows, name).toHaveLength(2 * recorded[name].length);
  }
}
