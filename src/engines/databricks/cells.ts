import { type Cell, EngineError, type Row } from "../engine.js";
import { type Operation, TTypeId } from "./driver.js";

type Schema = NonNullable<Awaited<ReturnType<Operation["getSchema"]>>>;

/** Converts the driver's values to mda's cells. The driver gives a map as an object, and a decimal as text. */
export function toRows(records: object[], { columns }: Schema): Row[] {
  const rows = records as Row[];
  for (const { columnName: name, typeDesc } of columns) {
    const type = typeDesc.types[0]?.primitiveEntry?.type;
    for (const row of rows) {
      const cell = row[name] ?? null;
      if (cell !== null && type === TTypeId.MAP_TYPE) row[name] = new Map<string, Cell>(Object.entries(cell));
      // A BIGINT arrives as a number only if the warehouse has chosen not to send the result as Arrow.
      if (typeof cell === "number" && type === TTypeId.BIGINT_TYPE)
        row[name] = Number.isSafeInteger(cell) ? BigInt(cell) : rounded("BIGINT", name);
      if (cell !== null && type === TTypeId.DECIMAL_TYPE) row[name] = toDecimal(String(cell), name);
    }
  }
  return rows;
}

function toDecimal(text: string, column: string): Cell {
  if (/^-?\d+$/.test(text)) return BigInt(text);
  // The driver converts a negative fraction through a double, which keeps only 15 digits.
  const isExact = !text.startsWith("-") || /^-0*\d{1,15}$/.test(text.replace(".", ""));
  return isExact ? text : rounded("DECIMAL", column);
}

function rounded(type: string, column: string): never {
  throw new EngineError(`The driver would round a ${type} in the column ${column}. Cast it to STRING.`, "failed");
}
