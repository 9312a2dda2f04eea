import { DIALECTS } from "../../sql/dialects.js";
import { globFor } from "../../sql/parquet-files.js";
import type { Engine, Row } from "../engine.js";

/** A column of a Parquet file. A field within a column `a` is named `a, field`. */
export interface StoredColumn {
  readonly name: string;
  /** Parquet's physical type, such as `INT64`. */
  readonly type: string;
}

/** Files that have the same columns. */
export interface FileGroup {
  readonly files: readonly string[];
  readonly columns: readonly StoredColumn[];
}

/** The least and the greatest value that a file's statistics give for a column in one row group. */
export interface Bounds extends StoredColumn {
  readonly file: string;
  readonly values: readonly string[];
}

/** Reads what local Parquet files say of themselves, and none of their rows. Files without rows are left out. */
export class Footers {
  private readonly rowGroups: string;

  constructor(
    private readonly duckDb: Engine,
    paths: readonly string[],
    private readonly signal?: AbortSignal,
  ) {
    this.rowGroups = `parquet_metadata(${textList(paths.map(globFor))}) WHERE row_group_num_rows > 0`;
  }

  async groups(): Promise<FileGroup[]> {
    const column = "{'number': column_id, 'name': path_in_schema, 'type': type}";
    const perFile = `SELECT file_name, list_sort(list(DISTINCT ${column})) AS columns FROM ${this.rowGroups} GROUP BY 1`;
    const rows = await this.ask(
      `SELECT list(file_name ORDER BY file_name) AS files, columns FROM (${perFile}) GROUP BY columns ORDER BY files`,
    );
    return rows as unknown as FileGroup[];
  }

  /** `names` are in lower case. */
  async bounds(names: readonly string[]): Promise<Bounds[]> {
    if (names.length === 0) return [];
    const rows = await this.ask(
      `SELECT DISTINCT file_name AS file, path_in_schema AS name, type, [stats_min_value, stats_max_value] AS "values" ` +
        `FROM ${this.rowGroups} AND list_contains(${textList(names)}, lower(path_in_schema)) ` +
        "AND stats_min_value IS NOT NULL AND stats_max_value IS NOT NULL ORDER BY file",
    );
    return rows as unknown as Bounds[];
  }

  private async ask(sql: string): Promise<Row[]> {
    const batches: Row[][] = [];
    for await (const batch of this.duckDb.stream(sql, this.signal)) batches.push(batch);
    return batches.flat();
  }
}

const textList = (texts: readonly string[]): string => `[${texts.map(DIALECTS.duckdb.quoteText).join(", ")}]`;
