import { isMissing, isNumber } from "../../ingest/delimited/numbers.js";
import type { Table } from "../../ingest/delimited/table-header.js";
import { timeIn } from "./csv-cells.js";

/** Words that are more often a missing number than the name of a column. */
const PLACEHOLDER = /^[-+(<[]?(?:nan|nat|na|inf|infinity|null|none|tb[acd]|unknown|missing|pending|undefined)[)>\]]?$/i;

export const isValue = (cell: string): boolean => isNumber(cell) || timeIn(cell.trim()) !== undefined;

const isWord = (cell: string): boolean => /^\P{Nd}*\p{L}/u.test(cell) && !isMissing(cell) && !PLACEHOLDER.test(cell);

/** Whether the header holds no number or time, and has a word above a column of them. That shows that it is no row. */
export function hasWordAboveValues({ file, header }: Table): boolean {
  if (header.cells.some(isValue)) return false;
  const rows = file.sample.filter(({ line }) => line > header.line);
  return header.cells.some((name, index) => {
    if (!isWord(name.trim())) return false;
    const cells = rows.map((row) => row.cells[index]?.trim() ?? "").filter((cell) => !isMissing(cell));
    return cells.length > 0 && cells.every(isValue);
  });
}
