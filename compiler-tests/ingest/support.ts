import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { formatOf } from "../../src/ingest/formats.js";
import { readLog } from "../../src/ingest/read-log.js";
import { folderWith } from "../support/environment.js";

const instance = await DuckDBInstance.create();
const database = await instance.connect();

export const rowsOf = async (sql, values = []) => (await database.runAndReadAll(sql, values)).getRowsJS();

/** Lists of `[from, until, value]` by `name [unit]`, in seconds from the start. */
function byChannel(rows, start) {
  const channels = {};
  for (const [name, unit, from, until, value] of rows) {
    const label = unit ? `${name} [${unit}]` : name;
    channels[label] ??= [];
    channels[label].push([(Number(from) - start) / 1e6, (Number(until) - start) / 1e6, value]);
  }
  return channels;
}

const shown = (micros) => new Date(micros / 1000).toISOString().replace(".000", "");

/** Reads a log, without storing it. */
export async function read(content, { name = "log.csv", ...options } = {}) {
  const folder = folderWith({ [name]: content });
  const [path, target] = [join(folder, name), join(folder, "samples.parquet")];
  const reader = await (await formatOf(path)).open(path, options);
  const { start, channels, warnings } = await readLog(reader, {
    path,
    containerId: "log",
    target,
    options,
    onProgress() {},
  });
  const rows = (
    await rowsOf("SELECT channel_id, tstart, tend, value FROM read_parquet($1) ORDER BY 1, 2", [target])
  ).map(([id, ...sample]) => {
    const { name, unit } = channels.find((channel) => channel.id === id);
    return [name, unit, ...sample];
  });
  return {
    start: shown(start),
    channels: byChannel(rows, start),
    states: Object.fromEntries(
      channels.flatMap(({ name, states }) => (states ? [[name, states.map(([, label]) => label)]] : [])),
    ),
    codes: warnings.map(({ code }) => code),
    messages: warnings.map(({ message }) => message).join("\n"),
  };
}

/** The code, the message and the fix of the error. */
export const refusal = (content, options) =>
  read(content, options).then(
    () => "it was read",
    ({ diagnostics: [{ code, message, fix }] }) => `${code} ${message} ${fix}`,
  );

/** The recordings in a folder of silver tables, by id. */
export async function stored(silver) {
  const recordings = {};
  for (const [id, start] of await rowsOf("SELECT container_id, start_ts FROM read_parquet($1)", [
    join(silver, "container_metrics.parquet"),
  ])) {
    const rows = await rowsOf(
      `SELECT channel_name, unit, tstart, tend, value FROM read_parquet($1) s JOIN read_parquet($2) m USING (container_id, channel_id)
       WHERE container_id = $3 ORDER BY channel_id, tstart`,
      [join(silver, "channels", "*.parquet"), join(silver, "channel_metrics.parquet"), id],
    );
    recordings[id] = { start: shown(Number(start)), channels: byChannel(rows, Number(start)) };
  }
  return recordings;
}

/** The recording that logs/ holds in five forms. */
export const START = "2024-03-05T23:59:58Z";
export const RPM = [
  [0, 1, 800],
  [1, 2.5, 1500.5],
  [2.5, 4, 2500],
];
export const SPEED = [
  [0, 2.5, 0],
  [2.5, 4, 12.5],
];
export const DRIVE = { start: START, channels: { "Engine RPM [rpm]": RPM, "Speed [km/h]": SPEED } };
