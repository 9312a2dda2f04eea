import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { beforeAll, expect, it } from "vitest";
import { describeOnEngine } from "../../support/environment.js";
import { block, Sides, tableOf } from "./support.js";

const COLLIDING = { price_base: "INT", price_base_key: "INT", PRICE_MATCH: "VARCHAR", price: "INT" };
const LOOKALIKE = { id: "INT", a_base: "INT", a_compare: "INT", a_match: "BOOLEAN" };
const GROUPED = { sum_n_base: "VARCHAR", n: "INT" };
const TEXTS = { id: "INT", v: "VARCHAR" };

/** `note` differs in every row, `amount` only in row 15, `code` in rows 17 and 18, and `weight` is far off in row 19. */
const biased = (isTarget) => `SELECT i AS id, '${isTarget ? "y" : "x"}' AS note,
  CASE WHEN ${isTarget} AND i = 15 THEN 999 ELSE 100 END AS amount,
  CASE WHEN ${isTarget} AND i IN (17, 18) THEN 2 ELSE 1 END AS code,
  ${isTarget ? 50 : 0} AS height, CASE WHEN ${isTarget} AND i = 19 THEN 50 ELSE 0 END AS weight FROM range(20) t(i)`;

describeOnEngine("the samples of a run that is stopped during its last reconciliation", () => {
  let sides, exported;
  const differencesOf = (name) =>
    exported("differences")
      .filter(({ reconciliation }) => reconciliation === name)
      .map(({ fault, row, column, source, target }) => [fault, JSON.parse(row), column, source, target]);

  beforeAll(async () => {
    sides = await new Sides().write({
      colliding_s: tableOf(COLLIDING, [[1, 2, "false", 10]]),
      colliding_t: tableOf(COLLIDING, [[1, 2, "false", 11]]),
      lookalike_s: tableOf(LOOKALIKE, [[1, 2, 3, false]]),
      lookalike_t: tableOf(LOOKALIKE, []),
      grouped_s: tableOf(GROUPED, [["g", 1]]),
      grouped_t: tableOf(GROUPED, [["g", 2]]),
      texts_s: tableOf(TEXTS, [
        [1, null],
        [2, ""],
      ]),
      texts_t: tableOf(TEXTS, [
        [1, ""],
        [2, null],
      ]),
      biased_s: biased(false),
      biased_t: biased(true),
    });
    const stop = new AbortController();
    const rules = "aggregates: [min(note, by: [id]), sum(amount, by: [id])]";
    const renamed = (name, properties) => block("biased", properties).replace("`biased`", name);
    await sides.reconcile(
      block("colliding", "keys: [price_base, price_base_key, price_match]") +
        block("lookalike", "keys: [id]") +
        block("grouped", "report: aggregates, aggregates: [sum(n, by: [sum_n_base])]") +
        block("texts", "keys: [id]") +
        block("biased", `keys: [id], samples: 4, tolerance: { height: -1..1, weight: -1..1 }, ${rules}`) +
        renamed("single", "keys: [id], samples: 1, drop: [height, weight]") +
        renamed("stopped", "keys: [id]") +
        renamed("never", "keys: [id]"),
      {
        export: join(sides.folder, "export"),
        signal: stop.signal,
        onProgress: ({ id }) => id.endsWith("_stopped") && stop.abort(),
      },
    );
    // Only an empty field without quotes is NULL.
    const cast = (field, { quoting }) => (field === "" && !quoting ? null : field);
    exported = (name) => parse(readFileSync(join(sides.folder, "export", `${name}.csv`)), { columns: true, cast });
  });

  it("records the finished ones, and a failure for the rest", () => {
    expect(sides.report.status).toBe("cancelled");
    expect(sides.report.steps.map(({ status }) => status)).toEqual([
      ...Array(6).fill("succeeded"),
      "cancelled",
      "cancelled",
    ]);
    const verdicts = exported("metrics").map(({ run_metrics }) => JSON.parse(run_metrics));
    expect(verdicts.map(({ status, exception_message }) => [status, exception_message])).toEqual([
      ...Array(5).fill([false, ""]),
      [false, "The run was stopped, and left 2 reconciliations unfinished."],
    ]);
  });

  it("keeps a key that is named like a compared column's entry", async () => {
    expect((await sides.samples()).colliding.mismatch).toEqual([
      {
        price_base_key_key: "1",
        price_base_key: "2",
        price_match_key: "false",
        price_base: "10",
        price_compare: "11",
        price_match: "false",
      },
    ]);
    expect(differencesOf("colliding")).toEqual([
      ["mismatch", { price_base: "1", price_base_key: "2", price_match: "false" }, "price", "10", "11"],
    ]);
    expect(differencesOf("grouped")).toEqual([["mismatch", { sum_n_base: "g" }, "sum_n", "1", "2"]]);
  });

  it("takes no columns of a missing row for a pair of values", () => {
    expect(differencesOf("lookalike")).toEqual([
      ["missing_in_target", { id: "1", a_base: "2", a_compare: "3", a_match: "false" }, null, null, null],
    ]);
  });

  it("tells NULL from empty text", () => {
    expect(differencesOf("texts")).toEqual([
      ["mismatch", { id: "1" }, "v", null, ""],
      ["mismatch", { id: "2" }, "v", "", null],
    ]);
  });

  it("has a sample for each column and rule at fault, beyond the limit only where it must", () => {
    // A sample of one kind also lists its row's faults of the other kind.
    const kindOf = (column) => (["height", "weight"].includes(column) ? "threshold_mismatch" : "mismatch");
    const idsOf = (name, column) =>
      differencesOf(name)
        .filter(([fault, , own]) => own === column && fault === kindOf(column))
        .map(([, { id }]) => Number(id));
    const columns = ["note", "amount", "code", "height", "weight", "min_note", "sum_amount"];
    expect(Object.fromEntries(columns.map((column) => [column, idsOf("biased", column)]))).toEqual({
      note: [0, 1, 15, 17],
      amount: [15],
      code: [17],
      height: [0, 1, 2, 19],
      weight: [19],
      min_note: [0, 1, 2, 3],
      sum_amount: [15],
    });
    expect(idsOf("single", "note")).toEqual([0, 15, 17]);
  });
});
