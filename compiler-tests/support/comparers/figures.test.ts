// The comparers of our results with those of other tools.
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { compare as compareCounts } from "../../../benchmarks/reconcile/compare.mjs";
import { compare as compareWithBaseline } from "../../../benchmarks/signals/compare.mjs";
import { show } from "../compare.js";
import { folderWith } from "../environment.js";
import { figureDifferences } from "../figures.js";
import { recordOf, seconds } from "../reading.js";
import { NOT_FIVE, NOT_ZERO } from "./values.js";

describe("the comparison with published figures", () => {
  const figure = (key, value, more) => ({ name: "bins", container_id: "1", key, value, ...more });
  const passes = (actual, published) => figureDifferences(actual, published, ["bins"]).length === 0;
  /** Figures come from CSV files, so a number's text is that number. */
  const wrongFor = (right, others) => [...others.filter((value) => value !== right), "NaN", "Infinity", " ", "x"];

  it("allows for rounding, and for what is not published", () => {
    const ours = [figure("a", "5.0009"), figure("b", 0), figure("a", 7, { container_id: "2" })];
    expect(passes(ours, [figure("a", "5")])).toBe(true);
    expect(passes([figure("a", "5.0011")], [figure("a", "5")])).toBe(false);
  });

  it.each([
    ["5", NOT_FIVE],
    ["0", NOT_ZERO],
  ])("takes nothing else for %s, on either side", (right, others) => {
    for (const value of wrongFor(right, others)) {
      expect(passes([figure("a", value)], [figure("a", right)]), show(value)).toBe(false);
      expect(passes([figure("a", right)], [figure("a", value)]), show(value)).toBe(false);
    }
  });

  it("takes nothing but 0 where a complete list has no figure", () => {
    for (const value of wrongFor("0", NOT_ZERO))
      expect(passes([figure("a", 5), figure("b", value)], [figure("a", "5")]), show(value)).toBe(false);
  });

  it("notices a figure that is missing, misplaced or there twice, and that none is published", () => {
    const five = figure("a", "5");
    for (const actual of [
      [],
      [figure("b", "5")],
      [{ ...five, container_id: "2" }],
      [five, five],
      [five, figure("a", "0")],
    ])
      expect(passes(actual, [five]), show(actual)).toBe(false);
    expect(passes([], [])).toBe(false);
  });
});

describe("reading results for a comparison", () => {
  it("takes nothing but a stored time for one", () => {
    expect(seconds(1_500_000n)).toBe(1.5);
    for (const value of [null, undefined, "", "0", false, Number.NaN])
      expect(() => seconds(value)).toThrow("not a time");
  });

  it("hides no row that stands twice", () => {
    expect(
      recordOf([
        ["min", 1],
        ["max", 1],
      ]),
    ).toEqual({ min: 1, max: 1 });
    expect(() =>
      recordOf([
        ["min", 0],
        ["min", 1],
      ]),
    ).toThrow("twice");
  });
});

describe("the benchmark of signals", () => {
  /** Both sides are pairs of a bin and its figure. */
  function compare(ours, theirs) {
    const lines = [
      "container_id,kind,name,key,value",
      ...theirs.map(([key, value]) => `1,histogram,h,${key},${value}`),
    ];
    const bench = { rows: () => ours.map(([key, figure]) => ({ id: `1|histogram|h|${key}`, figure })) };
    return compareWithBaseline(bench, "DuckDB", "w", join(folderWith({ "b.csv": lines.join("\n") }), "b.csv"));
  }

  it("takes only the baseline's number for it", async () => {
    expect(
      await compare(
        [
          [0, 5 + 1e-9],
          [1, 0],
        ],
        [
          [1, "0.0"],
          [0, "5.0"],
        ],
      ),
    ).toBe(2);
    for (const [right, others] of [
      [5, NOT_FIVE],
      [0, NOT_ZERO],
    ]) {
      for (const value of others)
        await expect(compare([[0, value]], [[0, right]]), show(value)).rejects.toThrow("baseline");
    }
    for (const cell of ["", "nan", "inf", "Infinity"])
      await expect(compare([[0, 0]], [[0, cell]])).rejects.toThrow("baseline");
    await expect(compare([[0, 1.7e15]], [[0, 1.7e15 + 1]])).rejects.toThrow("baseline");
  });

  const [a, b] = [
    [0, 5],
    [1, 5],
  ];
  it.each([
    ["a missing figure", [a], [a, b]],
    ["an extra figure", [a, b], [a]],
    ["a figure twice in gold", [a, a], [a, b]],
    ["a figure twice in the baseline", [a], [[0, 7], a]],
    ["no figure on either side", [], []],
  ])("notices %s", (_, ours, theirs) => expect(compare(ours, theirs)).rejects.toThrow("baseline"));
});

it("the benchmark of reconciliations notices other counts, and that both tools found nothing", () => {
  const counts = { columns: { c0: 5 }, missing_in_source: 5, missing_in_target: 5 };
  expect(() => compareCounts(structuredClone(counts), counts)).not.toThrow();
  const changes = NOT_FIVE.flatMap((value) => [
    { columns: { c0: value } },
    { missing_in_source: value },
    { missing_in_target: value },
  ]);
  for (const change of [...changes, { columns: {} }, { columns: { c0: 5, c1: 1 } }])
    expect(() => compareCounts({ ...counts, ...change }, counts), show(change)).toThrow();
  for (const nothing of [{}, { columns: {}, missing_in_source: 0, missing_in_target: 0 }])
    expect(() => compareCounts(nothing, nothing)).toThrow("missed");
});
