import { type Diagnostic, diagnostic, fail, MdaError } from "../base/diagnostics/diagnostic.js";
import { plural } from "../base/support/text.js";
import { channelChoice } from "./channel-choice.js";
import { listed } from "./listed.js";
import type { LogChannel, LogReader, LogSummary, ReadingSink } from "./log-format.js";
import { MICROS } from "./microseconds.js";
import type { ReadingOptions } from "./options.js";
import type { StoredChannel, Tags } from "./store/manifest.js";
import { SampleFile } from "./store/parquet/sample-file.js";
import { OutOfOrder, Samples } from "./store/samples.js";
import { Sorter } from "./store/sorter.js";
import { Spool } from "./store/spool.js";
import { withWorkFile } from "./work-file.js";

/** A log that holds nothing to store. Of the parts of a split file, such a one is left out. */
export class EmptyLog extends MdaError {}

export interface ReadLog extends Pick<LogSummary, "start" | "stop" | "hasNoFrames" | "notes" | "warnings"> {
  /** The channels that have samples. */
  readonly channels: readonly StoredChannel[];
  readonly header_tags: Tags | undefined;
}

export interface ReadingJob {
  /** What messages call the log. */
  readonly path: string;
  readonly containerId: string;
  /** The Parquet file to write. Temporary files are put beside it. */
  readonly target: string;
  readonly options: ReadingOptions;
  onProgress(fraction: number): void;
}

/** Reads a log of any format, and writes its samples. */
export function readLog(reader: LogReader, job: ReadingJob): Promise<ReadLog> {
  const { path, containerId, target, options, onProgress } = job;
  const maxGap = Math.round((options.maxGapSeconds ?? Number.POSITIVE_INFINITY) * MICROS.second);
  return withWorkFile(target, async (file) => {
    const samples = new Samples(new SampleFile(file, containerId), path, maxGap);
    try {
      return finish(job, await reader.read(onlyChosen(samples, options), onProgress), samples);
    } catch (error) {
      if (!(error instanceof OutOfOrder)) throw error;
    }

    // Most logs are in order of time, so only the others pay for a sort.
    await samples.clear();
    return withWorkFile(`${target}.sort`, async (spoolFile) => {
      const sorter = new Sorter(new Spool(spoolFile), path);
      const summary = await reader.read(onlyChosen(sorter, options), onProgress);
      const orderWarnings = sorter.checkOrder(options.sort ?? false, summary.advice?.ifClockStepsBack);
      for (const { id } of summary.channels)
        await sorter.replay(
          id,
          (chunk) => samples.add(chunk),
          () => onProgress(1),
        );
      spoolFile.clear();
      return finish(job, summary, samples, orderWarnings);
    });
  });
}

/** Drops the readings of the channels that `--channels` does not take. */
export function onlyChosen(sink: ReadingSink, { channels }: ReadingOptions): ReadingSink {
  if (channels === undefined) return sink;
  const isChosen = channelChoice(channels);
  return { add: (chunk) => (isChosen(chunk.channel.name) ? sink.add(chunk) : undefined), clear: () => sink.clear() };
}

function finish(
  { path, options }: ReadingJob,
  summary: LogSummary,
  samples: Samples,
  orderWarnings: Diagnostic[] = [],
): ReadLog {
  const { start, stop, advice, hasNoFrames } = summary;
  const isChosen = channelChoice(options.channels);
  const chosen = summary.channels.filter(({ name }) => isChosen(name));
  if (options.channels && chosen.length === 0) {
    const names = summary.channels.map(({ name }) => name);
    const fix = names.length > 0 ? `It has ${listed(names, 12)}.` : "Give whole names, in which * stands for any text.";
    fail("notALog", `${path} has no channel that --channels ${options.channels.join(",")} takes.`, undefined, fix);
  }
  if (!(stop > start))
    throw new EmptyLog([diagnostic("notALog", `${path} covers no time: it needs two rows with different times.`)]);
  samples.finish(start, stop);
  const counted = chosen.map((channel) => storedChannel(channel, samples.countOf(channel.id)));
  const channels = counted.filter((channel) => channel.samples > 0);
  const empty = counted.filter((channel) => channel.samples === 0).map(({ name }) => name);
  if (channels.length === 0)
    throw new EmptyLog([
      diagnostic(
        "notALog",
        `${path} has no channel with a number before its last row.`,
        undefined,
        advice?.ifNoSamples,
      ),
    ]);
  const notes = [...summary.notes];
  if (samples.gaps > 0) notes.push(`--max-gap left ${plural(samples.gaps, "gap")} in its channels`);
  if (empty.length > 0) notes.push(`Left out, with no reading before the last row: ${listed(empty)}`);
  const warnings = [...summary.warnings, ...orderWarnings, ...samples.warnings(advice?.ifTimesRepeat)];
  return { start, stop, channels, header_tags: storedTags(summary.tags), hasNoFrames, notes, warnings };
}

const unlessEmpty = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);

const storedTags = (tags: LogSummary["tags"] = {}): Tags | undefined =>
  unlessEmpty(Object.entries(tags).filter(([, value]) => value !== ""));

function storedChannel({ id, name, unit, tags, states }: LogChannel, samples: number): StoredChannel {
  const labels = [...(states ?? [])].filter(([value]) => Number.isFinite(value)).sort(([a], [b]) => a - b);
  return { id, name, unit, samples, tags: storedTags(tags), states: unlessEmpty(labels) };
}
