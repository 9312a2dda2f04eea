import type { DuckDBConnection } from "@duckdb/node-api";
import { type Diagnostic, diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import type { Channel } from "../csv/channels.js";
import type { ReadingSink } from "../csv/rows.js";
import { MICROS } from "../delimited/dates.js";
import { NumberTable } from "./number-table.js";

/** A clock that is being corrected steps back by less. A longer step is a new recording, or summer time's end. */
const LONGEST_CORRECTION = 10 * MICROS.second;

/** Readings are sorted in slices of time with about a million each, to bound the memory of the sort. */
const SLICES = { rowsPerMark: 4099, marksPerSlice: 256 };

/** Collects readings that are not in order of time, and gives them back in order. */
export class Sorter implements ReadingSink {
  private readonly seen: { first: number; previous: number; latest: number; advances: number }[] = [];
  private readonly worst = { back: 0, line: 0, isRestart: false };
  private count = 0;
  /** The times of some of the readings. */
  private readonly marks: number[] = [];

  private constructor(private readonly table: NumberTable) {}

  static async create(database: DuckDBConnection): Promise<Sorter> {
    // The readings and the samples of a 1 GB log did not both fit within the usual limit, though DuckDB spills.
    await database.run("SET memory_limit = '512MB'");
    return new Sorter(await NumberTable.create(database, "readings", ["moment", "reading", "line"]));
  }

  add({ id }: Channel, time: number, value: number, line: number): void {
    this.seen[id] ??= { first: time, previous: time, latest: time, advances: 0 };
    const seen = this.seen[id];
    const back = seen.latest - time;
    if (back > this.worst.back) Object.assign(this.worst, { back, line });
    if (back > 0 && time <= seen.first && seen.advances > 1 && !this.worst.isRestart)
      Object.assign(this.worst, { back, line, isRestart: true });
    if (time > seen.previous) seen.advances++;
    seen.previous = time;
    seen.latest = Math.max(seen.latest, time);
    this.table.add(id, time, value, line);
    if (this.count++ % SLICES.rowsPerMark === 0) this.marks.push(time);
  }

  close(): void {
    this.table.close();
  }

  /** Refuses an order that sorting would turn into a blend of two recordings, unless that `isWanted`. */
  verdict(path: string, timeName: string, isWanted: boolean): Diagnostic {
    if (this.seen.every(({ advances }) => advances === 0))
      return diagnostic("reorderedReadings", `${path} has its newest rows first. They are put in order of time.`);
    const { back, line, isRestart } = this.worst;
    const step = `${path}:${line}: the clock steps back by ${back / MICROS.second} s${isRestart ? ", to its start" : ""}.`;
    if (!isWanted && (isRestart || back > LONGEST_CORRECTION)) {
      const fix =
        "If the logger restarted or its clock was set, split the file here. If the rows are only out of order, use --sort. " +
        `If \`${timeName}\` is not the time, name another column with --time.`;
      fail("clockStepsBack", step, undefined, fix);
    }
    return diagnostic("reorderedReadings", `${step} The rows are put in order of time.`);
  }

  /** `reader` is another connection than the one that `sink` writes to, which would end its stream. */
  async replay(reader: DuckDBConnection, channels: readonly Channel[], sink: ReadingSink): Promise<void> {
    let left = this.count;
    const cuts = this.marks.sort((a, b) => a - b).filter((_, index) => (index + 1) % SLICES.marksPerSlice === 0);
    let from = Number.MIN_SAFE_INTEGER;
    for (const until of [...cuts, Number.MAX_SAFE_INTEGER]) {
      const slice = `FROM readings WHERE moment >= ${from}e0 AND moment < ${until}e0 ORDER BY channel_id, moment, line`;
      for await (const chunk of await reader.stream(slice)) {
        const [ids = [], times = [], values = [], lines = []] = chunk.getColumns() as number[][];
        for (const [row, id] of ids.entries())
          sink.add(channels[id - 1] as Channel, times[row] as number, values[row] as number, lines[row] as number);
        left -= ids.length;
      }
      from = until;
    }
    // A stream whose query fails may end early, without an error.
    if (left > 0) fail("unwritableOutput", "The readings could not be sorted. Is the disk full?");
  }
}
