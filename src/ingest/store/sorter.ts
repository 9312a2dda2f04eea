import { setImmediate } from "node:timers/promises";
import { type Diagnostic, diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import { remember } from "../../base/support/collections.js";
import type { LogChannel, ReadingChunk, ReadingSink } from "../log-format.js";
import { formatMoment, MICROS } from "../microseconds.js";
import { refuseTime } from "./samples.js";
import type { Spool } from "./spool.js";

/** A clock that is being corrected steps back by less. A longer step is a new recording, or the end of summer time. */
const LONGEST_CORRECTION = 10 * MICROS.second;

/** How one channel's times have moved so far. */
interface ChannelClock {
  readonly channel: LogChannel;
  /** What the spool calls the channel. */
  readonly key: number;
  readonly first: number;
  earliest: number;
  previous: number;
  latest: number;
  stepsForward: number;
}

interface StepBack {
  readonly length: number;
  readonly to: number;
  readonly location: string;
  /** The clock went back to where it had started. */
  readonly isRestart: boolean;
}

/** Collects readings that are not in order of time, and gives them back sorted. */
export class Sorter implements ReadingSink {
  private readonly clocks = new Map<number, ChannelClock>();
  private worstStep: StepBack | undefined;

  /** Several sorters may share one spool. */
  constructor(
    private readonly spool: Spool,
    private readonly path: string,
  ) {}

  add(chunk: ReadingChunk): void {
    const { channel, times, values } = chunk;
    const [first] = times;
    if (first === undefined) return;
    const newClock = (): ChannelClock => ({
      channel,
      key: this.spool.newKey(),
      first,
      earliest: first,
      previous: first,
      latest: first,
      stepsForward: 0,
    });
    const clock = remember(this.clocks, channel.id, newClock);
    for (let index = 0; index < times.length; index++) {
      const time = times[index] as number;
      if (!Number.isSafeInteger(time)) refuseTime(chunk.locationOf(index));
      if (time < clock.latest) this.noteStepBack(clock, time, chunk, index);
      if (time > clock.previous) clock.stepsForward++;
      clock.previous = time;
      clock.latest = Math.max(clock.latest, time);
      clock.earliest = Math.min(clock.earliest, time);
      this.spool.add(clock.key, time, values[index] as number);
    }
  }

  private noteStepBack(clock: ChannelClock, time: number, chunk: ReadingChunk, index: number): void {
    const length = clock.latest - time;
    const { length: longest = 0, to = time, isRestart: hadRestart = false } = this.worstStep ?? {};
    const isRestart = hadRestart || (time <= clock.first && clock.stepsForward > 1);
    if (length > longest || (length === longest && time < to) || isRestart !== hadRestart)
      this.worstStep = { length, to: time, location: chunk.locationOf(index), isRestart };
  }

  async clear(): Promise<void> {
    this.clocks.clear();
    this.worstStep = undefined;
  }

  /** The times of the channel's first and last reading, if it has any. */
  spanOf(channelId: number): { earliest: number; latest: number } | undefined {
    return this.clocks.get(channelId);
  }

  /** Warns that the readings are sorted. Throws if that would blend two recordings, unless the user asked for it. */
  checkOrder(isSortWanted: boolean, advice = ""): Diagnostic[] {
    if (!this.worstStep) return [];
    if ([...this.clocks.values()].every(({ stepsForward }) => stepsForward === 0))
      return [
        diagnostic("reorderedReadings", `${this.path} has its newest rows first. They are put in order of time.`),
      ];
    const { length, location, isRestart } = this.worstStep;
    const step = `${location}: the clock steps back by ${length / MICROS.second} s${isRestart ? ", to its start" : ""}.`;
    if (!isSortWanted && (isRestart || length > LONGEST_CORRECTION)) {
      const fix =
        "If the logger restarted or its clock was set, split the file here. If the rows are only out of order, use --sort.";
      fail("clockStepsBack", step, undefined, `${fix} ${advice}`.trim());
    }
    return [diagnostic("reorderedReadings", `${step} The rows are put in order of time.`)];
  }

  /** Gives one channel's readings in order. `onPause` is called now and then, and throws when the user interrupts. */
  async replay(channelId: number, take: (chunk: ReadingChunk) => void, onPause: () => void): Promise<void> {
    const clock = this.clocks.get(channelId);
    if (!clock) return;
    for (const { times, values } of this.spool.sorted(clock.key)) {
      const locationOf = (index: number): string => `${this.path}, at ${formatMoment(times[index] as number)}`;
      take({ channel: clock.channel, times, values, locationOf });
      await setImmediate();
      onPause();
    }
  }
}
