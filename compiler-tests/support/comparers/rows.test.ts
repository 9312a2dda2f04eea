// The comparers of whole tables: the shared one, and those of strategies, incremental runs and `mda smoke`.
import { describe, expect, it } from "vitest";
import { expectEqual } from "../../../src/cli/smoke/expect-equal.js";
import { expectSameRows } from "../../compiler/signals/support.js";
import { expectAsFresh, World } from "../../runtime/incremental/world.js";
import { isSameValue, show, tableDifferences } from "../compare.js";
import { CELLS, DIFFERENT_CELLS } from "./values.js";

const asFresh = (actual, expected, { validations = [], world = new World(), pruned } = {}) =>
  expectAsFresh({ gold: () => actual }, { validations }, world, { gold: expected, validations: [] }, { pruned });

const COMPARERS = {
  shared: (actual, expected) => expect(tableDifferences(actual, expected)).toEqual([]),
  strategies: expectSameRows,
  "incremental runs": asFresh,
  smoke: (actual, expected) => expectEqual("facts", actual.facts, expected.facts),
};

async function passes(compare, actual, expected) {
  try {
    await compare(actual, expected);
    return true;
  } catch (error) {
    // A comparer that crashes has not noticed the difference.
    expect(["AssertionError", "MdaError"]).toContain(error.name);
    return false;
  }
}

const row = (cells) => ({ container_id: 1n, ...cells });
const facts = (...rows) => ({ facts: rows });

describe.each(Object.entries(COMPARERS))("the comparer `%s`", (name, compare) => {
  it.each(["hist_value", "label"])("tells all kinds of value apart in a column %s", async (column) => {
    const same = facts(...CELLS.map((cell) => row({ [column]: cell })));
    expect(await passes(compare, structuredClone(same), same)).toBe(true);
    for (const [actual, expected] of DIFFERENT_CELLS) {
      const verdict = await passes(compare, facts(row({ [column]: actual })), facts(row({ [column]: expected })));
      expect(verdict, `${show(actual)} for ${show(expected)}`).toBe(false);
    }
  });

  const [a, b] = [row({ hist_value: 1 }), row({ hist_value: 2 })];
  it.each([
    ["a missing row", [a], [a, b]],
    ["no row", [], [a]],
    ["an extra row", [a, b], [a]],
    ["a row twice", [a, a], [a]],
    ["the wrong row twice", [a, a, b], [a, b, b]],
    ["one row twice in the place of another", [a, b], [a, a]],
    ["a missing column", [row({})], [row({ hist_value: null })]],
    ["an extra column", [row({ hist_value: null })], [row({})]],
  ])("notices %s", async (_, actual, expected) => {
    expect(await passes(compare, facts(...actual), facts(...expected))).toBe(false);
  });

  // The smoke test compares one table at a time with fixed figures.
  if (name === "smoke") return;
  it("fails on NaN on both sides, on no rows at all, and on other tables", async () => {
    const broken = facts(row({ hist_value: Number.NaN }));
    expect(await passes(compare, broken, broken)).toBe(false);
    expect(await passes(compare, facts(), facts())).toBe(false);
    expect(await passes(compare, { ...facts(a), other: [b] }, facts(a))).toBe(false);
    expect(await passes(compare, facts(a), { ...facts(a), other: [] })).toBe(false);
    expect(await passes(compare, facts(b, a), facts(a, b))).toBe(true);
  });
});

it("allows for rounding only between finite numbers, and only in measured columns", async () => {
  const near = (column, value) => passes(expectSameRows, facts({ [column]: value }), facts({ [column]: 1 }));
  expect([await near("hist_value", 1 + 5e-10), await near("hist_value", 1 + 2e-9)]).toEqual([true, false]);
  expect(await near("lower_bound", 1 + 5e-10)).toBe(false);
  const tolerance = { relative: 1e-9 };
  expect([1e12 + 100, 1e12 + 2000].map((value) => isSameValue(value, 1e12, tolerance))).toEqual([true, false]);
  expect(DIFFERENT_CELLS.filter(([actual, expected]) => isSameValue(actual, expected, tolerance))).toEqual([]);
});

describe("the comparer of incremental runs", () => {
  const world = new World();
  world.containers.delete(3);
  const withRowOf = (id, pruned) =>
    passes(
      (actual, expected) => asFresh(actual, expected, { world, pruned }),
      facts(row({}), { container_id: id }),
      facts(row({})),
    );

  it("overlooks only the rows of a container that has left, and those only until pruning", async () => {
    expect([await withRowOf(3n, false), await withRowOf(3n, true)]).toEqual([true, false]);
    for (const id of [2n, 9n, 3, "3", null]) expect(await withRowOf(id, false), show(id)).toBe(false);
  });

  it("notices another verdict", async () => {
    const compare = (actual, expected) => asFresh(actual, expected, { validations: [{ passed: true }] });
    expect(await passes(compare, facts(row({})), facts(row({})))).toBe(false);
  });
});
