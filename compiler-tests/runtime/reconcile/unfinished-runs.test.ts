import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { describe, expect, it } from "vitest";
import { codesOf, FLEET, SMALL_REPORT } from "../../run-report/support.js";
import { writeFleet } from "../../support/silver.js";
import { over, Sides } from "./support.js";

const GOOD = over("select 1 as id", "select 1 as id");
const REFUSED = 'reconcile bad { source: table("nope"), target: table("nope2") }\n';
const REFUSED_SIGNALS = `${SMALL_REPORT.replace("rpm", "none")}\n`;
const exported = (sides, name) => parse(readFileSync(join(sides.folder, "export", `${name}.csv`)), { columns: true });

describe("a run that is stopped before any comparison has finished", () => {
  it.each([
    ["compare_", GOOD, 1],
    ["compare_", REFUSED + GOOD, 2],
    ["reconcile_guard", GOOD, 1],
    ["reconcile_guard", REFUSED + GOOD, 2],
  ])("records and exports that it was stopped in %s (%#)", async (unit, source, rowCount) => {
    const sides = new Sides();
    const stop = new AbortController();
    const onProgress = ({ id }) => id.startsWith(unit) && stop.abort();
    const report = await sides.run(source, { export: join(sides.folder, "export"), signal: stop.signal, onProgress });
    expect(report.status).toBe("cancelled");
    const stored = await sides.sql(`SELECT run_metrics.status AS passed FROM ${sides.prefix}.metrics`);
    expect(stored).toEqual(Array(rowCount).fill({ passed: false }));
    const rows = exported(sides, "metrics");
    expect(rows).toHaveLength(rowCount);
    expect(rows.at(-1).run_metrics).toContain("The run was stopped, and left 1 reconciliation unfinished.");
  });
});

describe("a refused run", () => {
  const withDatabase = () => new Sides({}, { engine: { type: "duckdb", database: "new/deep/typo.duckdb" } });

  it.each([REFUSED, REFUSED_SIGNALS, REFUSED_SIGNALS + REFUSED])("creates no database file (%#)", async (source) => {
    const sides = withDatabase();
    const database = join(sides.folder, sides.options.config.engine.database);
    sides.options.config.engine.database = database;
    const data = await writeFleet(FLEET);
    expect((await sides.run(source, { data })).status).toBe("failed");
    expect(existsSync(join(sides.folder, "new"))).toBe(false);

    await sides.sql("SELECT 1");
    await sides.run(source, { data });
    expect(existsSync(database), "an empty database that was there stays").toBe(true);
  });

  it("differs from one that stores results, whose new database stays", async () => {
    const sides = withDatabase();
    sides.options.config.engine.database = join(sides.folder, "new.duckdb");
    await sides.succeed(GOOD);
    expect(await sides.sql(`SELECT run_metrics.status AS passed FROM ${sides.prefix}.metrics`)).toEqual([
      { passed: true },
    ]);
  });

  it.each([
    [REFUSED_SIGNALS, ["MDA404", "MDA802"]],
    [`${SMALL_REPORT}\n`, ["MDA802"]],
  ])("creates no result tables if its file has signals too (%#)", async (signals, codes) => {
    const sides = new Sides();
    const report = await sides.run(signals + REFUSED, { data: await writeFleet(FLEET) });
    expect(codesOf(report.diagnostics)).toEqual(expect.arrayContaining(codes));
    expect(await sides.sql(`FROM information_schema.schemata WHERE schema_name = '${sides.prefix}'`)).toEqual([]);
  });
});

it("an export tells a formula from text that looks like an escaped one", async () => {
  const sides = new Sides();
  const side = (...texts) =>
    texts.map((text, id) => `select ${id} as id, '${text.replaceAll("'", "''")}' as v`).join(" union all ");
  await sides.run(over(side("=1", "'@a", "-5", "a"), side("'=1", "''@a", "'-5", "'a"), "keys: [id]"), {
    export: join(sides.folder, "export"),
  });
  expect(exported(sides, "differences").map(({ source, target }) => [source, target])).toEqual([
    ["'=1", "''=1"],
    ["''@a", "'''@a"],
    ["-5", "'-5"],
    ["a", "'a"],
  ]);
});
