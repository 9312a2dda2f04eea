import type { LogChannel, ReadingSink } from "../log-format.js";

const BUFFERED_READINGS = 2 ** 17;

/** The readings of one channel that have not been passed on. */
class Pending {
  count = 0;
  times: Float64Array = new Float64Array(8);
  values: Float64Array = new Float64Array(8);
  lines: Float64Array = new Float64Array(8);

  constructor(readonly channel: LogChannel) {}

  add(time: number, value: number, line: number): void {
    if (this.count === this.times.length) this.grow();
    this.times[this.count] = time;
    this.values[this.count] = value;
    this.lines[this.count++] = line;
  }

  private grow(): void {
    [this.times, this.values, this.lines] = [doubled(this.times), doubled(this.values), doubled(this.lines)];
  }
}

function doubled(numbers: Float64Array): Float64Array {
  const longer = new Float64Array(2 * numbers.length);
  longer.set(numbers);
  return longer;
}

/** Collects the readings of consecutive rows, and passes them on as one chunk for each channel. */
export class ChunkBuffer {
  /** By channel id. A channel that has fallen silent loses its entry, and so its memory. */
  private readonly pending: (Pending | undefined)[] = [];
  private count = 0;

  constructor(
    private readonly path: string,
    private readonly sink: ReadingSink,
  ) {}

  add(channel: LogChannel, time: number, value: number, line: number): void {
    this.pending[channel.id] ??= new Pending(channel);
    (this.pending[channel.id] as Pending).add(time, value, line);
    if (++this.count === BUFFERED_READINGS) this.flush();
  }

  flush(): void {
    for (const pending of this.pending.filter((each) => each !== undefined)) {
      const { channel, count, times, values, lines } = pending;
      const locationOf = (index: number): string => `${this.path}:${lines[index]}`;
      this.sink.add({ channel, times: times.subarray(0, count), values: values.subarray(0, count), locationOf });
      pending.count = 0;
      if (count < times.length / 4) this.pending[channel.id] = undefined;
    }
    this.count = 0;
  }
}
