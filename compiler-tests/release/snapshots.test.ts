import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { mda } from "../support/cli.js";
import { outputOf, RELEASES, readJson, unpack } from "./fixtures.js";
import { expectAppended, expectSameGold, inDatabase, readSchema } from "./stored-tables.js";

describe.each(RELEASES)("the snapshots of the release %s", (release) => {
  it("give a script that computes the same gold, which assumed columns do not", async () => {
    const folder = unpack(release, "duckdb");
    const recorded = await readSchema(folder, "release_gold");
    const runScript = async () => {
      const script = await outputOf(folder, ["compile", "report.mda", "--target", "duckdb"]);
      await inDatabase(folder, (sql) => sql(`DROP SCHEMA release_gold CASCADE;\n${script}`));
    };
    await runScript();
    expectSameGold(await readSchema(folder, "release_gold"), recorded);

    rmSync(join(folder, "mda.catalog.json"));
    await expect(runScript()).rejects.toThrow();
  });

  it("give a script that reconciles, which cannot be compiled without them", async () => {
    const folder = unpack(release, "duckdb");
    const recorded = await readSchema(folder, "release_results");
    const compile = ["compile", "orders.mda", "--target", "duckdb"];
    const script = await outputOf(folder, compile);
    await expect(inDatabase(folder, (sql) => sql(script))).rejects.toThrow("MDA801");
    expectAppended(await readSchema(folder, "release_results"), recorded);

    rmSync(join(folder, "mda.columns.json"));
    expect((await mda(compile, { cwd: folder })).stderr).toContain("MDA807");
  });

  it("that were taken on Spark compile for Spark", async () => {
    const folder = unpack(release, "delta");
    expect(await outputOf(folder, ["compile", "orders.mda"])).toContain("migrated_orders");
    const script = await outputOf(folder, ["compile", "report.mda"]);
    rmSync(join(folder, "mda.catalog.json"));
    expect(await outputOf(folder, ["compile", "report.mda"])).not.toBe(script);
  });

  it("tell `mda check` which channels exist", async () => {
    const folder = unpack(release, "duckdb");
    writeFileSync(join(folder, "misspelt.mda"), 'event fast = channel("Sped") > 1');
    const { stdout, stderr } = await mda(["check", "misspelt.mda"], { cwd: folder });
    expect(stdout + stderr).toContain("Speed");
  });

  it("hold nothing that new ones lack", async () => {
    const folder = unpack(release, "duckdb");
    const read = () => ["mda.catalog.json", "mda.columns.json"].map((name) => readJson(folder, name));
    const recorded = read();
    for (const name of ["mda.catalog.json", "mda.columns.json"]) rmSync(join(folder, name));
    for (const file of ["report.mda", "orders.mda"]) await outputOf(folder, ["catalog", file]);
    expect(read()).toMatchObject(recorded);
  });
});
