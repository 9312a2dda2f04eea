// The helpers with which the tests of reconciliations state their tables and verdicts.
import { expect, it } from "vitest";
import { expectVerdict, over, Sides, tableOf } from "../../runtime/reconcile/support.js";
import { show } from "../compare.js";
import { NOT_ZERO } from "./values.js";

it("a verdict must have every expected count, and no other column at fault", () => {
  const verdict = { passed: false, mismatch: 0, columns: { a: 1 } };
  expect(() => expectVerdict({ ...verdict, source_rows: 3 }, verdict)).not.toThrow();
  const changes = [
    ...NOT_ZERO.map((mismatch) => ({ mismatch })),
    ...[true, null, undefined, 0].map((passed) => ({ passed })),
    ...[{}, null, { a: 2 }, { b: 1 }, { a: 1, b: 1 }].map((columns) => ({ columns })),
  ];
  for (const change of changes) expect(() => expectVerdict({ ...verdict, ...change }, verdict), show(change)).toThrow();
  expect(() => expectVerdict(verdict, {})).toThrow();
});

it("a reconciliation that could not run has no verdict to compare", async () => {
  const results = await new Sides().reconcile(over("SELECT 1 AS a", "SELECT a FROM absent"), { dryRun: true });
  expect(() => results.r).toThrow(/r has no result: MDA802/);
});

it("a table is refused if its rows have lost a cell or a digit", () => {
  const columns = { id: "bigint", v: "double" };
  expect(tableOf(columns, [["9007199254740993", 1e300]])).toContain("'9007199254740993'");
  expect(() => tableOf(columns, [[2 ** 53 + 1, 1]])).toThrow("as text");
  for (const row of [[1], [1, undefined], [1, 2, 3]]) expect(() => tableOf(columns, [row])).toThrow("does not fit");
});
