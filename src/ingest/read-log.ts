import type { DuckDBConnection } from "@duckdb/node-api";
import { type Diagnostic, fail } from "../base/diagnostics/diagnostic.js";
import { plural } from "../base/support/text.js";
import { formatOf } from "./formats.js";
import { listed } from "./listed.js";
import type { LogChannel, LogSummary } from "./log-format.js";
import { MICROS } from "./microseconds.js";
import type { ReadingOptions } from "./options.js";
import type { StoredChannel, Tags } from "./store/manifest.js";
import { OutOfOrder, Samples } from "./store/samples.js";
import { Sorter } from "./store/sorter.js";

export interface ReadLog extends Omit<LogSummary, "advice" | "channels" | "tags"> {
  /** The channels that have samples. */
  readonly channels: readonly StoredChannel[];
  readonly header_tags: Tags | undefined;
}

/** Reads a log of any format, and leaves its samples in the table `samples` of `database`. */
export async function readLog(
  path: string,
  options: ReadingOptions,
  [database, second]: readonly [DuckDBConnection, DuckDBConnection],
  onProgress: (fraction: number) => void,
): Promise<ReadLog> {
  const format = await formatOf(path);
  const reader = await format.open(path, options);
  const maxGap = Math.round((options.maxGapSeconds ?? Number.POSITIVE_INFINITY) * MICROS.second);
  const samples = await Samples.create(database, maxGap);
  try {
    return finish(path, await reader.read(samples, onProgress), samples);
  } catch (error) {
    if (!(error instanceof OutOfOrder)) throw error;
  }

  // Most logs are in order of time, so only the others pay for a sort.
  await samples.clear();
  const sorter = await Sorter.create(database, path);
  const summary = await reader.read(sorter, onProgress).finally(() => sorter.close());
  const orderWarnings = sorter.checkOrder(options.sort ?? false, summary.advice?.ifClockStepsBack);
  await sorter.replay(second, samples);
  return finish(path, summary, samples, orderWarnings);
}

function finish(path: string, summary: LogSummary, samples: Samples, orderWarnings: Diagnostic[] = []): ReadLog {
  const { start, stop, advice } = summary;
  samples.finish(stop);
  const counted = summary.channels.map((channel) => storedChannel(channel, samples.countOf(channel.id)));
  const channels = counted.filter((channel) => channel.samples > 0);
  const empty = counted.filter((channel) => channel.samples === 0).map(({ name }) => name);
  if (!(stop > start)) fail("notALog", `${path} covers no time: it needs two rows with different times.`);
  if (channels.length === 0)
    fail("notALog", `${path} has no channel with a number before its last row.`, undefined, advice?.ifNoSamples);
  const notes = [...summary.notes];
  if (samples.gaps > 0) notes.push(`--max-gap left ${plural(samples.gaps, "gap")} in its channels`);
  if (empty.length > 0) notes.push(`Left out, with no reading before the last row: ${listed(empty)}`);
  const warnings = [...summary.warnings, ...orderWarnings, ...samples.warnings(path, advice?.ifTimesRepeat)];
  return {
    start,
    stop,
    channels,
    header_tags: storedTags(summary.tags),
    hasNoFrames: summary.hasNoFrames,
    notes,
    warnings,
  };
}

const unlessEmpty = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);

const storedTags = (tags: LogSummary["tags"] = {}): Tags | undefined =>
  unlessEmpty(Object.entries(tags).filter(([, value]) => value !== ""));

function storedChannel({ id, name, unit, tags, states }: LogChannel, samples: number): StoredChannel {
  const labels = [...(states ?? [])].filter(([value]) => Number.isFinite(value)).sort(([a], [b]) => a - b);
  return { id, name, unit, samples, tags: storedTags(tags), states: unlessEmpty(labels) };
}
