import { basename, join } from "node:path";
import type { DuckDBConnection } from "@duckdb/node-api";
import { copyToParquet } from "../scratch.js";
import { chosenTagsOf, containerTagsOf, type Recording } from "./manifest.js";

type Value = string | number | null;

interface SmallTable {
  readonly columns: Readonly<Record<string, "VARCHAR" | "INTEGER" | "BIGINT" | "DOUBLE" | "TIMESTAMPTZ">>;
  /** The rows leave out `container_id`, which is the first column of every table. */
  rowsOf(recording: Recording): Value[][];
}

/** The tables beside the samples. They are made anew from the manifest at each commit. */
export const SMALL_TABLES: Readonly<Record<string, SmallTable>> = {
  container_metrics: {
    columns: {
      file_name: "VARCHAR",
      file_path: "VARCHAR",
      vehicle_key: "VARCHAR",
      start_ts: "BIGINT",
      stop_ts: "BIGINT",
      start_dt: "TIMESTAMPTZ",
      stop_dt: "TIMESTAMPTZ",
      timestamp: "TIMESTAMPTZ",
    },
    rowsOf: (recording) => {
      const { source, start, stop, modified } = recording;
      const vehicle = new Map(chosenTagsOf(recording)).get("vehicle_key") ?? null;
      return [[basename(source), source, vehicle, start, stop, start, stop, modified]];
    },
  },
  container_tags: { columns: { key: "VARCHAR", value: "VARCHAR" }, rowsOf: containerTagsOf },
  channel_metrics: {
    columns: {
      channel_id: "INTEGER",
      channel_name: "VARCHAR",
      unit: "VARCHAR",
      data_key: "VARCHAR",
      sample_count: "BIGINT",
    },
    rowsOf: ({ channels }) => channels.map(({ id, name, unit, samples }) => [id, name, unit, null, samples]),
  },
  // Reports written for Impulse select channels by their recording's tags too.
  channel_tags: {
    columns: { channel_id: "INTEGER", key: "VARCHAR", value: "VARCHAR" },
    rowsOf: (recording) =>
      recording.channels.flatMap(({ id, name, unit, tags: own = [] }) =>
        [...new Map<string, Value>([...chosenTagsOf(recording), ...own, ["channel_name", name], ["unit", unit]])]
          .filter(([, value]) => value !== null)
          .map((tag) => [id, ...tag]),
      ),
  },
  channel_states: {
    columns: { channel_id: "INTEGER", value: "DOUBLE", label: "VARCHAR" },
    rowsOf: ({ channels }) => channels.flatMap(({ id, states = [] }) => states.map((state) => [id, ...state])),
  },
};

export async function writeSmallTables(
  database: DuckDBConnection,
  recordings: readonly Recording[],
  folder: string,
): Promise<void> {
  for (const [name, { columns, rowsOf }] of Object.entries(SMALL_TABLES)) {
    const typed = Object.entries({ container_id: "VARCHAR", ...columns });
    await database.run(`CREATE TABLE ${name} (${typed.map(([column]) => `"${column}" VARCHAR`).join(", ")})`);
    const appender = await database.createAppender(name);
    for (const recording of recordings) {
      for (const row of rowsOf(recording)) {
        for (const value of [recording.id, ...row]) {
          if (value === null) appender.appendNull();
          else appender.appendVarchar(String(value));
        }
        appender.endRow();
      }
    }
    appender.closeSync();
    const casts = typed.map(([column, type]) => {
      const value =
        type === "TIMESTAMPTZ" ? `make_timestamptz(CAST("${column}" AS BIGINT))` : `CAST("${column}" AS ${type})`;
      return `${value} AS "${column}"`;
    });
    await copyToParquet(database, `SELECT ${casts.join(", ")} FROM ${name}`, join(folder, `${name}.parquet`));
  }
}
