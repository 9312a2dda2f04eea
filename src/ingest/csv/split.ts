import { setImmediate } from "node:timers/promises";
import { fail } from "../../base/diagnostics/diagnostic.js";
import { at, remember } from "../../base/support/collections.js";
import { didYouMean } from "../../base/support/text.js";
import { filledWidth, isBlank, type Row } from "../delimited/records.js";
import { listed } from "../listed.js";
import type { WorkFile } from "../work-file.js";
import { hasName, isNumberOrTime } from "./header.js";
import type { LogTable } from "./log-table.js";
import type { RowSource } from "./row-source.js";
import { timeColumnsOf } from "./time-column.js";

const MOST_PARTS = 10_000;
/** This many cells wait in memory before they are written. */
const BUFFERED_CELLS = 2 ** 20;
const ROWS_AT_ONCE = 1500;

/** The rows that have the same values in the columns of `--split-by`. They wait in a file until all have been read. */
class Part {
  private waiting: Row[] = [];
  private readonly pieces: { position: number; length: number }[] = [];
  cutLine: number | undefined;

  constructor(
    readonly values: readonly string[],
    private readonly file: WorkFile,
  ) {}

  add(row: Row): void {
    if (this.waiting.push({ line: row.line, cells: row.cells }) === ROWS_AT_ONCE) this.write();
  }

  write(): void {
    if (this.waiting.length === 0) return;
    const bytes = Buffer.from(JSON.stringify(this.waiting));
    this.pieces.push({ position: this.file.append(bytes), length: bytes.length });
    this.waiting = [];
  }

  *rows(): Generator<Row[]> {
    for (const { position, length } of this.pieces)
      yield JSON.parse(this.file.fill(Buffer.alloc(length), position).toString());
  }
}

export interface TablePart {
  readonly tags: [string, string][];
  table(): LogTable;
}

/** A table for each combination of values in these columns, in the order of their first rows. */
export async function splitTable(
  whole: LogTable,
  names: readonly string[],
  file: WorkFile,
  onProgress: (fraction: number) => void,
): Promise<TablePart[]> {
  const { source, header } = whole;
  const all = header.labels.map(({ name }) => name);
  const columns = names.map((name) => {
    const index = all.findIndex((each) => hasName(each, name));
    const fix = didYouMean(name, all) ?? `The columns are ${listed(all, 12)}.`;
    return index >= 0
      ? index
      : fail("notALog", `${source.path} has no column \`${name}\` to split by.`, undefined, fix);
  });
  const parts = await partsOf(whole, columns, file, onProgress);
  return parts.map((part) => ({
    tags: columns.map((column, index) => [at(all, column), at(part.values, index)]),
    table: () => tableOfPart(whole, part, columns),
  }));
}

async function partsOf(
  { source, header }: LogTable,
  columns: readonly number[],
  file: WorkFile,
  onProgress: (fraction: number) => void,
): Promise<Part[]> {
  const parts = new Map<string, Part>();
  const headers = new Set([header.names, header.units, ...header.others].map((row) => row?.cells.join()));
  const width = Math.min(filledWidth(header.names), at(header.rows, 0).cells.length);
  const refuse = (line: number, problem: string, fix: string): never =>
    fail("malformedRow", `${source.path}:${line}: ${problem}.`, undefined, fix);
  let latest: Part | undefined;
  const partOf = ({ line, cells }: Row): Part => {
    const values = columns.map((index) => cells[index]?.trim() ?? "");
    if (latest?.values.every((value, index) => value === values[index])) return latest;
    if (values.includes("")) refuse(line, "this row has no value to split by", "Fill the column in every row.");
    const part = remember(parts, JSON.stringify(values), () => new Part(values, file));
    if (parts.size > MOST_PARTS)
      refuse(
        line,
        `--split-by gives more than ${MOST_PARTS} recordings, the most for one file`,
        "Split by a column that names recordings, such as a trip's number.",
      );
    return part;
  };
  const onCut = (line: number): void => {
    if (latest) latest.cutLine = line;
  };
  let cellsWaiting = 0;
  for await (const rows of source.rowsFrom(at(header.rows, 0).line, { onProgress, onCut })) {
    for (const row of rows) {
      const hasNumbers = row.cells.some(isNumberOrTime);
      if (!hasNumbers && (isBlank(row) || headers.has(row.cells.join()))) continue;
      if (!hasNumbers && row.cells.some((cell) => hasName(cell, at(header.labels, at(columns, 0)).name)))
        refuse(row.line, "the columns change here, which --split-by cannot follow", "Split the file at this line.");
      // A comment, or a row that is cut short, goes to the part before it, whose reader knows what to do with it.
      if (!latest || (hasNumbers && row.cells.length >= width)) latest = partOf(row);
      latest.add(row);
      cellsWaiting += row.cells.length;
    }
    if (cellsWaiting < BUFFERED_CELLS) continue;
    for (const part of parts.values()) part.write();
    cellsWaiting = 0;
  }
  for (const part of parts.values()) part.write();
  return [...parts.values()];
}

function tableOfPart(whole: LogTable, part: Part, columns: readonly number[]): LogTable {
  const sample: Row[] = [];
  for (const rows of part.rows()) if (sample.push(...rows) >= ROWS_AT_ONCE) break;
  const source: RowSource = {
    ...whole.source,
    sample,
    async *rowsFrom(_, { onProgress, onCut }) {
      for (const rows of part.rows()) {
        yield rows;
        // Lets an interruption be noticed.
        await setImmediate();
        onProgress?.(1);
      }
      if (part.cutLine !== undefined) onCut(part.cutLine);
    },
  };
  const header = { ...whole.header, rows: sample };
  const { time } = whole.timeColumns;
  const timeColumns = timeColumnsOf(source.path, header, time.name);
  return { ...whole, source, header, timeColumns, part: { columns, firstTime: at(time.cells, 0) } };
}
