// Between two CSV files, a rule makes a column numeric. That must not make the rows `007` and `7` equal.
import { hasLeadingZeros } from "../../ingest/delimited/numbers.js";
import { valueIn } from "./csv-cells.js";
import type { CellReader } from "./csv-types.js";

/** Whether the cell says more than its number or NULL would: it has a leading zero or a plus, or is a placeholder. */
export function isMoreThanNumber(cell: string | null): boolean {
  const value = valueIn(cell);
  return value === undefined ? cell !== null : hasLeadingZeros(value) || value.startsWith("+");
}

/** A number in its one spelling, but with the plus and the zeros that it starts with. A placeholder stays as it is. */
export function asWritten(cell: string | null, numbers: CellReader): string | null | undefined {
  const value = valueIn(cell);
  if (value === undefined) return cell;
  const number = numbers.read(value);
  if (!isMoreThanNumber(cell)) return number;
  const [start = ""] = /^[-+]?(?:0+(?=\d))?/.exec(value) ?? [];
  return start + number?.replace(/^-/, "");
}
