import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { CSV_FORMAT } from "../../src/ingest/csv/format.js";
import { withWorkFile } from "../../src/ingest/work-file.js";
import { ROOT } from "../support/environment.js";
import { readDamagedCopies, readWithoutStoring } from "../support/mutation.js";

const OPTIONS = { dateOrder: "mdy", timeZone: "Europe/Berlin" };

const samples = ["logs", "more-logs"].flatMap((name) => {
  const folder = join(ROOT, "compiler-tests/ingest", name);
  const files = readdirSync(folder).filter((file) => !/^\.|\.json$/.test(file));
  return files.map((file) => [file, readFileSync(join(folder, file))]);
});
const contentOf = (name) => new Map(samples).get(name);

const readParts = (path) =>
  withWorkFile(`${path}.parts`, async (scratch) => {
    for (const part of await CSV_FORMAT.split(path, OPTIONS, { columns: ["Trip"], scratch, onProgress() {} }))
      await (await part.open()).read({ add() {}, async clear() {} }, () => {});
  });

/** Each layout of CSV logs is damaged `runs` times. */
export function testDamagedCsv(runs) {
  const readWhole = (path) =>
    readWithoutStoring(path, { ...OPTIONS, timeFormat: path.includes("px4") ? "us" : undefined });
  it.each([
    ...samples.map(([name, content]) => [name, content, readWhole]),
    ["plain.csv.gz", gzipSync(contentOf("plain.csv")), readWhole],
    ["split.csv", contentOf("many_trips_in_one_file.csv"), readParts],
  ])("damaged copies of %s give a result or a diagnostic", async (name, content, read) => {
    const outcomes = await readDamagedCopies(content, { name, runs, read });
    expect(outcomes.read + outcomes.refused).toBe(runs);
  });
}
