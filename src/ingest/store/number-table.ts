import { DOUBLE, type DuckDBAppender, type DuckDBConnection, DuckDBDataChunk, INTEGER } from "@duckdb/node-api";

const CHUNK_ROWS = 2048;
/** Rows are grouped by channel in batches of this size, so that a report can skip the row groups of other channels. */
const BUFFERED_ROWS = 2 ** 20;
const FIRST_BUFFERED_ROWS = 2 ** 15;
const WIDTH = 4;

/** A scratch table of a channel id and three numbers. Rows are appended channel by channel, a batch at a time. */
export class NumberTable {
  /** It starts small, since 32 MB for each of many small logs would keep the garbage collector busy. */
  private rows = new Float64Array(WIDTH * FIRST_BUFFERED_ROWS);
  private count = 0;

  private constructor(
    private appender: DuckDBAppender,
    private readonly createEmpty: () => Promise<DuckDBAppender>,
  ) {}

  static async create(
    database: DuckDBConnection,
    name: string,
    columns: readonly [string, string, string],
  ): Promise<NumberTable> {
    const createEmpty = async (): Promise<DuckDBAppender> => {
      await database.run(`CREATE OR REPLACE TABLE ${name} (channel_id INTEGER, ${columns.join(" DOUBLE, ")} DOUBLE)`);
      return database.createAppender(name);
    };
    return new NumberTable(await createEmpty(), createEmpty);
  }

  add(channel: number, first: number, second: number, third: number): void {
    const start = WIDTH * this.count++;
    if (start === this.rows.length) this.grow();
    const { rows } = this;
    rows[start] = channel;
    rows[start + 1] = first;
    rows[start + 2] = second;
    rows[start + 3] = third;
    if (this.count === BUFFERED_ROWS) this.flush();
  }

  async clear(): Promise<void> {
    this.count = 0;
    this.appender.closeSync();
    this.appender = await this.createEmpty();
  }

  close(): void {
    this.flush();
    this.appender.closeSync();
  }

  private grow(): void {
    const rows = new Float64Array(WIDTH * BUFFERED_ROWS);
    rows.set(this.rows);
    this.rows = rows;
  }

  private flush(): void {
    const { rows, count } = this;
    // One key holds a row's channel and its index, since typed arrays sort quickly only without a comparison function.
    const keys = new Float64Array(count).map((_, row) => (rows[WIDTH * row] as number) * BUFFERED_ROWS + row).sort();
    // The chunk is reused, since the garbage collector does not see how much memory a chunk holds.
    const chunk = DuckDBDataChunk.create([INTEGER, DOUBLE, DOUBLE, DOUBLE]);
    for (let start = 0; start < count; start += CHUNK_ROWS) {
      const size = Math.min(CHUNK_ROWS, count - start);
      chunk.reset();
      chunk.rowCount = size;
      for (let column = 0; column < WIDTH; column++) {
        const vector = chunk.getColumnVector(column);
        for (let index = 0; index < size; index++) {
          const row = (keys[start + index] as number) & (BUFFERED_ROWS - 1);
          vector.setItem(index, rows[WIDTH * row + column] as number);
        }
        vector.flush();
      }
      this.appender.appendDataChunk(chunk);
    }
    this.count = 0;
  }
}
