import { fail } from "../../base/diagnostics/diagnostic.js";
import type { Header } from "../csv/header.js";
import type { LogTable } from "../csv/log-table.js";
import type { RowSource } from "../csv/row-source.js";
import { timeColumnsOf } from "../csv/time-column.js";
import { labelOf, unitIn } from "../csv/units.js";
import { formOf } from "../delimited/numbers.js";
import { isBlank, type Row } from "../delimited/records.js";
import { listed } from "../listed.js";
import type { ReadingOptions } from "../options.js";
import { ParquetFile } from "./file.js";

const SAMPLE_ROWS = 1500;

/**
 * Gives a number such as 1.125 a further zero, so that no decimal comma in a column of text can have it read as 1125. The
 * columns of `--split-by` stay as they are, since their cells become tags.
 */
async function* rowsOf(file: ParquetFile, { splitBy = [] }: ReadingOptions): AsyncGenerator<Row[]> {
  const isPadded = file.columns.map(({ name, isNumber }) => isNumber && !splitBy.includes(name));
  const padded = (cell: string, index: number): string =>
    isPadded[index] && cell.at(-4) === "." && formOf(cell) === "doubtful." ? `${cell}0` : cell;
  for await (const chunk of file.rows()) yield chunk.map(({ line, cells }) => ({ line, cells: cells.map(padded) }));
}

/** Presents a Parquet file as the rules of CSV logs need it. Its header is known, and so is not looked for. */
export async function openParquetTable(path: string, options: ReadingOptions): Promise<LogTable> {
  const file = await ParquetFile.open(path);
  const others = listed(file.otherColumns.map(({ name }) => `\`${name}\``));
  if (file.columns.length === 0) fail("notALog", `${path} has only lists, structures or byte arrays: ${others}.`);
  const rows: Row[] = [];
  for await (const chunk of rowsOf(file, options))
    if (rows.push(...chunk.filter((row) => !isBlank(row))) >= SAMPLE_ROWS) break;
  if (rows.length === 0) fail("notALog", `${path} has no rows of readings.`);

  const names: Row = { line: 0, cells: file.columns.map(({ name }) => name) };
  const labels = file.columns.map(({ name, unit }) => labelOf(name, unitIn(unit)));
  const header: Header = { titles: [], names, units: undefined, others: [], labels, rows };
  const source: RowSource = {
    path,
    delimiter: ",",
    description: others ? `Parquet, without the lists, structures and byte arrays ${others}` : "Parquet",
    encoding: { name: "UTF-8", isAssumed: false },
    sample: [names, ...rows],
    async *rowsFrom(first, { onProgress }) {
      for await (const chunk of rowsOf(file, options)) {
        yield chunk.filter(({ line }) => line >= first);
        onProgress?.((chunk.at(-1)?.line ?? 0) / file.rowCount);
      }
    },
    refuseLongStart() {},
  };
  return { source, header, timeColumns: timeColumnsOf(path, header, options.time), options };
}
