// Plain SQL beside mda, for the recorder and the tests. This is their only import from inside the compiler.
import { DuckDBInstance } from "@duckdb/node-api";
import { SparkEngine } from "../../dist/src/engines/spark.js";

/** Calls `action` with a function from a statement to its rows. */
export async function onDuckDb(path, action) {
  const instance = await DuckDBInstance.create(path);
  const connection = await instance.connect();
  try {
    return await action(async (statement) => (await connection.runAndReadAll(statement)).getRowObjectsJS());
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

export async function onSpark(remote, action) {
  const engine = new SparkEngine(remote);
  try {
    return await action(async (statement) => {
      const rows = [];
      for await (const batch of engine.stream(statement)) rows.push(...batch);
      return rows;
    });
  } finally {
    await engine.close();
  }
}
