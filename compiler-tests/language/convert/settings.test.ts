import { join } from "node:path";
import { expect, it } from "vitest";
import { convert, run } from "../../../src/index.js";
import { folderWith } from "../../support/environment.js";
import { Workspace } from "../../support/reports.js";

const table = (name, settings = {}) => ({ source_name: name, target_name: "t", join_columns: ["id"], ...settings });

/** The name that each is reported by, the entry, and the place of its fault. */
const FAULTS = [
  ["fetch", table("fetch", { jdbc_reader_options: { fetchsize: -2147483648 } }), ".jdbc_reader_options.fetch_size:"],
  ["rule", table("rule", { aggregates: [{ type: "p95", agg_columns: ["id"] }] }), ".aggregates[0].type:"],
  [
    "bound",
    table("bound", { column_thresholds: [{ column_name: "v", lower_bound: "abc", upper_bound: "5" }] }),
    ".column_thresholds[0].lower_bound:",
  ],
  ["misspelt", table("misspelt", { drop_colums: ["v"] }), ".drop_colums: unknown key"],
  ["typed", table("typed", { join_columns: 7 }), ".join_columns[0]:"],
  ["lonely", { source_name: "lonely" }, ".target_name: is missing"],
  ["by_target", { source_name: 5, target_name: "by_target" }, ".source_name:"],
  ["table_8", null, ":"],
  ["table_9", "orders", ":"],
];

it("a Lakebridge table with a bad setting is named, never passes, and stops no other", async () => {
  const tables = [...FAULTS.map(([, entry]) => entry), table("good")];
  const workspace = new Workspace({}, { "tables.json": { tables } });
  await workspace.sql("CREATE TABLE good AS SELECT 1 AS id; CREATE TABLE t AS SELECT 1 AS id");
  const file = join(workspace.folder, "tables.json");

  const { text, errors } = await convert(file);
  expect(errors.map(({ message }) => message)).toEqual(
    FAULTS.map(([name, , place], index) =>
      expect.stringContaining(`\`${name}\` cannot be converted: tables[${index}]${place}`),
    ),
  );
  for (const report of [await run(file, workspace.options), await workspace.run(text)]) {
    expect(report.status).toBe("partial");
    expect(report.validations).toMatchObject([{ name: "good", passed: true }]);
    const failed = report.steps.filter(({ status }) => status === "failed");
    expect(failed.map(({ step_name }) => step_name)).toEqual(FAULTS.map(([name]) => name));
  }
});

it.each([
  [{ tables: [table("a")], source_shema: "s" }, "source_shema: unknown key"],
  [{ source_schema: "s" }, "tables: expected at least one table"],
  [{ tables: [table("a", { nope: 1 })] }, "`a` cannot be converted"],
])("a Lakebridge file is refused whole if no table can be trusted (%#)", async (content, message) => {
  await expect(convert(join(folderWith({ "tables.json": content }), "tables.json"))).rejects.toThrow(message);
});
