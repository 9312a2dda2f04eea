import { renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { onSpark } from "../../support/environment.js";
import { table, writeSilver } from "../../support/silver.js";
import { copyWithPyarrow, describeWithPyarrow, writeWithPyarrow } from "../../support/writers.js";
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

  it("are filtered with the NaN in a struct's field", async () => {
    const sides = new Sides();
    const of = (...values) =>
      table(
        "id INT, s STRUCT(v DOUBLE)",
        values.map((value, id) => [id, `{v: ${value}}`]),
      );
    await writeWithPyarrow({ "s.parquet": of(5, "NaN"), "t.parquet": of(5, 5) }, sides.folder);
    const { r } = await sides.reconcile(
      'reconcile r { source: file("s.parquet"), target: file("t.parquet"), filter: { source: "s.v <> 5", target: "s.v <> 5" } }',
      { dryRun: true },
    );
    expect(r).toMatchObject({ passed: false, source_rows: 1, target_rows: 0 });
  });

  // Spark refuses any two types that differ.
  it.skipIf(onSpark).each([
    ["BIGINT[]", "[9007199254740993]", "DOUBLE[]", "[0.5]", ""],
    ["STRUCT(x INT, y INT)", "{x: 1, y: 2}", "STRUCT(x INT)", "{x: 1}", ""],
    ["TIMESTAMP", "2024-01-31 10:00:00", "TIMESTAMPTZ", "2024-01-31 10:00:00Z", 'time_zone: "Europe/Berlin"'],
  ])(
    "are refused if a %s %s would be changed by a file with a %s",
    async (type, value, otherType, other, properties) => {
      const sides = new Sides();
      const [a, b] = [table(`v ${type}`, [[value]]), table(`v ${otherType}`, [[other]])];
      await writeWithPyarrow({ "s/a.parquet": a, "s/b.parquet": b, "t.parquet": a }, sides.folder);
      await sides.reconcile(`reconcile r { source: file("s"), target: file("t.parquet"), ${properties} }`, {
        dryRun: true,
      });
      expect(sides.messages("MDA802")).toEqual([expect.stringMatching(/`v` is .*a\.parquet, but .*b\.parquet/)]);
    },
  );

  it.skipIf(onSpark)("are refused if a decimal has more digits than the engines have", async () => {
    const sides = new Sides();
    const of = (value) => table("v DECIMAL(22, 2)", [[value]]);
    const narrow = await writeSilver({ s: of("12345678901234567890.01"), t: of("12345678901234567890.99") });
    copyWithPyarrow(
      ["s.parquet", "t.parquet"].map((name) => ({
        from: join(narrow, name),
        to: join(sides.folder, name),
        asWideDecimals: true,
      })),
    );
    await sides.reconcile('reconcile r { source: file("s.parquet"), target: file("t.parquet") }', { dryRun: true });
    expect(sides.messages("MDA802")).toEqual([expect.stringMatching(/s\.parquet is a decimal of more than 38 digits/)]);
  });

  it.skipIf(onSpark)("may have names that differ only in case, but not in swapped places", async () => {
    const sides = new Sides();
    const from = join(await writeSilver({ a: table("a INT, b INT", [[1, 2]]) }), "a.parquet");
    const files = { s: ["Ph", "pH"], same: ["Ph", "pH"], swapped: ["pH", "Ph"] };
    copyWithPyarrow(
      Object.entries(files).map(([name, names]) => ({ from, to: join(sides.folder, `${name}.parquet`), names })),
    );
    const blocks = ["same", "swapped"].map(
      (name) => `reconcile ${name} { source: file("s.parquet"), target: file("${name}.parquet") }`,
    );
    const results = await sides.reconcile(blocks.join("\n"), { dryRun: true });
    expect(Object.entries(results).map(([name, { passed }]) => [name, passed])).toEqual([["same", true]]);
    expect(sides.report.status).toBe("partial");
  });

  it.skipIf(onSpark)("are refused if DuckDB would pass over a file for its name", async () => {
    const sides = new Sides();
    await writeWithPyarrow({ "s/a.parquet": rows([1, 5, 1]), "s/b.parquet": rows([2, 5, 1]) }, sides.folder);
    renameSync(join(sides.folder, "s/b.parquet"), join(sides.folder, "s/000001_0"));
    await sides.reconcile('reconcile r { source: file("s"), target: file("s/a.parquet") }', { dryRun: true });
    expect(sides.messages("MDA802")).toEqual([expect.stringMatching(/would pass over .*000001_0/)]);
  });
});
