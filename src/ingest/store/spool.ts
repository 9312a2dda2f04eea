import { at, indexes, remember } from "../../base/support/collections.js";
import type { WorkFile } from "../work-file.js";
import { type Block, ChannelBatch } from "./channel-batch.js";

/** To bound its memory, the sort takes one slice of a channel's time after another. A slice has about a million readings. */
const SLICES = { readingsPerTime: 1021, timesPerSlice: 1024 };

export interface Readings {
  readonly times: Float64Array;
  readonly values: Float64Array;
}

/** Some readings of one channel in the file, in order of time. */
interface Segment {
  readonly timesAt: number;
  readonly valuesAt: number;
  readonly length: number;
  /** Every `readingsPerTime`th of its times, from the first. */
  readonly someTimes: Float64Array;
  readonly last: number;
}

/** Keeps readings on disk, and gives each channel's back in order of time. Those of one time keep their order. */
export class Spool {
  private readonly batch = new ChannelBatch((block) => this.write(block));
  private readonly segments = new Map<number, Segment[]>();
  private keys = 0;

  constructor(private readonly file: WorkFile) {}

  /** A number for a further channel. */
  newKey(): number {
    return this.keys++;
  }

  add(channel: number, time: number, value: number): void {
    this.batch.add(channel, time, value, 0);
  }

  *sorted(channel: number): Generator<Readings> {
    this.batch.flush();
    const segments = this.segments.get(channel) ?? [];
    const ends = Float64Array.from(segments.flatMap(({ someTimes }) => [...someTimes]))
      .sort()
      .filter((_, index) => (index + 1) % SLICES.timesPerSlice === 0);
    let from = Number.NEGATIVE_INFINITY;
    for (const until of [...ends, Number.POSITIVE_INFINITY]) {
      const parts = segments.flatMap((segment) => this.read(segment, from, until) ?? []);
      yield inOrder({
        times: joined(parts.map(({ times }) => times)),
        values: joined(parts.map(({ values }) => values)),
      });
      from = until;
    }
  }

  private write({ runs, columns }: Block): void {
    for (const { channel, from, length } of runs) {
      const part = (index: number): Float64Array => at(columns, index).subarray(from, from + length);
      const { times, values } = inOrder({ times: part(0), values: part(1) });
      remember(this.segments, channel, () => []).push({
        timesAt: this.file.append(times),
        valuesAt: this.file.append(values),
        length,
        someTimes: times.filter((_, index) => index % SLICES.readingsPerTime === 0),
        last: times[length - 1] as number,
      });
    }
  }

  /** The segment's readings from one time until before another. */
  private read(
    { timesAt, valuesAt, length, someTimes, last }: Segment,
    from: number,
    until: number,
  ): Readings | undefined {
    if (last < from || (someTimes[0] as number) >= until) return undefined;
    const roughStart = Math.max(0, countBelow(someTimes, from) - 1) * SLICES.readingsPerTime;
    const roughEnd = Math.min(length, countBelow(someTimes, until) * SLICES.readingsPerTime);
    const times = this.file.fill(new Float64Array(roughEnd - roughStart), timesAt + 8 * roughStart);
    const [start, end] = [countBelow(times, from), countBelow(times, until)];
    const values = this.file.fill(new Float64Array(end - start), valuesAt + 8 * (roughStart + start));
    return { times: times.subarray(start, end), values };
  }
}

function countBelow(sorted: Float64Array, limit: number): number {
  const index = sorted.findIndex((each) => each >= limit);
  return index < 0 ? sorted.length : index;
}

function joined(parts: readonly Float64Array[]): Float64Array {
  const whole = new Float64Array(parts.reduce((sum, { length }) => sum + length, 0));
  let end = 0;
  for (const part of parts) {
    whole.set(part, end);
    end += part.length;
  }
  return whole;
}

function inOrder({ times, values }: Readings): Readings {
  let ordered = 1;
  while (ordered < times.length && (times[ordered - 1] as number) <= (times[ordered] as number)) ordered++;
  if (ordered >= times.length) return { times, values };
  const order = indexes(times.length).sort((a, b) => (times[a] as number) - (times[b] as number));
  const arranged = (numbers: Float64Array): Float64Array =>
    numbers.map((_, index) => numbers[order[index] as number] as number);
  return { times: arranged(times), values: arranged(values) };
}
