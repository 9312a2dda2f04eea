import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { plural } from "../../base/support/text.js";
import { type Channel, listed } from "../csv/channels.js";
import type { ReadingSink } from "../csv/rows.js";
import { formatMoment, MICROS } from "../delimited/dates.js";
import type { NumberTable } from "./number-table.js";

/** A silence is long from this length on, if it is also this many times the channel's usual interval. */
const LONG_SILENCE = { micros: 10 * MICROS.second, intervals: 10 };

/** Ends a pass that took the readings to be in order. */
export class OutOfOrder extends Error {}

/** One channel's latest reading, and the sample that it may still extend. */
class Track {
  samples = 0;
  gaps = 0;
  readonly silence = { start: 0, length: 0 };
  /** How many intervals there were of each power of two, in milliseconds. */
  private readonly intervals = new Float64Array(33);
  private readonly open = { start: 0, end: Number.NaN, value: Number.NaN };

  constructor(
    readonly channel: Channel,
    public time: number,
    public value: number,
    private readonly table: NumberTable,
    private readonly maxGap: number,
  ) {}

  holdUntil(next: number): void {
    const { time, value, open } = this;
    const length = next - time;
    if (length <= 0 || Number.isNaN(value)) return;
    (this.intervals[32 - Math.clz32(Math.min(length / 1000, 2 ** 31))] as number)++;
    if (length > this.silence.length) Object.assign(this.silence, { start: time, length });
    if (length > this.maxGap) this.gaps++;
    if (open.end !== time || open.value !== value) {
      this.closeSample();
      open.start = time;
      open.value = value;
    }
    open.end = Math.min(next, time + this.maxGap);
  }

  closeSample(): void {
    if (Number.isNaN(this.open.end)) return;
    this.table.add(this.channel.id, this.open.start, this.open.end, this.open.value);
    this.samples++;
  }

  /** Whether its longest silence was long, and was bridged. */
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

/** Turns readings into samples: a reading holds until the channel's next, and equal neighbours join. */
export class Samples implements ReadingSink {
  private readonly tracks: Track[] = [];
  private readonly replaced = { count: 0, line: 0, name: "" };

  constructor(
    private readonly table: NumberTable,
    private readonly maxGap: number,
  ) {}

  add(channel: Channel, time: number, value: number, line: number): void {
    const track = this.tracks[channel.id];
    if (!track) {
      this.tracks[channel.id] = new Track(channel, time, value, this.table, this.maxGap);
      return;
    }
    if (time < track.time) throw new OutOfOrder();
    if (time > track.time) track.holdUntil(time);
    else if (value !== track.value && !Number.isNaN(track.value) && this.replaced.count++ === 0)
      Object.assign(this.replaced, { line, name: channel.name });
    track.time = time;
    track.value = value;
  }

  /** The last readings hold until `stop`. */
  finish(stop: number): void {
    for (const track of Object.values(this.tracks)) {
      track.holdUntil(stop);
      track.closeSample();
    }
  }

  countOf({ id }: Channel): number {
    return this.tracks[id]?.samples ?? 0;
  }

  get gaps(): number {
    return Object.values(this.tracks).reduce((sum, { gaps }) => sum + gaps, 0);
  }

  warnings(path: string): Diagnostic[] {
    const found: Diagnostic[] = [];
    const silent = Object.values(this.tracks)
      .filter(({ hasLongSilence }) => hasLongSilence)
      .sort((a, b) => b.silence.length - a.silence.length);
    const [worst] = silent;
    if (worst) {
      const { start, length } = worst.silence;
      const others = silent.slice(1).map(({ channel }) => `\`${channel.name}\``);
      const message =
        `${path}: a silence of ${Number((length / MICROS.second).toFixed(1))} s from ${formatMoment(start)}, through which ` +
        `\`${worst.channel.name}\` holds its last value.${others.length > 0 ? ` There are long silences also in ${listed(others, 3)}.` : ""}`;
      const fix = "To count a silence as a gap, say how long a reading may hold, such as --max-gap 5s.";
      found.push(diagnostic("longSilence", message, undefined, fix));
    }
    const { count, line, name } = this.replaced;
    if (count > 0) {
      const message = `${path}:${line}: \`${name}\` has two values at one time. The later row counts, which drops ${plural(count, "reading")} in all.`;
      const fix =
        "If the log has a finer time column, name it with --time. If a column names each row's channel, use --channel-column.";
      found.push(diagnostic("reorderedReadings", message, undefined, fix));
    }
    return found;
  }
}
