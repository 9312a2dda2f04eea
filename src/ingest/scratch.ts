import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { DuckDBConnection } from "@duckdb/node-api";
import { MdaError } from "../base/diagnostics/diagnostic.js";
import { failToWrite, lackOfRoom, writing } from "../base/support/files.js";
import { messageOf } from "../base/support/text.js";
import { DIALECTS } from "../sql/dialects.js";

/** Runs `action` with a database for writing Parquet. What does not fit in its memory goes below `folder` meanwhile. */
export async function withScratch<T>(
  folder: string,
  action: (database: DuckDBConnection) => Promise<T>,
  memoryLimit = "2GB",
): Promise<T> {
  const { openScratchDatabase } = await import("../engines/duckdb.js");
  const spillFolder = writing(folder, () => mkdtempSync(join(folder, ".spill-")));
  const scratch = await openScratchDatabase(spillFolder, memoryLimit);
  try {
    return await action(scratch.connection);
  } catch (error) {
    if (error instanceof MdaError || !(lackOfRoom(error) || messageOf(error).includes("IO Error"))) throw error;
    return failToWrite(folder, error);
  } finally {
    scratch.close();
    rmSync(spillFolder, { recursive: true, force: true });
  }
}

export async function copyToParquet(
  database: DuckDBConnection,
  query: string,
  path: string,
  signal?: AbortSignal,
): Promise<void> {
  const options = "FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, ROW_GROUP_SIZE 61440";
  const interrupt = (): void => database.interrupt();
  signal?.throwIfAborted();
  signal?.addEventListener("abort", interrupt);
  try {
    await database.run(`COPY (${query}) TO ${DIALECTS.duckdb.quoteText(path)} (${options})`);
  } catch (error) {
    signal?.throwIfAborted();
    throw error;
  } finally {
    signal?.removeEventListener("abort", interrupt);
  }
}
