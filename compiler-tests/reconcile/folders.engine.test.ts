import { renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { onSpark } from "../support/environment.js";
import { table } from "../support/silver.js";
import { describeWithPyarrow, writeWithPyarrow } from "../support/writers.js";
import { Sides } from "./support.js";

const rows = (...all) => table("id INT, v DOUBLE, w INT", all);

describeWithPyarrow("sides that pyarrow wrote", () => {
  it("are compared whole, or refused", async () => {
    const sides = new Sides();
    await writeWithPyarrow(
      {
        "nan.parquet": rows([1, 5, 1], [2, "NaN", 1]),
        "other.parquet": rows([1, 5, 1], [2, "NaN", 2]),
        "w=9/s/a.parquet": rows([1, 5, 1]),
        "w=9/t.parquet": rows([1, 5, 2], [2, 6, 1]),
        "elsewhere/a.parquet": rows([2, 6, 1]),
        "grown/a.parquet": table("id INT, v DOUBLE", [[1, 5]]),
        "grown/b.parquet": rows([2, "NaN", 1]),
      },
      sides.folder,
    );
    symlinkSync("../../elsewhere", join(sides.folder, "w=9/s/more"));
    const onlyOdd = 'keys: [id], filter: { source: "v <> 5", target: "V <> 5" }';
    const query = (name) =>
      `query("select * from ${onSpark ? `parquet.\`${sides.folder}/${name}\`` : `'${sides.folder}/${name}'`}")`;
    const results = await sides.reconcile(
      `reconcile filtered { source: file("nan.parquet"), target: ${query("other.parquet")}, ${onlyOdd} }
       reconcile linked { source: file("w=9/s"), target: file("w=9/t.parquet"), keys: [id] }
       reconcile lacking { source: file("grown"), target: file("nan.parquet"), keys: [id] }
       reconcile filtered_by_it { source: file("grown"), target: file("nan.parquet"), drop: [w], filter: { source: "w > 0" } }
       reconcile dropped { source: file("grown"), target: file("nan.parquet"), keys: [id], drop: [w] }`,
      { dryRun: true },
    );
    expect(results.filtered).toMatchObject({ passed: false, source_rows: 1, target_rows: 1, columns: { w: 1 } });
    expect(results.linked).toMatchObject({ passed: false, source_rows: 2, target_rows: 2, columns: { w: 1 } });
    expect(results.dropped.passed).toBe(true);
    expect(sides.messages("MDA802")).toEqual(
      Array(2).fill(expect.stringMatching(/grown.a\.parquet lacks the column `w`/)),
    );
  });

  it.skipIf(onSpark)("are refused if DuckDB would pass over a file for its name", async () => {
    const sides = new Sides();
    await writeWithPyarrow({ "s/a.parquet": rows([1, 5, 1]), "s/b.parquet": rows([2, 5, 1]) }, sides.folder);
    renameSync(join(sides.folder, "s/b.parquet"), join(sides.folder, "s/000001_0"));
    await sides.reconcile('reconcile r { source: file("s"), target: file("s/a.parquet") }', { dryRun: true });
    expect(sides.messages("MDA802")).toEqual([expect.stringMatching(/would pass over .*000001_0/)]);
  });
});
