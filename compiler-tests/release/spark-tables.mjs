import { readdirSync } from "node:fs";
import { join } from "node:path";

/** The schemas that inputs/tables/mda.config.json names. The silver tables' names are part of the stored state. */
const SCHEMAS = ["release_silver", "release_gold", "release_results"];

export async function dropSchemas(sql) {
  for (const schema of SCHEMAS) await sql(`DROP SCHEMA IF EXISTS ${schema} CASCADE`);
}

/** Makes each `<folder>/<schema>/<table>` a table of Spark. Silver is Parquet, and what mda wrote is Delta. */
export async function registerTables(sql, folder) {
  await dropSchemas(sql);
  for (const schema of SCHEMAS) {
    await sql(`CREATE SCHEMA ${schema} LOCATION '${join(folder, schema)}'`);
    const format = schema === "release_silver" ? "parquet" : "delta";
    for (const table of readdirSync(join(folder, schema)))
      await sql(`CREATE TABLE ${schema}.${table} USING ${format} LOCATION '${join(folder, schema, table)}'`);
  }
}
