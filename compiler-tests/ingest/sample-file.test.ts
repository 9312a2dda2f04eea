import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { SampleFile } from "../../src/ingest/store/parquet/sample-file.js";
import { withWorkFile } from "../../src/ingest/work-file.js";
import { folderWith } from "../support/environment.js";
import { rowsOf } from "./support.js";

const path = join(folderWith(), "samples.parquet");

const write = (id, rows) =>
  withWorkFile(path, async (file) => {
    const samples = new SampleFile(file, id);
    for (const row of rows) samples.rows.add(...row);
    samples.finish();
  });

it("DuckDB reads back the rows that were written, at every width of the times' steps", async () => {
  const rowsWithin = (bits) => {
    const time = fc.integer({ min: -(2 ** bits), max: 2 ** bits - 1 });
    const row = fc.tuple(fc.integer({ min: 1, max: 400 }), time, time, fc.double({ noNaN: true }));
    return fc.array(row, { minLength: 1, maxLength: 600, size: "max" });
  };
  for (let bits = 0; bits <= 51; bits++) {
    const [rows] = fc.sample(rowsWithin(bits), { seed: bits, numRuns: 1 });
    await write("Öl 'x'", rows);
    const read = await rowsOf("SELECT container_id, channel_id, tstart, tend, value FROM read_parquet($1)", [path]);
    const sorted = rows.toSorted((a, b) => a[0] - b[0]);
    expect(read).toEqual(sorted.map(([id, from, to, value]) => ["Öl 'x'", id, BigInt(from), BigInt(to), value]));
  }
});

it.each([1, 2, 256, 257, 16_384, 16_385])("DuckDB reads back %d different values", async (count) => {
  const values = Array.from({ length: 40_003 }, (_, row) => (row % count === 1 ? -0 : (row % count) / 10));
  await write(
    "a",
    values.map((value, row) => [1, row, row + 1, value]),
  );
  const read = (await rowsOf("SELECT value FROM read_parquet($1)", [path])).flat();
  expect(read.length === values.length && read.every((value, row) => Object.is(value, values[row]))).toBe(true);
});

it("the bounds of many row groups leave out no row that a filter wants", async () => {
  function* rows() {
    for (let step = 0; step < 2500; step++)
      for (let id = 1; id <= 10; id++)
        for (let time = 100 * step; time < 100 * (step + 1); time++) yield [id, 1.7e15 + time, 1.7e15 + time + 1, time];
  }
  await write("a", rows());
  const right = "tstart = 1700000000000000 + value::BIGINT AND tend = tstart + 1";
  const sql = `SELECT count(DISTINCT value), count_if(${right}) FROM read_parquet($1) WHERE container_id = 'a' AND channel_id = 7`;
  expect((await rowsOf(sql, [path]))[0].map(Number)).toEqual([250_000, 250_000]);
});
