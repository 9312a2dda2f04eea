import type { LogChannel, ReadingSink } from "../log-format.js";

const BUFFERED_READINGS = 2 ** 15;

/** The readings of one channel that have not been passed on. */
class Pending {
  count = 0;
  times: Float64Array = new Float64Array(8);
  values: Float64Array = new Float64Array(8);
  lines: Float64Array = new Float64Array(8);

  constructor(readonly channel: LogChannel) {}

  add(time: number, value: number, line: number): void {
    if (this.count === this.times.length)
      [this.times, this.values, this.lines] = [doubled(this.times), doubled(this.values), doubled(this.lines)];
    this.times[this.count] = time;
    this.values[this.count] = value;
    this.lines[this.count++] = line;
  }
}

function doubled(numbers: Float64Array): Float64Array {
  const longer = new Float64Array(2 * numbers.length);
  longer.set(numbers);
  return longer;
}

/** Collects the readings of consecutive rows, and passes them on as one chunk for each channel. */
export class ChunkBuffer {
  /** By channel id. Only channels with a reading since the last flush have an entry. */
  private pending: (Pending | undefined)[] = [];
  private count = 0;

  constructor(
    private readonly path: string,
    private readonly sink: ReadingSink,
  ) {}

  add(channel: LogChannel, time: number, value: number, line: number): void {
    const pending = this.pending[channel.id] ?? new Pending(channel);
    this.pending[channel.id] = pending;
    pending.add(time, value, line);
    if (++this.count === BUFFERED_READINGS) this.flush();
  }

  flush(): void {
    for (const { channel, count, times, values, lines } of this.pending.filter((each) => each !== undefined)) {
      const locationOf = (index: number): string => `${this.path}:${lines[index]}`;
      this.sink.add({ channel, times: times.subarray(0, count), values: values.subarray(0, count), locationOf });
    }
    this.pending = [];
    this.count = 0;
  }
}
