import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { whyNarrower } from "../../../src/compiler/reconcile/compatibility.js";
import { compile, explain } from "../../../src/index.js";
import { parseEngineType } from "../../../src/sql/engine-types.js";
import { analyse } from "../../support/analysis.js";
import { mda } from "../../support/cli.js";
import { recording, writeFleet } from "../../support/silver.js";
import { block, errorOf, over, reconcile, Sides } from "./support.js";

describe("a reconcile block", () => {
  const SIDES = 'source: table("a"), target: table("b")';
  it.each([
    ['source: table("a")', "MDA206 The reconciliation `r` has no `target`."],
    ['source: tabel("a"), target: table("b")', "MDA201"],
    ['source: table("a.b.c.d"), target: table("b")', "MDA207"],
    [`${SIDES}, report: data`, "pairs rows by their keys"],
    [`${SIDES}, tolerance: { a: -1..1 }`, "A tolerance needs keys"],
    [`${SIDES}, keys: [k], tolerance: { a: 1..-1 }`, "reversed"],
    [`${SIDES}, keys: [k], tolerance: { a: -1%..1 }`, "Both bounds"],
    [`${SIDES}, keys: [k], tolerance: { K: -1..1 }`, "cannot have a tolerance"],
    [`${SIDES}, keys: [k, K]`, "given twice"],
    [`${SIDES}, keys: [k], drop: [k]`, "cannot be dropped"],
    [`${SIDES}, mismatches: -1..5`, "cannot be negative"],
    [`${SIDES}, aggregates: [total(a)]`, "Unknown aggregate"],
    [`${SIDES}, report: aggregates`, "no rule"],
    [`${SIDES}, filter: { source: "a > :least" }`, "no param `least`"],
    [`${SIDES}, filter: { source: "a > 1; DROP TABLE a" }`, "more than one statement"],
    [`${SIDES}, filter: { source: "a = 'x" }`, "never closed"],
    [`${SIDES}, jdbc: { partitions: 4 }`, "go together"],
    [`${SIDES}, time_zone: "CET"`, "no time zone"],
    [`${SIDES}, types: { a: int }`, "for CSV files"],
  ])("refuses %s", (properties, message) => {
    expect(analyse(`reconcile r { ${properties} }`).diagnostics.map((each) => `${each.code} ${each.message}`)).toEqual([
      expect.stringContaining(message),
    ]);
  });

  it("takes no cast, path or text for a param", () => {
    const sql = "a::text = v:field AND t = 'HH24:MI \\\\' AND arr[1:n] = 1 /* :x */";
    expect(analyse(`reconcile r { ${SIDES}, filter: { source: "${sql}" } }`).diagnostics).toEqual([]);
  });

  it("keeps a backslash that escapes nothing, and refuses a number that it would round", () => {
    const filtered = (sql) =>
      analyse(`param big = 9007199254740993\nreconcile r { ${SIDES}, filter: { source: ${JSON.stringify(sql)} } }`);
    const sql = "replace(p, '\\', '--') = p";
    expect(filtered(sql).report.reconciliations[0].sides.source.filter.parts).toEqual([sql]);
    expect(filtered("id = :big").diagnostics[0].message).toContain("more digits");
  });

  it("has a hash that follows its meaning alone", () => {
    const hash = (text) => analyse(text).report.reconciliations[0].hash;
    const plain = hash(`reconcile r { ${SIDES}, keys: [k] }`);
    expect(hash(`\n\nreconcile other { keys: "k", samples: 3, ${SIDES} }`)).toBe(plain);
    expect(hash(`reconcile r { ${SIDES}, keys: [k], trim: true }`)).not.toBe(plain);
  });

  it("covers many tables in a loop", () => {
    const text =
      'for t in [{ name: "a", key: ["x", "y"] }, { name: "b", key: ["z"] }] {\n reconcile `${t.name}` { source: table("old.${t.name}"), target: table("new.${t.name}"), keys: t.key } }';
    expect(analyse(text).report.reconciliations.map(({ name, keys }) => [name, keys.map((key) => key.name)])).toEqual([
      ["a", ["x", "y"]],
      ["b", ["z"]],
    ]);
  });
});

