import { at } from "../../base/support/collections.js";
import { DIALECTS } from "../../sql/dialects.js";
import { globFor } from "../../sql/parquet-files.js";
import type { Engine } from "../engine.js";
import { collect } from "../session.js";

export interface StoredColumn {
  readonly name: string;
  /** As DuckDB names it. */
  readonly type: string;
  /** The most digits of any decimal in it, or 0. */
  readonly precision: number;
}

/** Files that have the same columns. */
export interface FileGroup {
  readonly files: readonly string[];
  readonly columns: readonly StoredColumn[];
  readonly hasRows: boolean;
}

/** The least and the greatest value that a file's statistics give for a column in one row group, if they give any. */
export interface Bounds {
  readonly file: string;
  readonly name: string;
  readonly values: readonly (string | null)[];
}

/** A node of a file's schema. Each is followed by its children, and the first is the root. */
interface SchemaNode extends StoredColumn {
  readonly children: bigint | number;
}

/** Reads the schemas and statistics in the footers of local Parquet files, and none of their rows. */
export class Footers {
  private readonly files: string;

  constructor(
    private readonly duckDb: Engine,
    paths: readonly string[],
    private readonly signal?: AbortSignal,
  ) {
    this.files = textList(paths.map(globFor));
  }

  async groups(): Promise<FileGroup[]> {
    const node =
      "{'name': name, 'type': coalesce(duckdb_type, ''), 'precision': CAST(coalesce(precision, 0) AS INT), 'children': coalesce(num_children, 0)}";
    const schemas = `SELECT file_name, list(${node} ORDER BY column_id) AS nodes FROM parquet_schema(${this.files}) GROUP BY 1`;
    const rows = await this.ask<Omit<FileGroup, "columns"> & { nodes: SchemaNode[] }>(
      `SELECT list(file_name ORDER BY file_name) AS files, nodes, num_rows > 0 AS "hasRows" FROM (${schemas}) ` +
        `JOIN parquet_file_metadata(${this.files}) USING (file_name) GROUP BY nodes, num_rows > 0 ORDER BY files`,
    );
    return rows.map(({ nodes, ...group }) => ({ ...group, columns: outermost(nodes) }));
  }

  /** `names` are in lower case. Row groups in which the column is always NULL are left out. */
  async bounds(names: readonly string[]): Promise<Bounds[]> {
    if (names.length === 0) return [];
    return this.ask<Bounds>(
      `SELECT DISTINCT file_name AS file, path_in_schema AS name, [stats_min_value, stats_max_value] AS "values" ` +
        `FROM parquet_metadata(${this.files}) WHERE list_contains(${textList(names)}, lower(path_in_schema)) ` +
        "AND row_group_num_rows > coalesce(stats_null_count, 0) ORDER BY file",
    );
  }

  private async ask<Result>(sql: string): Promise<Result[]> {
    return (await collect(this.duckDb.stream(sql, this.signal))) as Result[];
  }
}

/** The top-level columns of a schema, without their fields and elements. */
function outermost(nodes: readonly SchemaNode[]): StoredColumn[] {
  const columns: { name: string; type: string; precision: number }[] = [];
  let innerLeft = 0;
  for (const { name, type, precision, children } of nodes.slice(1)) {
    if (innerLeft === 0) columns.push({ name, type, precision });
    else innerLeft--;
    innerLeft += Number(children);
    const column = at(columns, -1);
    column.precision = Math.max(column.precision, precision);
  }
  return columns;
}

const textList = (texts: readonly string[]): string => `[${texts.map(DIALECTS.duckdb.quoteText).join(", ")}]`;
