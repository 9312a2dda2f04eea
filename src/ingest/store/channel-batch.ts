import { at, indexes } from "../../base/support/collections.js";

/** The most rows in a block. A block of samples is a Parquet row group. */
export const BLOCK_ROWS = 61_440;
/** Rows are grouped by channel in batches of this size, so that a report can skip the row groups of other channels. */
const BATCH_ROWS = 2 ** 21;
/** A batch starts small, since 50 MB for each of many small logs would keep the garbage collector busy. */
const FIRST_ROWS = 2 ** 12;
const MOST_RUNS = 2 ** 18;

/** Consecutive rows of one channel. */
export interface Run {
  readonly channel: number;
  readonly from: number;
  length: number;
}

/** Rows of three numbers, channel by channel. Its arrays are reused for the next block. */
export interface Block {
  readonly runs: readonly Run[];
  readonly columns: readonly Float64Array[];
}

/** Takes the rows of many channels in any order, and passes them on in blocks. Each channel's rows keep their order. */
export class ChannelBatch {
  private first: Float64Array = new Float64Array(FIRST_ROWS);
  private second: Float64Array = new Float64Array(FIRST_ROWS);
  private third: Float64Array = new Float64Array(FIRST_ROWS);
  private count = 0;
  private runs: Run[] = [];
  private latest: Run = { channel: -1, from: 0, length: 0 };

  constructor(private readonly onBlock: (block: Block) => void) {}

  add(channel: number, first: number, second: number, third: number): void {
    if (this.count === this.first.length) this.makeRoom();
    if (channel !== this.latest.channel) this.startRun(channel);
    const row = this.count++;
    this.first[row] = first;
    this.second[row] = second;
    this.third[row] = third;
    this.latest.length++;
  }

  flush(): void {
    const sources = [this.first, this.second, this.third];
    const columns = indexes(3).map(() => new Float64Array(Math.min(BLOCK_ROWS, this.count)));
    let [runs, size]: [Run[], number] = [[], 0];
    const passOn = (): void => {
      this.onBlock({ runs, columns: columns.map((column) => column.subarray(0, size)) });
      [runs, size] = [[], 0];
    };
    for (const { channel, from, length } of this.runs.sort((a, b) => a.channel - b.channel)) {
      for (let row = from; row < from + length; ) {
        const taken = Math.min(from + length - row, BLOCK_ROWS - size);
        for (const [index, source] of sources.entries())
          at(columns, index).set(source.subarray(row, row + taken), size);
        const last = runs.at(-1);
        if (last?.channel === channel) last.length += taken;
        else runs.push({ channel, from: size, length: taken });
        row += taken;
        size += taken;
        if (size === BLOCK_ROWS) passOn();
      }
    }
    if (size > 0) passOn();
    this.clear();
  }

  clear(): void {
    this.count = 0;
    this.runs = [];
    this.latest = { channel: -1, from: 0, length: 0 };
  }

  private startRun(channel: number): void {
    if (this.runs.length === MOST_RUNS) this.flush();
    this.latest = { channel, from: this.count, length: 0 };
    this.runs.push(this.latest);
  }

  private makeRoom(): void {
    if (this.count === BATCH_ROWS) {
      this.flush();
      return;
    }
    const grown = (column: Float64Array): Float64Array => {
      const longer = new Float64Array(8 * column.length);
      longer.set(column);
      return longer;
    };
    [this.first, this.second, this.third] = [grown(this.first), grown(this.second), grown(this.third)];
  }
}
