import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { readDamagedCopies } from "../../support/mutation.js";

/** One of the files that write-files.py wrote. */
export const fileCalled = (name) => readFileSync(join(import.meta.dirname, "files", `${name}.parquet`));

export async function expectResultsOrDiagnostics(name, runs) {
  const { read, refused } = await readDamagedCopies(fileCalled(name), { name: "damaged.parquet", runs });
  expect(Math.min(read, refused)).toBeGreaterThan(0);
}
