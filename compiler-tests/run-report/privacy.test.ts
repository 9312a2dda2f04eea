import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { describe, expect, it } from "vitest";
import { renderDiagnostic, renderJson, renderText } from "../../src/index.js";
import { writeCsv } from "../../src/runtime/run/export.js";
import { briefly } from "../../src/runtime/run/failures.js";
import { folderWith } from "../support/environment.js";
import { Workspace } from "../support/reports.js";
import { recording, withDuckDb, writeFleet } from "../support/silver.js";
import { expectValidAndStored, pageOf } from "./support.js";

const renderings = (workspace, report) =>
  [
    renderJson(report),
    renderText(report),
    pageOf(workspace),
    ...report.diagnostics.map((each) => renderDiagnostic(each)),
  ].join("\n");

describe("no rendering holds", () => {
  it.each([
    ["that finds its channel", "Falcon prototype", "succeeded"],
    ["that finds none", "Falcon 'mule'", "failed"],
  ])("a sensitive param %s", async (_, secret, status) => {
    const workspace = new Workspace({
      data: await writeFleet([recording(1, { "Falcon prototype": [[0, 1, 1]], x: [[0, 1, 1]] })]),
    });
    const report = await workspace.run(`param name = "${secret}" { sensitive: true }
      histogram h of channel(name) { bins: 0..2, label: name }
      stats s of channel(name) { statistics: [max] }`);
    expectValidAndStored(report, workspace.options.out);
    expect(report).toMatchObject({ status, metadata: { params: { name: "[redacted]" } } });
    expect(report.lineage).toContainEqual({ from: 'channel("[redacted]")', to: "histogram:h" });
    expect(renderings(workspace, report)).not.toContain(secret.split(/\W+/)[1]);
  });

  it("a sensitive param that the compiler refuses", async () => {
    const source = `param zone = "UTC" { sensitive: true }
      reconcile r { source: table("a"), target: table("b"), time_zone: zone }`;
    const { diagnostics } = await new Workspace({ params: { zone: "Falcon" } }).project(source).catch((error) => error);
    expect(diagnostics.map(({ message }) => message)).toEqual([expect.stringContaining("[redacted]")]);
    expect(JSON.stringify(diagnostics)).not.toContain("Falcon");
  });

  it("the texts of a point channel", async () => {
    const workspace = new Workspace({
      data: await writeFleet([recording(1, { x: [[0, 2, 1]] }, { points: { vin: [[1e6, "WVW-4711"]] } })]),
    });
    const report = await workspace.succeed(`signal vin = point_channel("vin", type: string)
      event read = points(vin)
      values seen of vin at read`);
    expect(await workspace.sql("SELECT string_value FROM gold_stats_aggregator_fact")).toEqual([
      { string_value: "WVW-4711" },
    ]);
    expect(renderings(workspace, report)).not.toContain("WVW-4711");
  });

  it.each([
    "SELECT CAST('Jane Roe' AS INT)",
    "SELECT CAST('Jane Roe' AS DATE)",
    "SELECT CAST('Jane Roe' AS TIMESTAMP)",
    "SELECT CAST('Jane Roe' AS DECIMAL(9, 2))",
    "SELECT CAST(47114711 AS TINYINT)",
    "FROM read_csv('$/rows.csv', columns = {a: 'INT', b: 'INT'}, header = false, auto_detect = false)",
    "FROM read_csv('$/rows.csv', columns = {a: 'INT'}, header = false, auto_detect = false)",
  ])("the data that an engine's error quotes: %s", async (statement) => {
    const folder = folderWith({ "rows.csv": "47114711,Jane Roe\n" });
    const { message } = await withDuckDb((sql) => sql(statement.replace("$", folder))).catch((error) => error);
    const [told] = message.split(/\s*LINE \d+:/);
    expect(told).toMatch(/Jane|4711/);
    expect(briefly(told).replace(folder, "")).not.toMatch(/Jane|Roe|4711/);
    expect(briefly(told)).toMatch(/^\w.* Error: \w/);
  });
});

it("an exported CSV keeps formulas as text, and numbers as numbers", async () => {
  const path = join(folderWith(), "table.csv");
  const formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "-1.2.3"];
  const rows = [
    ...formulas.map((text) => ({ "=head": text, bin_name: text, number: -1.5 })),
    { "=head": "-1.5e3", bin_name: "-inf--1e-05", number: -(2n ** 63n) },
  ];
  await writeCsv(path, Object.keys(rows[0]), [rows]);
  expect(parse(readFileSync(path, "utf8"))).toEqual([
    ["'=head", "bin_name", "number"],
    ...formulas.map((text) => [`'${text}`, `'${text}`, "-1.5"]),
    ["-1.5e3", "-inf--1e-05", "-9223372036854775808"],
  ]);
});
