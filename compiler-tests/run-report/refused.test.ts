import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { block, Sides } from "../runtime/reconcile/support.js";
import { Workspace } from "../support/reports.js";
import { writeFleet } from "../support/silver.js";
import { codesOf, FLEET, pageOf, SMALL_REPORT } from "./support.js";

const withSides = () => new Sides().write({ a_s: "SELECT 1 AS id", a_t: "SELECT 1 AS id" });
const GOOD = block("a", "keys: [id]");
const refusedBlock = (name) => block("a", "keys: [idd]").replace("`a`", name);
const countOf = async (sides, from) => Number((await sides.sql(`SELECT count(*) AS n FROM ${from}`))[0].n);

describe("a run that is refused", () => {
  it("creates no schema, but exports its errors", async () => {
    const sides = await withSides();
    const folder = join(sides.folder, "export");
    const report = await sides.run(refusedBlock("r") + block("absent"), { export: folder });
    expect(codesOf(report.diagnostics).sort()).toEqual(["MDA802", "MDA803"]);
    expect(await countOf(sides, `information_schema.schemata WHERE schema_name = '${sides.prefix}'`)).toBe(0);
    expect(readFileSync(join(folder, "metrics.csv"), "utf8")).toMatch(/idd.*\n.*absent_s\.parquet/s);
  });

  it("exports no empty files if it was stopped before it began", async () => {
    const sides = await withSides();
    const folder = join(sides.folder, "export");
    const report = await sides.run(GOOD, { export: folder, signal: AbortSignal.abort() });
    expect([report.status, ...codesOf(report.diagnostics)]).toEqual(["cancelled", "MDA512", "MDA506"]);
    expect(readdirSync(folder)).toEqual([]);
  });

  it("adds its error to result tables that exist, and leaves the page", async () => {
    const sides = await withSides();
    await sides.succeed(GOOD);
    const page = pageOf(sides);
    await sides.run(refusedBlock("r"));
    expect(await countOf(sides, `${sides.prefix}.metrics WHERE NOT run_metrics.status`)).toBe(1);
    expect(pageOf(sides)).toBe(page);
  });

  it("is recorded whole if only a late reconciliation can be compared", async () => {
    const sides = await withSides();
    const refused = Array.from({ length: 27 }, (_, index) => refusedBlock(`r${index}`));
    await sides.run(refused.join("") + GOOD);
    expect(await countOf(sides, `${sides.prefix}.main`)).toBe(28);
  });

  it("leaves the page of signals, which a failed check replaces", async () => {
    const workspace = new Workspace({ data: await writeFleet(FLEET) });
    await workspace.succeed(SMALL_REPORT);
    const page = pageOf(workspace);
    expect(codesOf((await workspace.run(SMALL_REPORT.replace("rpm", "none"))).diagnostics)).toContain("MDA404");
    expect(pageOf(workspace)).toBe(page);
    const failed = await workspace.run('check fast = channel("rpm") > 100');
    expect(failed.status).toBe("failed");
    expect(pageOf(workspace)).toContain(failed.run_id);
  });
});

it("an export of gold tells NULL from empty text", async () => {
  const workspace = new Workspace({ data: await writeFleet(FLEET) });
  const folder = join(workspace.folder, "export");
  await workspace.succeed('signal rpm = channel("rpm")\nhistogram h of rpm { bins: 0..6 by 2, values_unit: "" }', {
    export: folder,
  });
  const [header, row] = readFileSync(join(folder, "histogram_dimension.csv"), "utf8").split("\n");
  const fields = row.replace(/"\[.*?\]"/g, "list").split(",");
  const fieldOf = (name) => fields[header.split(",").indexOf(name)];
  expect([fieldOf("values_unit"), fieldOf("bins_unit")]).toEqual(['""', ""]);
});
