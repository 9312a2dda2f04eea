import { type Diagnostic, diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import { remember } from "../../base/support/collections.js";
import { plural } from "../../base/support/text.js";
import { listed } from "../listed.js";
import type { LogChannel, ReadingChunk, ReadingSink } from "../log-format.js";
import { formatMoment, MICROS } from "../microseconds.js";
import type { ChannelBatch } from "./channel-batch.js";
import { WIDEST_SPREAD } from "./parquet/deltas.js";
import type { SampleFile } from "./parquet/sample-file.js";

/** A silence is the time between two readings. It is long if it lasts this long, and this many usual intervals. */
const LONG_SILENCE = { micros: 10 * MICROS.second, intervals: 10 };

/** Thrown when a channel's time steps back. The log is then read again, into a `Sorter`. */
export class OutOfOrder extends Error {}

export const refuseTime = (location: string): never =>
  fail(
    "notALog",
    `${location}: the log has times that no clock shows: more than a century apart, or beyond the year 2255.`,
  );

/** One channel's latest reading, and the sample that it may still extend. */
class ChannelSamples {
  first = Number.POSITIVE_INFINITY;
  time = Number.NEGATIVE_INFINITY;
  value = Number.NaN;
  samples = 0;
  gaps = 0;
  /** The longest silence so far. */
  readonly silence = { start: 0, length: 0 };
  /** A histogram of the intervals between readings, by powers of two of milliseconds. It gives their rough median. */
  private readonly intervals = new Float64Array(33);
  private readonly open = { start: 0, end: Number.NaN, value: Number.NaN };

  constructor(
    readonly channel: LogChannel,
    private readonly rows: ChannelBatch,
    private readonly maxGap: number,
  ) {}

  /** Lets the latest reading hold until `next`. */
  holdUntil(next: number): void {
    const { time, value, open } = this;
    const length = next - time;
    if (length <= 0 || Number.isNaN(value)) return;
    (this.intervals[32 - Math.clz32(length < 2e12 ? length / 1000 : 2e9)] as number)++;
    if (length > this.silence.length) {
      this.silence.start = time;
      this.silence.length = length;
    }
    if (length > this.maxGap) this.gaps++;
    if (open.end !== time || open.value !== value) {
      this.closeSample();
      open.start = time;
      open.value = value;
    }
    open.end = length > this.maxGap ? time + this.maxGap : next;
  }

  closeSample(): void {
    if (Number.isNaN(this.open.end)) return;
    this.rows.add(this.channel.id, this.open.start, this.open.end, this.open.value);
    this.samples++;
  }

  /** Whether a value was held through the whole of a long silence. */
  get hasLongSilence(): boolean {
    const { length } = this.silence;
    let toPass = this.intervals.reduce((sum, count) => sum + count) / 2;
    const median = this.intervals.findIndex((count) => {
      toPass -= count;
      return toPass <= 0;
    });
    const usual = 1000 * 2 ** (median - 1);
    return length >= Math.max(LONG_SILENCE.micros, LONG_SILENCE.intervals * usual) && length <= this.maxGap;
  }
}

/**
 * Turns readings into samples, which it writes to a file. A reading holds until the channel's next one,
 * and consecutive readings of one value make one sample.
 */
export class Samples implements ReadingSink {
  private readonly channels = new Map<number, ChannelSamples>();
  /** The readings that a later one of the same time has replaced: their number, and the earliest of them. */
  private replaced: { count: number; time: number; location: string; name: string } | undefined;

  /** A reading holds for at most `maxGap` microseconds. */
  constructor(
    private readonly file: SampleFile,
    private readonly path: string,
    private readonly maxGap: number,
  ) {}

  add(chunk: ReadingChunk): void {
    const { channel, times, values } = chunk;
    const state = remember(this.channels, channel.id, () => new ChannelSamples(channel, this.file.rows, this.maxGap));
    state.first = Math.min(state.first, times[0] ?? state.first);
    for (let index = 0; index < times.length; index++) {
      const time = times[index] as number;
      const value = values[index] as number;
      if (!Number.isInteger(time)) refuseTime(chunk.locationOf(index));
      if (time < state.time) throw new OutOfOrder();
      if (time > state.time) state.holdUntil(time);
      else if (value !== state.value && !Number.isNaN(state.value)) this.noteReplaced(chunk, index, time);
      state.time = time;
      state.value = value;
    }
  }

  private noteReplaced(chunk: ReadingChunk, index: number, time: number): void {
    const count = (this.replaced?.count ?? 0) + 1;
    if (this.replaced && this.replaced.time <= time) this.replaced.count = count;
    else this.replaced = { count, time, location: chunk.locationOf(index), name: chunk.channel.name };
  }

  async clear(): Promise<void> {
    this.channels.clear();
    this.replaced = undefined;
    this.file.clear();
  }

  /** Lets the last readings hold until `stop`, and completes the file. */
  finish(start: number, stop: number): void {
    const states = this.inOrderOfIds;
    const least = states.reduce((time, { first }) => Math.min(time, first), start);
    const most = states.reduce((latest, { time }) => Math.max(latest, time), stop);
    if (![start, stop, least, most].every(Number.isSafeInteger) || most - least >= WIDEST_SPREAD) refuseTime(this.path);
    for (const state of states) {
      state.holdUntil(stop);
      state.closeSample();
    }
    this.file.finish();
  }

  countOf(channelId: number): number {
    return this.channels.get(channelId)?.samples ?? 0;
  }

  private get inOrderOfIds(): ChannelSamples[] {
    return [...this.channels.values()].sort((a, b) => a.channel.id - b.channel.id);
  }

  /** How many gaps `maxGap` has caused. */
  get gaps(): number {
    return this.inOrderOfIds.reduce((sum, { gaps }) => sum + gaps, 0);
  }

  warnings(adviceIfTimesRepeat: string | undefined): Diagnostic[] {
    const found: Diagnostic[] = [];
    const silent = this.inOrderOfIds
      .filter(({ hasLongSilence }) => hasLongSilence)
      .sort((a, b) => b.silence.length - a.silence.length);
    const [worst] = silent;
    if (worst) {
      const { start, length } = worst.silence;
      const others = silent.slice(1).map(({ channel }) => `\`${channel.name}\``);
      const message =
        `${this.path}: a silence of ${Number((length / MICROS.second).toFixed(1))} s from ${formatMoment(start)}, through which ` +
        `\`${worst.channel.name}\` holds its last value.${others.length > 0 ? ` There are long silences also in ${listed(others, 3)}.` : ""}`;
      const fix = "To count a silence as a gap, say how long a reading may hold, such as --max-gap 5s.";
      found.push(diagnostic("longSilence", message, undefined, fix));
    }
    if (this.replaced) {
      const { count, location, name } = this.replaced;
      const message = `${location}: \`${name}\` has two values at one time. The later row counts, which drops ${plural(count, "reading")} in all.`;
      found.push(diagnostic("reorderedReadings", message, undefined, adviceIfTimesRepeat));
    }
    return found;
  }
}
