import fc from "fast-check";
import { beforeAll, expect, it } from "vitest";
import { describeOnEngine, onSpark } from "../../support/environment.js";
import { rolled } from "../../support/random/dice.js";
import { block, Sides, tableOf } from "./support.js";

const COLUMNS = { k1: "INT", k2: "VARCHAR", a: "INT", b: "INT", s: "VARCHAR", t: "VARCHAR", price: "INT" };
const EXACT = ["a", "b", "s", "t"];
const FAULTS = [
  "none",
  "none",
  "twice on both",
  "only source",
  "only target",
  "once more",
  "changed",
  "swapped",
  "outlying",
  "tolerated",
  "crowded",
];

/** Two tables, made key by key, and the counts that each key's planted fault adds. */
const planted = rolled(({ pick, chance, several, between }) => {
  const [source, target] = [[], []];
  const counts = {
    missing_in_source: 0,
    missing_in_target: 0,
    mismatch: 0,
    threshold_mismatch: 0,
    duplicate_keys: 0,
    columns: {},
  };
  const blame = (column) => {
    counts.columns[column] = (counts.columns[column] ?? 0) + 1;
  };
  const VALUES = { a: [null, 0, 1], b: [null, 0, 1], s: [null, "", "x", "x "], t: [null, "", "x", "xx"] };
  several(30, 60, (index) => {
    // Keys that a hash would confuse if it skipped NULLs.
    const key = { k1: index < 3 ? null : Math.floor(index / 3), k2: [null, "", "0"][index % 3] };
    const row = {
      ...key,
      ...Object.fromEntries(EXACT.map((name) => [name, pick(VALUES[name])])),
      price: between(0, 99),
    };
    const add = (ofSource, ofTarget, increments) => {
      source.push(...ofSource);
      target.push(...ofTarget);
      for (const [name, amount] of Object.entries(increments)) counts[name] += amount;
    };
    const fault = pick(FAULTS);
    if (fault === "none") add([row], [row], {});
    if (fault === "twice on both") add([row, row], [row, row], { duplicate_keys: 1 });
    if (fault === "only source") add([row], [], { missing_in_target: 1 });
    if (fault === "only target") add([], [row, row], { missing_in_source: 2, duplicate_keys: 1 });
    if (fault === "once more") add([row, row], [row], { missing_in_target: 1, duplicate_keys: 1 });
    if (fault === "tolerated") add([row], [{ ...row, price: row.price + pick([-2, 1]) }], {});
    if (fault === "crowded")
      add([row, { ...row, a: 7 }], [{ ...row, a: 8 }], {
        missing_in_target: 2,
        missing_in_source: 1,
        duplicate_keys: 1,
      });
    if (fault === "swapped") {
      add([{ ...row, a: null, b: 1 }], [{ ...row, a: 1, b: null }], { mismatch: 1 });
      ["a", "b"].forEach(blame);
    }
    if (fault === "changed" || fault === "outlying") {
      const changed = fault === "changed" || chance(50) ? [pick(EXACT)] : [];
      const other = { ...row, price: fault === "outlying" ? pick([null, row.price + 2, row.price - 3]) : row.price };
      for (const name of changed) other[name] = pick(VALUES[name].filter((value) => value !== row[name]));
      [...changed, ...(fault === "outlying" ? ["price"] : [])].forEach(blame);
      // A row that both sides have beside the pair cancels first.
      const shared = chance(30) ? [{ ...row, a: 9 }] : [];
      add([row, ...shared], [...shared, other], {
        mismatch: changed.length,
        threshold_mismatch: Number(fault === "outlying"),
        duplicate_keys: shared.length,
      });
    }
  });
  return {
    source,
    target: target.reverse(),
    counts: { ...counts, source_rows: source.length, target_rows: target.length },
  };
});

/** The rows that `one` has more often than `other`. */
function surplus(one, other) {
  const left = other.map((row) => JSON.stringify(row));
  return one.filter((row) => {
    const index = left.indexOf(JSON.stringify(row));
    return index < 0 || !left.splice(index, 1);
  }).length;
}

describeOnEngine("random tables with planted differences", () => {
  const worlds = fc.sample(planted, { seed: Number(process.env.MDA_SEED ?? 20240131), numRuns: onSpark ? 2 : 8 });
  let results;
  beforeAll(async () => {
    const table = (rows) =>
      tableOf(
        COLUMNS,
        rows.map((row) => Object.keys(COLUMNS).map((name) => row[name])),
      );
    const tables = worlds.flatMap(({ source, target }, index) => [
      [`w${index}_s`, table(source)],
      [`w${index}_t`, table(target)],
    ]);
    const sides = await new Sides().write(Object.fromEntries(tables));
    const blocks = worlds.flatMap((_, index) => [
      block(`w${index}`, "keys: [k1, k2], tolerance: { price: -1..2 }"),
      block(`w${index}`).replace(`\`w${index}\``, `keyless${index}`),
    ]);
    results = await sides.reconcile(blocks.join(""), { dryRun: true });
  });

  it.each(worlds.map((world, index) => [index, world]))(
    "gives the planted counts of world %i",
    (index, { source, target, counts }) => {
      const { passed, schema, aggregates, ...found } = results[`w${index}`];
      expect(found).toEqual(counts);
      expect(results[`keyless${index}`]).toMatchObject({
        missing_in_target: surplus(source, target),
        missing_in_source: surplus(target, source),
        mismatch: 0,
        duplicate_keys: null,
      });
    },
  );
});
