import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { beforeAll, expect, it } from "vitest";
import { describeOnEngine, onSpark } from "../../support/environment.js";
import { block, Sides, tableOf } from "./support.js";

const BIG = "9223372036854775807";
const FUNCTIONS = ["min", "max", "count", "sum", "avg", "mean", "mode", "stddev", "variance", "median"];
const ORDERS = { id: "INT", Region: "VARCHAR", n: "BIGINT", x: "DOUBLE" };

describeOnEngine("a run of several reconciliations", () => {
  let sides, results;
  beforeAll(async () => {
    sides = await new Sides().write({
      // north: 1 2 2 3 3 7 against 2 2 3 3 3 9 9 (with an eighth that is NULL). The NULL region agrees in another order.
      orders_s: tableOf(ORDERS, [
        ...[1, 2, 2, 3, 3, 7].map((n, index) => [index, "north", n, 0]),
        ...[0.1, 0.2, -0.3].map((x, index) => [10 + index, null, BIG, x]),
        [20, "west", 1, 1],
      ]),
      orders_t: tableOf({ id: "INT", area: "VARCHAR", n: "BIGINT", x: "DOUBLE" }, [
        ...[2, 2, 3, 3, 3, 9, 9, null].map((n, index) => [index, "north", n, 0]),
        ...[-0.3, 0.2, 0.1].map((x, index) => [12 - index, null, BIG, x]),
        [21, "=east", 1, 1.0000000001],
      ]),
    });
    const rules = [
      ...FUNCTIONS.map((name) => `${name}(n, by: [region])`),
      "sum(x, by: [REGION])",
      "sum(x)",
      "count(tolerance: -2..0)",
      "max(region)",
    ];
    const other = (name, properties) => block("orders", properties).replace("`orders`", name);
    results = await sides.reconcile(
      block(
        "orders",
        `keys: [id], map: { region: area }, samples: 2, tolerance: { n: -1..1 }, aggregates: [${rules}]`,
      ) +
        other("no_column", "keys: [idd]") +
        other(
          "bad_transform",
          'keys: [id], drop: [region, area], transform: { n: { source: "n", target: "nope(n)" } }',
        ) +
        other(
          "overflowing",
          "report: aggregates, aggregates: [sum(n)], transform: { n: { source: \"CAST(repeat('9', 38) AS DECIMAL(38,0))\" } }",
        ) +
        'reconcile no_table { source: table("nowhere.orders"), target: file("orders_t.parquet") }\n' +
        'reconcile no_connection { source: table("a.orders", connection: "erp"), target: file("orders_t.parquet") }\n' +
        `param region = "north' --" { sensitive: true }\nparam ids = [10, 11]\n` +
        other(
          "filtered",
          "map: { region: area }, filter: { source: \"region = :region OR id IN :ids -- why\", target: \"id IN (:ids) AND ':ids' <> ''\" }",
        ),
      { export: join(sides.folder, "export") },
    );
  });

  it("gives each error to its own reconciliation, and runs the others", () => {
    expect(sides.report.status).toBe("partial");
    expect(Object.fromEntries(sides.report.steps.map(({ step_name, status }) => [step_name, status]))).toEqual({
      orders: "succeeded",
      no_column: "failed",
      bad_transform: "failed",
      overflowing: "failed",
      no_table: "failed",
      no_connection: "failed",
      filtered: "succeeded",
    });
    const at = (line) => sides.report.diagnostics.find(({ position }) => position?.line === line);
    expect(at(2)).toMatchObject({ code: "MDA803", fix: "Did you mean `id`?" });
    expect(at(3)).toMatchObject({
      code: "MDA804",
      message: expect.stringMatching(/transform for `n` of the target.*nope/s),
    });
    expect(at(4).message).toMatch(/overflow|38 digits/i);
    expect(at(5)).toMatchObject({ code: "MDA802", message: expect.stringContaining("nowhere.orders") });
    expect(at(6).code).toBe("MDA805");
  });

  it("prints params as literals, and keeps a sensitive one out of the report", () => {
    expect(results.filtered).toMatchObject({ passed: true, source_rows: 2, target_rows: 2 });
    expect(JSON.stringify(sides.report)).not.toContain("north'");
  });

  it("names the columns at fault", () => {
    expect(results.orders).toMatchObject({
      missing_in_source: 3,
      missing_in_target: 1,
      mismatch: 0,
      threshold_mismatch: 1,
      columns: { n: 1 },
    });
    expect(sides.messages("MDA801")[0]).toContain(
      "the target lacks 1 row; the source lacks 3 rows; 1 pair of rows differs, in n (1)",
    );
  });

  it("computes the ten aggregates", async () => {
    const { mismatch } = (await sides.samples("aggregate_details")).orders;
    const found = (name) => {
      const row = mismatch.find((each) => `${name}_n_base` in each);
      expect(row.region).toBe("north");
      return [row[`${name}_n_base`], row[`${name}_n_compare`]].map(Number);
    };
    // The sums of squares are 76 and 197. The source's mode is a tie of 2 and 3.
    const variances = [(76 - 18 ** 2 / 6) / 5, (197 - 31 ** 2 / 7) / 6];
    const expected = {
      min: [1, 2],
      max: [7, 9],
      count: [6, 7],
      sum: [18, 31],
      avg: [3, 31 / 7],
      mean: [3, 31 / 7],
      mode: [2, 3],
      median: [2.5, 3],
      variance: variances,
      stddev: variances.map(Math.sqrt),
    };
    for (const name of FUNCTIONS)
      expect(found(name), name).toEqual(expected[name].map((value) => expect.closeTo(value, 10)));
    const missing = { missing_in_source: 1, missing_in_target: 1, groups: 4, passed: false };
    expect(results.orders.aggregates).toEqual([
      ...FUNCTIONS.map((name) => ({ rule: `${name}(n) by region`, mismatch: 1, ...missing })),
      { rule: "sum(x) by REGION", mismatch: 0, ...missing },
      ...["sum(x)", "count()"].map((rule) => ({
        rule,
        passed: true,
        groups: 1,
        missing_in_source: 0,
        missing_in_target: 0,
        mismatch: 0,
      })),
      expect.objectContaining({ rule: "max(region)", mismatch: 1 }),
    ]);
  });

  it("stores the first samples in Lakebridge's layout", async () => {
    const [row] = await sides.sql(
      `SELECT m.report_type, m.operation_name, CAST(to_json(x.recon_metrics) AS STRING) AS figures, x.run_metrics.status AS status
       FROM ${sides.prefix}.main m JOIN ${sides.prefix}.metrics x ON x.recon_table_id = m.recon_table_id
       WHERE x.recon_metrics.column_comparison.threshold_mismatch > 0`,
    );
    expect({ ...row, figures: JSON.parse(row.figures) }).toEqual({
      report_type: "all",
      operation_name: "reconcile",
      status: false,
      figures: {
        row_comparison: { missing_in_source: 3, missing_in_target: 1 },
        column_comparison: { absolute_mismatch: 0, threshold_mismatch: 1, mismatch_columns: "n" },
        schema_comparison: true,
      },
    });
    const { missing_in_source, threshold_mismatch } = (await sides.samples()).orders;
    expect(missing_in_source).toEqual([
      { id: "6", region: "north", n: "9", x: "0.0" },
      { id: "7", region: "north", n: null, x: "0.0" },
    ]);
    expect(threshold_mismatch).toMatchObject([
      { id: "5", n_base: "7", n_compare: "9", n_match: "false", region_match: "true" },
    ]);
  });

  it("records the errors, exports this run's rows, and leaves no scratch", async () => {
    const exported = (name) => parse(readFileSync(join(sides.folder, "export", `${name}.csv`)), { columns: true });
    const messages = exported("metrics").map(({ run_metrics }) => JSON.parse(run_metrics).exception_message);
    expect(messages.map(Boolean)).toEqual([false, true, true, true, true, false]);
    expect(exported("main")).toHaveLength(8);
    expect(exported("aggregate_rules")).toHaveLength(15);
    expect(exported("differences")).toContainEqual({
      reconciliation: "orders",
      fault: "threshold_mismatch",
      row: '{"id":"5"}',
      column: "n",
      source: "7",
      target: "9",
    });
    const tables = await sides.sql(onSpark ? `SHOW TABLES IN ${sides.prefix}` : `SHOW TABLES FROM ${sides.prefix}`);
    expect(tables).toHaveLength(6);
  });
});
