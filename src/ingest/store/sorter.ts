import type { DuckDBConnection } from "@duckdb/node-api";
import { type Diagnostic, diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import { present, remember } from "../../base/support/collections.js";
import type { LogChannel, ReadingChunk, ReadingSink } from "../log-format.js";
import { formatMoment, MICROS } from "../microseconds.js";
import { NumberTable } from "./number-table.js";

/** A clock that is being corrected steps back by less. A longer step is a new recording, or the end of summer time. */
const LONGEST_CORRECTION = 10 * MICROS.second;

/** To bound its memory, the sort takes one slice of time after another. A slice has about a million readings. */
const SLICES = { readingsPerTime: 4099, timesPerSlice: 256 };

/** How one channel's times have moved so far. */
interface ChannelClock {
  readonly channel: LogChannel;
  readonly first: number;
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

/** Collects readings that are not in order of time, and has DuckDB sort them. */
export class Sorter implements ReadingSink {
  private readonly clocks = new Map<number, ChannelClock>();
  private worstStep: StepBack | undefined;
  private count = 0;
  /** The times of evenly spaced readings, from which the slices are chosen. */
  private someTimes: number[] = [];

  private constructor(
    private readonly table: NumberTable,
    private readonly path: string,
  ) {}

  static async create(database: DuckDBConnection, path: string): Promise<Sorter> {
    // The readings and the samples of a 1 GB log did not both fit within the usual limit, though DuckDB spills.
    await database.run("SET memory_limit = '512MB'");
    return new Sorter(await NumberTable.create(database, "readings", ["moment", "reading", "arrival"]), path);
  }

  add(chunk: ReadingChunk): void {
    const { channel, times, values } = chunk;
    const [first] = times;
    if (first === undefined) return;
    const newClock = (): ChannelClock => ({ channel, first, previous: first, latest: first, stepsForward: 0 });
    const clock = remember(this.clocks, channel.id, newClock);
    for (let index = 0; index < times.length; index++) {
      const time = times[index] as number;
      if (time < clock.latest) this.noteStepBack(clock, time, chunk, index);
      if (time > clock.previous) clock.stepsForward++;
      clock.previous = time;
      clock.latest = Math.max(clock.latest, time);
      this.table.add(channel.id, time, values[index] as number, this.count);
      if (this.count++ % SLICES.readingsPerTime === 0) this.someTimes.push(time);
    }
  }

  private noteStepBack(clock: ChannelClock, time: number, chunk: ReadingChunk, index: number): void {
    const length = clock.latest - time;
    const { length: longest = 0, to = time, isRestart: hadRestart = false } = this.worstStep ?? {};
    const isRestart = hadRestart || (time <= clock.first && clock.stepsForward > 1);
    if (length > longest || (length === longest && time < to) || isRestart !== hadRestart)
      this.worstStep = { length, to: time, location: chunk.locationOf(index), isRestart };
  }

  clear(): Promise<void> {
    this.clocks.clear();
    this.worstStep = undefined;
    this.count = 0;
    this.someTimes = [];
    return this.table.clear();
  }

  close(): void {
    this.table.close();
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

  /** Gives the readings to `sink` in order. `sink` must write through another connection, or it would end the stream. */
  async replay(connection: DuckDBConnection, sink: ReadingSink): Promise<void> {
    let left = this.count;
    const ends = this.someTimes.sort((a, b) => a - b).filter((_, index) => (index + 1) % SLICES.timesPerSlice === 0);
    let from = Number.MIN_SAFE_INTEGER;
    for (const until of [...ends, Number.MAX_SAFE_INTEGER]) {
      const slice = `SELECT channel_id, moment, reading FROM readings
        WHERE moment >= ${from}e0 AND moment < ${until}e0 ORDER BY channel_id, moment, arrival`;
      for await (const rows of await connection.stream(slice)) {
        for (const chunk of this.chunksOf(rows.getColumns() as number[][])) sink.add(chunk);
        left -= rows.rowCount;
      }
      from = until;
    }
    // A stream whose query fails may end early, without an error.
    if (left > 0) fail("unwritableOutput", "The readings could not be sorted. Is the disk full?");
  }

  /** Splits rows that are sorted by channel into a chunk for each channel. */
  private *chunksOf([ids = [], allTimes = [], allValues = []]: number[][]): Generator<ReadingChunk> {
    for (let start = 0, end = 0; start < ids.length; start = end) {
      const id = ids[start] as number;
      while (ids[end] === id) end++;
      const times = new Float64Array(allTimes.slice(start, end));
      const values = new Float64Array(allValues.slice(start, end));
      const locationOf = (index: number): string => `${this.path}, at ${formatMoment(times[index] as number)}`;
      yield { channel: present(this.clocks.get(id)).channel, times, values, locationOf };
    }
  }
}
