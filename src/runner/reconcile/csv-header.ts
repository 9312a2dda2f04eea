import { isMissing, isNumber } from "../../delimited/numbers.js";
import { isBlank, isFilled, reachOf, type TextRecord } from "../../delimited/records.js";
import { NO_DELIMITER, openTable, type Stated, type Table } from "../../delimited/table-header.js";
import { sameName } from "../../ir/reconciliation.js";
import { timeIn } from "./csv-cells.js";

/** What a reconciliation knows of a file's columns before it opens the file. */
export interface Expected {
  /** The columns that it names, and those of the other side unless that is a CSV file too. */
  readonly names: readonly { readonly name: string }[];
  readonly isAgainstCsv: boolean;
}

export const isValue = (cell: string): boolean => isNumber(cell) || timeIn(cell.trim()) !== undefined;

/** Whether a word stands above a column of numbers or times, which shows that its line is no row. */
export function hasWordAboveValues({ file, header }: Table): boolean {
  const rows = file.sample.filter(({ line }) => line > header.line);
  return header.cells.some((name, index) => {
    if (!/^\P{Nd}*\p{L}/u.test(name) || isMissing(name.trim()) || /^\s*[-+]?(nan|inf|infinity)\s*$/i.test(name))
      return false;
    const cells = rows.map((row) => row.cells[index]?.trim() ?? "").filter((cell) => !isMissing(cell));
    return cells.length > 0 && cells.every(isValue);
  });
}

/** Opens a CSV side. A file of one column stays one column, though its cells hold what could be a delimiter. */
export async function openSide(path: string, stated: Stated, expected: Expected): Promise<Table> {
  const table = await openTable(path, stated);
  const first = table.file.sample.find((record) => !isBlank(record));
  if (!first || stated.delimiter !== undefined || stated.headerLine !== undefined) return table;
  if (!isOneColumn(table, first, expected)) return table;
  return openTable(path, { delimiter: NO_DELIMITER, headerLine: first.line });
}

function isOneColumn(table: Table, first: TextRecord, { names, isAgainstCsv }: Expected): boolean {
  const { file, header } = table;
  const isExpected = (cell: string): boolean => isFilled(cell) && names.some(sameName({ name: cell.trim() }));
  const firstLine = first.cells.join(file.delimiter);
  if (header.line === first.line) {
    if (first.cells.length > 1) return isExpected(firstLine);
    // Some programs end each row with a delimiter.
    const rows = file.sample.filter((record) => record.line > first.line && !isBlank(record));
    if (rows.every((row) => row.cells.length === 2 && reachOf(row) === 1)) return false;
    // A comma outside quotes is an error in any CSV file, but another delimiter is only a guess.
    return file.delimiter !== ",";
  }
  if (first.cells.length > 1 || header.cells.some(isExpected)) return false;
  if (isExpected(firstLine)) return true;
  if (!isAgainstCsv || names.length > 0 || hasWordAboveValues(table)) return false;
  // Nothing speaks for a title above a header. As one column, every line is compared.
  return header.cells.some(isValue) || (header.line === first.line + 1 && !/\s/.test(firstLine.trim()));
}
