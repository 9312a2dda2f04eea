import { readdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { remote } from "../support/environment.js";
import { unpack } from "./fixtures.js";
import { dropSchemas, registerTables } from "./spark-tables.mjs";
import { onSpark } from "./sql.mjs";
import { readTables } from "./stored-tables.js";

/** Gives Spark a release's Delta tables, for as long as the test lasts. */
export async function openDelta(release) {
  const folder = unpack(release, "delta");
  const warehouse = join(folder, "warehouse");
  onTestFinished(() => onSpark(remote, dropSchemas));
  await onSpark(remote, (sql) => registerTables(sql, warehouse));
  const readSchema = (schema) => {
    const names = readdirSync(join(warehouse, schema)).map((name) => `${schema}.${name}`);
    return onSpark(remote, (sql) => readTables(sql, names));
  };
  return { folder, warehouse, readSchema };
}