describe("the schema report", () => {
  it.each([
    ["int", "bigint"],
    ["int", "decimal(10,0)"],
    ["decimal(9,0)", "int"],
    ["decimal(5,1)", "decimal(9,2)"],
    ["int", "double"],
    ["float", "double"],
    ["char(3)", "varchar(3)"],
    ["varchar(3)", "string"],
    ["date", "timestamp"],
    ["timestamp_ntz", "timestamp"],
    ["UUID", "string"],
    ["array<struct<a:int>>", "STRUCT(A BIGINT, b DATE)[]"],
    ["map<string,int>", "MAP(VARCHAR, BIGINT)"],
  ])("passes %s to %s", (source, target) => {
    expect(whyNarrower(parseEngineType(source), parseEngineType(target))).toBeUndefined();
  });

  it.each([
    ["bigint", "int", "holds only"],
    ["decimal(10,0)", "int", "holds only"],
    ["int", "UINTEGER", "holds only"],
    ["int", "decimal(10,1)", "9 digits before"],
    ["decimal(9,2)", "decimal(20,1)", "after the point"],
    ["bigint", "double", "exact only up to"],
    ["decimal(3,1)", "double", "fraction"],
    ["double", "float", "32 bits"],
    ["double", "decimal(38,10)", "floating-point"],
    ["string", "varchar(9)", "at most 9"],
    ["timestamp", "date", "time of day"],
    ["TIMESTAMP_NS", "timestamp", "6 digits"],
    ["int", "string", "different kinds"],
    ["array<bigint>", "array<int>", "in its elements"],
    ["struct<a:int,b:int>", "struct<a:int>", "no field b"],
  ])("fails %s to %s", (source, target, reason) => {
    expect(whyNarrower(parseEngineType(source), parseEngineType(target))).toContain(reason);
  });

  it("finds a column that either side lacks, and compares the rest", async () => {
    const { passed, schema, columns } = await reconcile(
      over(
        "SELECT 1 id, 2 a, 3 gone, 0 x",
        "SELECT 1 id, 5 b, 4 a, 4 extra, 9 y",
        "keys: [id], map: { a: b }, drop: [x, y]",
      ),
    );
    expect(schema.columns.map((each) => [each.source_column, each.target_column, each.compatible])).toEqual([
      ["id", "id", true],
      ["a", "b", true],
      ["gone", null, false],
      [null, "a", false],
      [null, "extra", false],
    ]);
    expect([passed, columns]).toEqual([false, { a: 1 }]);
  });

  it("does not let a missing column pass where there is no schema report", async () => {
    expect(await errorOf(over("SELECT 1 id, 2 a", "SELECT 1 id", "report: row"))).toContain(
      "MDA803 The target of `r` has no column `a`",
    );
    const { passed, sides } = await reconcile(over("SELECT 1 id", "SELECT 1 id, 2 a", "report: row"));
    expect([passed, ...sides.messages()]).toEqual([
      true,
      expect.stringContaining("does not compare a, which only the target has"),
    ]);
  });

  it.each(["drop: [cost]", "tolerance: { cost: -1..1 }", "aggregates: [sum(cost)]"])(
    "refuses a mapped column's other name in %s",
    async (property) => {
      expect(
        await errorOf(
          over("SELECT 1 id, 2 price", "SELECT 1 id, 2 cost", `keys: [id], map: { price: cost }, ${property}`),
        ),
      ).toContain("`cost` is the target's name for `price`");
    },
  );

  it("counts nothing when it is alone", async () => {
    expect(await reconcile(over("SELECT 1 id", "SELECT 2::BIGINT id", "report: schema"))).toMatchObject({
      passed: true,
      source_rows: null,
      mismatch: null,
      columns: null,
    });
  });
});

