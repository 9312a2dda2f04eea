import type { Dialect } from "../sql/dialects.js";
import type { Table } from "../sql/tree.js";
import { EngineError } from "./engine.js";

const OCCUPIED = /\[LOCATION_ALREADY_EXISTS\].* its associated location '(.*)' already exists/;

/**
 * Spark writes a Parquet table's files before it registers the table. If it dies in between, DROP finds nothing, and
 * CREATE refuses the folder for ever. For that error, these statements let a managed table adopt the folder, so that
 * dropping it deletes the files.
 */
export function statementsToClearLeftovers(dialect: Dialect, { name }: Table, error: unknown): string[] | undefined {
  const tableName = name.at(-1) ?? "";
  const location = error instanceof EngineError ? OCCUPIED.exec(error.message)?.[1] : undefined;
  if (!location?.toLowerCase().endsWith(`/${tableName.toLowerCase()}`)) return undefined;
  const adopter = [...name.slice(0, -1), `${tableName}_leftovers`].map(dialect.quoteName).join(".");
  return [
    `CREATE TABLE IF NOT EXISTS ${adopter} (unused INT) USING PARQUET`,
    `ALTER TABLE ${adopter} SET LOCATION ${dialect.quoteText(location)}`,
    `DROP TABLE ${adopter}`,
  ];
}
