import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { folderWith } from "./environment.js";

const quote = (value) => (value === null || value === undefined ? "NULL" : `'${String(value).replaceAll("'", "''")}'`);

/** A table: `table("id BIGINT, name VARCHAR", [[1, "a"]])`. Cells are cast from their text. */
export const table = (columns, rows) => ({ columns, rows });

export async function withDuckDb(action, path = ":memory:") {
  const instance = await DuckDBInstance.create(path);
  const connection = await instance.connect();
  try {
    return await action(async (sql) => (await connection.runAndReadAll(sql)).getRowObjectsJS());
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

/** Writes each table as `<name>.parquet`, and gives the folder. */
export async function writeSilver(tables, folder = folderWith()) {
  mkdirSync(folder, { recursive: true });
  await withDuckDb(async (sql) => {
    for (const [name, { columns, rows }] of Object.entries(tables)) {
      await sql(`CREATE TABLE ${name} (${columns})`);
      if (rows.length > 0) await sql(`INSERT INTO ${name} VALUES ${rows.map((row) => `(${row.map(quote)})`)}`);
      await sql(`COPY ${name} TO ${quote(join(folder, `${name}.parquet`))}`);
    }
  });
  return folder;
}

/**
 * The reference layout of a fleet, with times in ticks:
 * `[{ id, span: [start, end], modified?, tags?: { key: value }, channels: { name: [[start, end, value]] },
 * points?: { name: [[instant, value]] } }]`.
 */
export function referenceLayout(fleet) {
  const channels = fleet.flatMap(({ id, channels: sampled = {}, points = {} }) =>
    [...Object.entries(sampled), ...Object.entries(points)].map(([name, rows], index) => ({
      ids: [id, index + 1],
      name,
      rows,
      isPoints: name in points,
    })),
  );
  const rowsOf = (isPoints, toRow) =>
    channels
      .filter((each) => each.isPoints === isPoints)
      .flatMap(({ ids, rows }) => rows.map((row) => [...ids, ...toRow(row)]));
  const id = `container_id ${typeof fleet[0]?.id === "string" ? "VARCHAR" : "BIGINT"}`;
  return {
    container_metrics: table(
      `${id}, start_ts BIGINT, stop_ts BIGINT, vehicle_key VARCHAR, "timestamp" BIGINT`,
      fleet.map((each) => [each.id, ...each.span, `car ${each.id}`, each.modified ?? 0]),
    ),
    container_tags: table(
      `${id}, key VARCHAR, value VARCHAR`,
      fleet.flatMap((each) => Object.entries(each.tags ?? {}).map((tag) => [each.id, ...tag])),
    ),
    channel_metrics: table(
      `${id}, channel_id INT, channel_name VARCHAR`,
      channels.map(({ ids, name }) => [...ids, name]),
    ),
    channels: table(
      `${id}, channel_id INT, tstart BIGINT, tend BIGINT, value DOUBLE`,
      rowsOf(false, (row) => row),
    ),
    poi_channels: table(
      `${id}, channel_id INT, "timestamp" BIGINT, value_double DOUBLE, value_string VARCHAR`,
      rowsOf(true, ([instant, value]) => (typeof value === "string" ? [instant, null, value] : [instant, value, null])),
    ),
  };
}

export const writeFleet = (fleet, folder) => writeSilver(referenceLayout(fleet), folder);

/** A container from samples in seconds, spanning them. */
export function recording(id, channels, more = {}) {
  const inTicks = Object.entries(channels).map(([name, rows]) => [
    name,
    rows.map(([start, end, value]) => [start * 1e6, end * 1e6, value]),
  ]);
  const times = inTicks.flatMap(([, rows]) => rows.flatMap((row) => row.slice(0, 2)));
  return {
    id,
    span: times.length > 0 ? [Math.min(...times), Math.max(...times)] : [0, 1e6],
    channels: Object.fromEntries(inTicks),
    ...more,
  };
}