describe("verdicts", () => {
  const hundred = (wrong) => `SELECT i, i < ${wrong} AS v FROM range(100) t(i)`;
  it.each([
    ["0%..5%", 5, true],
    ["0%..4.99%", 5, false],
    ["2..3", 1, false],
    ["2..3", 0, true],
    ["[0..1, 5%..6%]", 6, true],
  ])("mismatches: %s with %i in 100", async (bounds, wrong, passed) => {
    expect(await reconcile(over(hundred(0), hundred(wrong), `keys: [i], mismatches: ${bounds}`))).toMatchObject({
      passed,
      mismatch: wrong,
    });
  });

  it("takes a param at the start of a list, but not of a slice", async () => {
    const source = "SELECT [:n] a, ARRAY[:n] b, l[:n] c FROM (SELECT [7, 8, 9] l, 1 n)";
    expect(await reconcile(`param n = 2\n${over(source, "SELECT [2] a, [2] b, [7] c")}`)).toMatchObject({
      passed: true,
    });
  });

  it("passes two empty sides with a warning", async () => {
    const { passed, sides } = await reconcile(
      over("SELECT 1 a WHERE false", "SELECT 2 a WHERE false", "aggregates: [sum(a), count(by: [a])]"),
    );
    expect([passed, ...sides.messages()]).toEqual([true, "MDA810 Both sides of `r` are empty."]);
  });

  it("ignores a collation, and keeps odd names apart from its own", async () => {
    const names = '1 AS "c1", 2 AS "in_source", 3 AS "a""b", NULL AS "constructor"';
    expect(
      await reconcile(
        over(`SELECT 'a' COLLATE NOCASE AS c0, ${names}`, `SELECT 'A' COLLATE NOCASE AS c0, ${names}`, "keys: [c1]"),
      ),
    ).toHaveProperty("columns", { c0: 1 });
  });

  it.each([
    ["old.s.t", "new.s.t", "s.t"],
    ["old.main.t", "T", "main.t"],
  ])("does not take %s and %s for one table where there are no catalogs", async (source, target, local) => {
    expect(await errorOf(`reconcile r { source: table("${source}"), target: table("${target}") }`)).toContain(
      `both sides of \`r\` would be ${local}`,
    );
  });

  it.each([
    ['source: table("main.T"), target: table("t")', true],
    ['source: file("a.csv"), target: file("./a.csv")', true],
    ['source: table("t"), target: table("t"), transform: { v: { source: "-v", target: "-v" } }', true],
    ['source: table("t"), target: table("t"), transform: { v: { source: "abs(v)" } }', false],
    ['source: table("t"), target: table("t"), filter: { source: "v > 0" }', false],
  ])("knows whether %s compares a side with itself", async (properties, isSelf) => {
    const sides = new Sides({ "a.csv": "v\n1\n" });
    await sides.sql("CREATE TABLE t AS SELECT 1 v");
    expect(await errorOf(`reconcile r { ${properties} }`, sides)).toBe(
      isSelf ? "MDA810 `r` compares a side with itself." : "",
    );
  });

  it.each([
    ["keys: [k], select: [a], tolerance: { v: -1..1 }", "MDA811 `r` does not compare `v`"],
    ['drop: [v], transform: { v: { source: "-v" } }', "MDA811 `r` does not compare `v`"],
    ["report: schema, drop: [k, a, v]", "MDA803 No column is left"],
  ])("tells of what %s leaves unchecked", async (properties, message) => {
    expect(await errorOf(over("SELECT 1 k, 1 a, 1 v", "SELECT 1 k, 1 a, 9 v", properties))).toContain(message);
  });

  it("warns if a run has not stored the gold that it reads", async () => {
    const sides = new Sides();
    sides.options.data = await writeFleet([recording(1, { x: [[0, 1, 1]] })]);
    const gold = `table("mda_gold.${sides.prefix}_histogram_fact")`;
    const text = (channel) => `histogram h of channel("${channel}") { bins: 0..2 }
      reconcile r { source: query("SELECT 1 bin_id WHERE false"), target: ${gold}, select: [bin_id] }`;
    const warnings = [];
    for (const [channel, dryRun] of [
      ["x", false],
      ["x", true],
      ["y", false],
    ]) {
      await sides.reconcile(text(channel), { dryRun });
      warnings.push(sides.messages("MDA814").length);
    }
    expect(warnings).toEqual([0, 1, 1]);
  });

  it("keeps a sensitive param that names a table out of the results and of the explanation", async () => {
    const sides = new Sides();
    const folder = join(sides.folder, "export");
    const text =
      'param tenant = "falcon" { sensitive: true }\nreconcile r { source: table("${tenant}.t"), target: table("t") }';
    await sides.reconcile(text, { export: folder });
    const { stderr } = await mda(["catalog", sides.file], { cwd: sides.folder });
    const stored = ["main", "metrics"].map((name) => readFileSync(join(folder, `${name}.csv`), "utf8"));
    for (const shown of [...stored, JSON.stringify(await explain(sides.file)), stderr.split("\n")[0]]) {
      expect(shown).toContain("[redacted]");
      expect(shown).not.toContain("falcon");
    }
  });

  it.each([
    ["'a'", "-1..1", "not a number or a time"],
    ["DATE '2024-01-01'", "-1..1", "its tolerance is a duration"],
    ["1", "-1s..1s", "not a time"],
  ])("refuses a tolerance that does not suit %s", async (value, bounds, message) => {
    expect(
      await errorOf(over(`SELECT 1 k, ${value} v`, `SELECT 2 k, ${value} v`, `keys: [k], tolerance: { v: ${bounds} }`)),
    ).toContain(message);
  });
});

