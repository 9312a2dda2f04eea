import { existsSync } from "node:fs";
import { join } from "node:path";
import { formatOf } from "../../../src/ingest/formats.js";
import { ingest } from "../../../src/ingest/ingest.js";
import { folderWith, ROOT } from "../../support/environment.js";
import { rowsOf } from "../support.js";

export const FILES = join(ROOT, "compiler-tests/ingest/mdf/files");

/** What the reader gives the store: its summary, in which each channel has its `times` and `values`. */
export async function readingsOf(path, options = {}) {
  const readings = new Map();
  const sink = {
    clear: async () => readings.clear(),
    add({ channel, times, values }) {
      if (!readings.has(channel.id)) readings.set(channel.id, []);
      readings.get(channel.id).push({ times: [...times], values: [...values] });
    },
  };
  const summary = await (await (await formatOf(path)).open(path, options)).read(sink, () => {});
  const all = (id, key) => (readings.get(id) ?? []).flatMap((chunk) => chunk[key]);
  const channels = summary.channels.map((each) => ({
    ...each,
    times: all(each.id, "times"),
    values: all(each.id, "values"),
  }));
  return { ...summary, channels };
}

/** Ingests one file, and gives what silver then holds. A sample is `[from, until, value]`, in seconds from the start. */
export async function ingested(path, options = {}) {
  const out = folderWith();
  const [{ recording, notes, diagnostics }] = (await ingest([path], { out, ...options })).files;
  const told = {
    codes: diagnostics.map(({ code }) => code),
    text: [...notes, ...diagnostics.flatMap(({ message, fix }) => [message, fix])].join("\n"),
  };
  if (!recording) return told;
  const table = (name, columns) => rowsOf(`SELECT ${columns} FROM read_parquet($1) ORDER BY ALL`, [join(out, name)]);
  const channels = new Map();
  for (const [id, name, unit] of await table("channel_metrics.parquet", "channel_id, channel_name, unit"))
    channels.set(id, { id: Number(id), name, unit, tags: {}, states: {}, samples: [] });
  const seconds = (time) => (Number(time) - recording.start_ts) / 1e6;
  for (const [id, from, until, value] of await table("channels/*.parquet", "channel_id, tstart, tend, value"))
    channels.get(id).samples.push([seconds(from), seconds(until), value]);
  for (const [id, key, value] of await table("channel_tags.parquet", "channel_id, key, value"))
    channels.get(id).tags[key] = value;
  if (existsSync(join(out, "channel_states.parquet")))
    for (const [id, value, label] of await table("channel_states.parquet", "channel_id, value, label"))
      channels.get(id).states[value] = label;
  const all = [...channels.values()];
  return {
    ...told,
    out,
    start: new Date(recording.start_ts / 1000).toISOString(),
    startMicros: recording.start_ts,
    tags: Object.fromEntries(await table("container_tags.parquet", "key, value")),
    channels: all,
    named: Object.fromEntries(all.map((channel) => [channel.name, channel])),
    samples: Object.fromEntries(all.map(({ name, samples }) => [name, samples])),
  };
}

export const fileWith = (bytes, name = "log.mf4") => join(folderWith({ [name]: bytes }), name);

/** The value that these samples have at a time, or NaN in a gap. */
export function valuesAt(samples, times) {
  let index = 0;
  return times.map((time) => {
    while (index < samples.length && samples[index][1] <= time) index++;
    return samples[index]?.[0] <= time ? samples[index][2] : Number.NaN;
  });
}
