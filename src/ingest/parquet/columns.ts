import type { DuckDBConnection } from "@duckdb/node-api";
import { arrowUnits } from "./arrow-units.js";

export interface ParquetColumn {
  readonly name: string;
  /** The unit that the file's metadata give. */
  readonly unit: string | undefined;
  /** The SQL that gives its cells, as numbers or as text. Undefined if they are lists, structures or byte arrays. */
  readonly cells: string | undefined;
  /** It holds numbers that may have decimals. */
  readonly isNumber: boolean;
}

/** `file` is the quoted path, and `table` the SQL that reads it. */
export async function columnsOf(database: DuckDBConnection, file: string, table: string): Promise<ParquetColumn[]> {
  const rowsOf = async (sql: string): Promise<unknown[][]> => (await database.runAndReadAll(sql)).getRowsJS();
  const types = (await rowsOf(`DESCRIBE FROM ${table}`)).map(([, type]) => String(type));
  // DuckDB renames a column whose name differs from another's only in case.
  const names = topNames(await rowsOf(`SELECT name, num_children FROM parquet_schema(${file})`));
  const [[arrow] = []] = await rowsOf(`SELECT value FROM parquet_kv_metadata(${file}) WHERE key = 'ARROW:schema'`);
  const units = arrow instanceof Uint8Array ? arrowUnits(arrow) : undefined;
  const columns = types.map((type, index): ParquetColumn => {
    const name = names[index] ?? "";
    const unit = type === "INTERVAL" ? "s" : units?.get(name);
    return {
      name,
      unit,
      cells: cellsOf(`#${index + 1}`, type),
      isNumber: /^(DOUBLE|FLOAT|DECIMAL|INTERVAL)/.test(type),
    };
  });
  // pandas puts an index without a name last in Parquet, and first in CSV, where a time column is looked for.
  const isIndex = ({ name }: ParquetColumn): boolean => name === "__index_level_0__";
  return [...columns.filter(isIndex), ...columns.filter((column) => !isIndex(column))];
}

/** The schema lists its root, and then each column followed by its parts. */
function topNames([, ...elements]: readonly unknown[][]): string[] {
  const names: string[] = [];
  let partsLeft = 0;
  for (const [name, parts] of elements) {
    if (partsLeft === 0) names.push(String(name));
    else partsLeft--;
    partsLeft += Number(parts ?? 0);
  }
  return names;
}

function cellsOf(column: string, type: string): string | undefined {
  if (/^(STRUCT|MAP|UNION|BLOB|GEOMETRY|VARIANT)|\]$/.test(type)) return undefined;
  if (type === "DOUBLE" || type === "FLOAT") return `CAST(${column} AS DOUBLE)`;
  if (type === "BOOLEAN") return `CAST(${column} AS INTEGER)`;
  if (type === "INTERVAL") return `epoch(${column})`;
  // The offset keeps --time-zone away from a time that is known to be in UTC.
  if (/^TIMESTAMP.*(ZONE|TZ)/.test(type))
    return `CAST(make_timestamp(epoch_us(CAST(${column} AS TIMESTAMPTZ))) AS VARCHAR) || '+00:00'`;
  return `CAST(${column} AS VARCHAR)`;
}