describe("a compiled reconciliation", () => {
  it("needs saved columns, records its results, fails with its verdict, and notices a new column", async () => {
    const sides = await new Sides().write({ a_s: "SELECT 1 id, 2 v", a_t: "SELECT 1 id, 3 v" });
    writeFileSync(
      sides.file,
      `param most = 5 { sensitive: true }\n${block("a", 'keys: [id], filter: { source: "v < :most" }')}`,
    );
    writeFileSync(join(sides.folder, "mda.config.json"), JSON.stringify(sides.options.config));
    await expect(compile(sides.file, { target: "duckdb" })).rejects.toThrow("MDA807");
    expect((await explain(sides.file)).steps[0].queries.source).toMatch(
      /^SELECT \* FROM parquet.* WHERE \(v < :most\)$/,
    );

    expect((await mda(["catalog", sides.file], { cwd: sides.folder })).status).toBe(0);
    const { script, manifest } = await compile(sides.file, { target: "duckdb", params: { most: 4 } });
    expect(manifest.steps[0].queries.source).toMatch(
      /^SELECT "?id"? AS c0, v AS c1 FROM read_parquet.* WHERE \(v < :most\)$/,
    );
    const statements = script.split(";\n").filter((each) => each.trim());
    const runScript = (all) =>
      sides.withSession(async ({ engine }) => {
        for (const sql of all) for await (const _ of engine.stream(sql));
      });
    // A statement whose reply was lost is sent again.
    const twice = statements.flatMap((sql) => (sql.includes("INSERT") ? [sql, sql] : [sql]));
    await expect(runScript(twice)).rejects.toThrow(/MDA801.*a_t\.parquet/);
    expect(
      await sides.sql(
        `SELECT count(*) n FROM ${sides.prefix}.details JOIN ${sides.prefix}.main USING (recon_table_id)`,
      ),
    ).toEqual([{ n: 2n }]);

    await sides.write({ a_t: "SELECT 1 id, 2 v, 3 added" });
    await expect(runScript(statements)).rejects.toThrow(/MDA808.*columns of the target of a have changed/);
  });
});
