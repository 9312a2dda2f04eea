import type { DuckDBConnection } from "@duckdb/node-api";
import { type Diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import { plural } from "../../base/support/text.js";
import { listed, type Marks } from "../csv/channels.js";
import { type Log, openLog } from "../csv/log.js";
import { type ReadingSink, RowReader } from "../csv/rows.js";
import { MICROS } from "../delimited/dates.js";
import { DELIMITERS } from "../delimited/file.js";
import type { ReadingOptions } from "../options.js";
import { NumberTable } from "./number-table.js";
import { OutOfOrder, Samples } from "./samples.js";
import { Sorter } from "./sorter.js";

export interface StoredChannel {
  readonly id: number;
  readonly name: string;
  readonly unit: string | null;
  readonly samples: number;
}

export interface ReadLog {
  /** In microseconds since the epoch. */
  readonly start: number;
  readonly stop: number;
  readonly channels: readonly StoredChannel[];
  /** How the file was understood, in sentences. */
  readonly notes: readonly string[];
  readonly warnings: readonly Diagnostic[];
}

/** Reads a log into the table `samples` of `database`. It reads it again where its first guesses prove wrong. */
export async function readLog(
  path: string,
  options: ReadingOptions,
  [database, second]: readonly [DuckDBConnection, DuckDBConnection],
  onRead: (bytes: number) => void,
): Promise<ReadLog> {
  const log = await openLog(path, options);
  const stated = options.decimal && ({ point: ".", comma: "," } as const)[options.decimal];
  const maxGap = Math.round((options.maxGapSeconds ?? Number.POSITIVE_INFINITY) * MICROS.second);

  const attempt = async (marks: Marks, sorts: boolean): Promise<ReadLog> => {
    const table = await NumberTable.create(database, "samples", ["tstart", "tend", "value"]);
    const samples = new Samples(table, maxGap);
    const sorter = sorts ? await Sorter.create(database) : undefined;
    const reader = await readRows(log, marks, sorter ?? samples, onRead).finally(() => sorter?.close());
    const corrected = reader?.channels.correctedMarks(log.file.delimiter, stated);
    if (!reader || corrected) {
      table.close();
      return corrected ? attempt(corrected, false) : attempt(marks, true);
    }
    const order = sorter ? [sorter.verdict(path, log.timeColumns.time.name, options.sort ?? false)] : [];
    await sorter?.replay(second, reader.channels.all, samples);
    samples.finish(reader.stop);
    table.close();
    return summaryOf(log, reader, samples, order);
  };
  return attempt(new Map(), false);
}

/** Undefined if the rows are out of order. */
async function readRows(
  log: Log,
  marks: Marks,
  sink: ReadingSink,
  onRead: (bytes: number) => void,
): Promise<RowReader | undefined> {
  const reader = new RowReader(log, marks, sink);
  try {
    await reader.read(onRead);
    return reader;
  } catch (error) {
    if (error instanceof OutOfOrder) return undefined;
    throw error;
  }
}

function summaryOf(
  { file, header, clock, timeColumns }: Log,
  reader: RowReader,
  samples: Samples,
  order: Diagnostic[],
): ReadLog {
  const { start, stop, channels, rows, headers } = reader;
  const counted = channels.all.map((channel) => ({ channel, count: samples.countOf(channel) }));
  const kept = counted.filter(({ count }) => count > 0);
  if (!(stop > start)) fail("notALog", `${file.path} covers no time: it needs two rows with different times.`);
  if (kept.length === 0) {
    const [why] = channels.warnings();
    fail("notALog", `${file.path} has no channel with a number before its last row.`, undefined, why?.message);
  }
  const empty = counted
    .filter(
      ({ count, channel: { name, numbers } }) =>
        count === 0 && (numbers.numbers > 0 || (numbers.texts === 0 && !/^Column \d+$/.test(name))),
    )
    .map(({ channel }) => channel.name);
  const [delimiter = file.delimiter] = Object.entries(DELIMITERS).find(([, each]) => each === file.delimiter) ?? [];
  const format = [
    `${plural(rows, "row")} in a ${reader.columns.isLong ? "long" : "wide"} layout`,
    file.encoding,
    `${delimiter}-separated`,
    channels.hasDecimalCommas && "decimal commas",
    header.titles.length > 0 && `header in line ${header.names.line}`,
    header.units && `units in line ${header.units.line}`,
    headers > 1 && `${headers} headers`,
  ];
  const notes = [
    format.filter(Boolean).join(", "),
    `Time: \`${timeColumns.time.name}\`, ${clock.description}`,
    ...(samples.gaps > 0 ? [`--max-gap left ${plural(samples.gaps, "gap")} in its channels`] : []),
    ...(empty.length > 0 ? [`Left out, with no reading before the last row: ${listed(empty)}`] : []),
  ];
  return {
    start,
    stop,
    notes,
    channels: kept.map(({ channel: { id, name, unit }, count }) => ({ id, name, unit, samples: count })),
    warnings: [
      ...clock.warnings,
      ...order,
      ...reader.warnings(),
      ...channels.warnings(),
      ...samples.warnings(file.path),
    ],
  };
}
