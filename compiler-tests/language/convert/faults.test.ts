import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { check, convert, run } from "../../../src/index.js";
import { folderWith } from "../../support/environment.js";
import { Workspace } from "../../support/reports.js";

const table = (name, settings = {}) => ({ source_name: name, target_name: "t", join_columns: ["id"], ...settings });
const transforming = (source) => ({ transformations: [{ column_name: "v", source, target: "v" }] });
const converted = (tables, files = {}, name = "recon_config_mssql_hr_all.json") =>
  convert(join(folderWith({ [name]: { tables }, ...files }), name));
const messagesOf = (diagnostics) => diagnostics.map(({ message }) => message);

describe("a Lakebridge file with tables at fault", () => {
  const FAULTS = {
    quote: [transforming("coalesce(v,'x)"), "transformations[0].source: the SQL has a quote that is never closed"],
    name: [transforming('"v'), "a quote that is never closed"],
    path: [transforming("v :name"), "transformations[0].source: `:name` is read as a param"],
    open: [transforming("trim(v"), "a bracket that is never closed"],
    escaping: [{ filters: { target: "id > 0) OR (1 = 1" } }, "filters.target: the SQL has a closing bracket"],
    comment: [{ filters: { source: "id > 0 /* why" } }, "a comment that is never closed"],
    statements: [{ filters: { source: "id > 0; SELECT 1" } }, "filters.source: The filter of the source holds more"],
    empty: [transforming("-- nothing"), "is empty"],
    reversed: [{ table_thresholds: { lower_bound: "5", upper_bound: "1" } }, "the bounds are reversed"],
  };
  const faulty = Object.keys(FAULTS);

  it("names them, runs the others, and lets none of them pass, before or after converting", async () => {
    const tables = [
      ...faulty.map((name) => table(name, FAULTS[name][0])),
      table("unknown_function", transforming("nope(v)")),
      table("good", transforming("replace(v, ')', '(\"') /* ( */")),
    ];
    const workspace = new Workspace({}, { "tables.json": { tables } });
    const names = [...faulty, "unknown_function", "good", "t"];
    await workspace.sql(names.map((name) => `CREATE TABLE "${name}" AS SELECT 1 AS id, 'x' AS v`).join(";"));
    const file = join(workspace.folder, "tables.json");

    const { text, errors } = await convert(file);
    expect(messagesOf(errors)).toEqual(faulty.map((name) => expect.stringContaining(FAULTS[name][1])));
    expect(messagesOf(errors)).toEqual(faulty.map((name) => expect.stringContaining(`\`${name}\` cannot be`)));
    expect(await check(file)).toEqual(errors);

    for (const report of [await run(file, workspace.options), await workspace.run(text)]) {
      expect(report.status).toBe("partial");
      expect(report.validations).toMatchObject([{ name: "good", passed: true }]);
      const failed = report.steps.filter(({ status }) => status === "failed");
      expect(failed.map(({ step_name }) => step_name)).toEqual([...faulty, "unknown_function"]);
      expect(failed.slice(0, -1).map(({ error_message }) => error_message)).toEqual(
        faulty.map((name) => expect.stringContaining(FAULTS[name][1])),
      );
    }
  });

  it.each(["[size (in]", "v:name::string", "'it\\'s ('", "$$($$", "v -- (\n"])("takes %j as it is", async (sql) => {
    expect((await converted([table("a", transforming(sql))])).errors).toEqual([]);
  });
});

describe("Lakebridge's settings", () => {
  it("takes a fetch size of 0 for the default", async () => {
    const { text, warnings } = await converted([table("a", { jdbc_reader_options: { fetchsize: 0 } })]);
    expect([text, warnings]).toEqual([expect.stringContaining("jdbc: { fetch_size: 100 }"), []]);
  });

  it.each([
    [{ specifications: { value: 500 }, stratified_columns: null }, "500", undefined],
    [
      { method: "stratified", specifications: { type: "COUNT", value: "7" }, stratified_buckets: 3 },
      "7",
      "method, stratified_buckets",
    ],
    [{ specifications: { value: 50_000 } }, "10000", "is lowered to 10000"],
    [{ specifications: { type: "fraction", value: 0.1 } }, undefined, "not a count above 0"],
    [{ specifications: { value: 0 } }, undefined, "not a count above 0"],
    ["random", undefined, "not an object"],
  ])("takes or warns of the sampling options %j", async (sampling_options, samples, warning) => {
    const { text, warnings } = await converted([table("a", { sampling_options })]);
    expect(/samples: (\d+)/.exec(text)?.[1]).toBe(samples);
    expect(messagesOf(warnings)).toEqual(warning ? [expect.stringContaining(warning)] : []);
  });

  it("names the keys of reconcile.yml that it leaves out, but not their values", async () => {
    const yml = "version: 2\nsecret_scope: hush\njob_overrides: null\nmetadata_config: { schema: s, volume: hush }";
    const { warnings } = await converted([table("a")], { "reconcile.yml": yml });
    expect(messagesOf(warnings)).toEqual([expect.stringMatching(/: secret_scope, metadata_config\.volume\.$/)]);
  });
});
