import { resolve } from "node:path";
import type { DuckDBConnection } from "@duckdb/node-api";
import { fail } from "../../base/diagnostics/diagnostic.js";
import { messageOf } from "../../base/support/text.js";
import { openScratchDatabase } from "../../engines/duckdb.js";
import { DIALECTS } from "../../sql/dialects.js";
import { duckDbParquet, globFor } from "../../sql/parquet-files.js";
import type { Row } from "../delimited/records.js";
import { columnsOf, type ParquetColumn } from "./columns.js";

const MEMORY_LIMIT = "512MB";
/** A plain scan sets nothing aside on disk. */
const NO_SPILL_FOLDER = "";

/** A Parquet file as rows of text. A row's `line` is its number, from 1. */
export class ParquetFile {
  private constructor(
    private readonly path: string,
    private readonly table: string,
    readonly rowCount: number,
    /** The columns of single values, which the rows hold. */
    readonly columns: readonly ParquetColumn[],
    readonly otherColumns: readonly ParquetColumn[],
  ) {}

  static async open(path: string): Promise<ParquetFile> {
    const table = duckDbParquet({ kind: "file", format: "parquet", path: resolve(path) }, DIALECTS.duckdb);
    const file = DIALECTS.duckdb.quoteText(globFor(resolve(path)));
    const { connection, close } = await openScratchDatabase(NO_SPILL_FOLDER, MEMORY_LIMIT);
    try {
      const all = await columnsOf(connection, file, table);
      const [columns, others] = [all.filter(({ cells }) => cells), all.filter(({ cells }) => !cells)];
      return new ParquetFile(path, table, await rowCountOf(connection, file), columns, others);
    } catch (error) {
      return refuse(path, messageOf(error));
    } finally {
      close();
    }
  }

  async *rows(): AsyncGenerator<Row[]> {
    const { connection, close } = await openScratchDatabase(NO_SPILL_FOLDER, MEMORY_LIMIT);
    let line = 0;
    try {
      const query = `SELECT ${this.columns.map(({ cells }) => cells).join(", ")} FROM ${this.table}`;
      for await (const chunk of await connection.stream(query))
        yield chunk.getRows().map((values) => ({ line: ++line, cells: values.map((value) => String(value ?? "")) }));
    } catch (error) {
      refuse(this.path, messageOf(error));
    } finally {
      close();
    }
    // A stream whose query fails may end early, without an error.
    if (line !== this.rowCount) refuse(this.path, `only ${line} of its ${this.rowCount} rows can be read`);
  }
}

async function rowCountOf(database: DuckDBConnection, file: string): Promise<number> {
  return Number(
    (await database.runAndReadAll(`SELECT num_rows FROM parquet_file_metadata(${file})`)).getRows()[0]?.[0],
  );
}

function refuse(path: string, reason: string): never {
  const fix = "If it was cut off, write it again: a Parquet file cannot be read without its end.";
  return fail("unreadableParquetLog", `${path} cannot be read as Parquet: ${reason.split("\n")[0]}.`, undefined, fix);
}
