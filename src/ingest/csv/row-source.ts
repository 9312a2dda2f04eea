import { statSync } from "node:fs";
import { present } from "../../base/support/collections.js";
import type { Encoding } from "../../base/support/read-text.js";
import { DELIMITERS, DelimitedFile } from "../delimited/file.js";
import { plainCells } from "../delimited/plain-lines.js";
import { filledCount, isBlank, isFilled, type Row } from "../delimited/records.js";

export interface RowHooks {
  readonly onProgress?: (fraction: number) => void;
  /** Is told of a last line that the file ends within. That line is not among the rows. */
  onCut(line: number): void;
}

/** Rows of cells that hold a log, with whatever stands above its readings. The rules of CSV logs read any such rows. */
export interface RowSource {
  readonly path: string;
  /** Where commas separate the cells, `1.500` is taken for 1.5. */
  readonly delimiter: string;
  /** Says how the file is laid out, such as "comma-separated". */
  readonly description: string;
  readonly encoding: Encoding;
  /** The first rows. */
  readonly sample: readonly Row[];
  /** The rows from one of the sample on, a few hundred at a time. */
  rowsFrom(line: number, hooks: RowHooks): AsyncIterable<readonly Row[]>;
  /** Throws if the sample ends early because its lines are long. */
  refuseLongStart(part: string): void;
}

/** The same rows, changed. `changer` is called once for each pass, and its result for each row in order. */
export function changed(source: RowSource, changer: () => (row: Row) => Row): RowSource {
  return {
    ...source,
    sample: source.sample.map(changer()),
    async *rowsFrom(line, hooks) {
      const change = changer();
      for (const row of source.sample) if (row.line < line) change(row);
      for await (const rows of source.rowsFrom(line, hooks)) yield rows.map(change);
    },
  };
}

function sourceOf(file: DelimitedFile): RowSource {
  const { path, delimiter, encoding, sample, refuseLongStart } = file;
  const [name = delimiter] = Object.entries({ ...DELIMITERS, space: " " }).find(([, each]) => each === delimiter) ?? [];
  const rowsFrom: RowSource["rowsFrom"] = (line, { onProgress, onCut }) => {
    const { size } = statSync(path);
    const onRead = (bytes: number): void => onProgress?.(Math.min(1, bytes / size));
    return file.records(present(sample.find((record) => record.line === line)), { onRead, onCut });
  };
  return {
    path,
    delimiter,
    description: `${encoding.name}, ${name}-separated`,
    encoding,
    sample,
    rowsFrom,
    refuseLongStart,
  };
}

/** The ways in which a text file may be split into cells, the likeliest first. */
export async function* sourcesOf(path: string, encoding: string | undefined): AsyncGenerator<RowSource> {
  const file = await DelimitedFile.open(path, { encoding, mayBeGzipped: true });
  const source = sourceOf(file);
  yield source;
  const last = source.sample.filter((row) => !isBlank(row)).slice(-4);
  const unsplit = last.filter((row) => filledCount(row) === 1).map(({ cells }) => cells.find(isFilled) ?? "");
  const inner = Object.values(DELIMITERS).find((each) => unsplit.filter((text) => text.includes(each)).length > 1);
  if (inner) yield unwrapped(source, inner);
  if (last.some(({ cells }) => /\d +[-+.]?\d/.test(cells.join())))
    yield betweenSpaces(sourceOf(await DelimitedFile.open(path, { encoding, mayBeGzipped: true, delimiter: " " })));
}

/** A spreadsheet that expects another separator puts each row in one cell, and saves that in quotes. */
function unwrapped(source: RowSource, delimiter: string): RowSource {
  const split = (row: Row): Row => ({
    line: row.line,
    cells: (filledCount(row) === 1 && plainCells(row.cells.find(isFilled) ?? "", delimiter)) || row.cells,
  });
  return { ...changed(source, () => split), delimiter, description: `${source.encoding.name}, each row in one cell` };
}

/** Any number of spaces is one separator. A unit in brackets belongs to the name before it, and PM to the time. */
function betweenSpaces(source: RowSource): RowSource {
  const split = ({ line, cells: words }: Row): Row => {
    const cells: string[] = [];
    for (const word of words) {
      const before = cells.at(-1);
      const isUnit = before !== undefined && /^[[(]/.test(word) && !/[\])]$/.test(before);
      if (isUnit || (before !== undefined && /^[AP]M$/.test(word) && before.includes(":")))
        cells[cells.length - 1] = `${before} ${word}`;
      else if (word !== "") cells.push(word);
    }
    // A comment mark before the names is no column.
    if (cells.length > 1 && /^[#%]$/.test(cells[0] ?? "")) cells.splice(0, 2, `${cells[0]} ${cells[1]}`);
    return { line, cells };
  };
  return changed(source, () => split);
}
