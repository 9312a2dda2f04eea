import { beforeAll, expect, it } from "vitest";
import { describeOnEngine } from "../../support/environment.js";
import { Sides } from "./support.js";

/** Each column has a cell of the source, one of the target, and whether their rows differ. Their sums never do. */
const COLUMNS = {
  zeros: ["007", "7", true],
  plus: ["+7", "7", true],
  placeholder: ["N/A", "", true],
  placeholders: ["N/A", "NULL", true],
  empty_text: ['""', "", true],
  idle_zero: ["1.5", "1.50", false],
  same_zeros: ["-007.5", "-007.50", false],
  same_placeholder: ["N/A", "N/A", false],
};

describeOnEngine("two CSV files with aggregate rules", () => {
  const names = Object.keys(COLUMNS);
  const fileOf = (side, last, long) =>
    [
      `id,${names},other,long`,
      `1,${Object.values(COLUMNS).map((cells) => cells[side])},${last},${long}`,
      `2,${names.map(() => 1)},1,1`,
    ].join("\n");
  let result;

  beforeAll(async () => {
    const long = `1${"0".repeat(100_000)}`;
    const sides = new Sides({ "a.csv": fileOf(0, "007", `${long}1`), "b.csv": fileOf(1, "8", `${long}2`) });
    const rules = [...names.map((name) => `sum(${name})`), "count(placeholder)", "max(placeholder)", "sum(other)"];
    const properties = `keys: [id], types: { long: double }, aggregates: [${rules}]`;
    const text = `reconcile r { source: file("a.csv"), target: file("b.csv"), ${properties} }`;
    result = (await sides.reconcile(text, { dryRun: true })).r;
  });

  it("still tell rows apart that differ in more than the spelling of a number", () => {
    const differing = names.filter((name) => COLUMNS[name][2]).map((name) => [name, 1]);
    expect(result.columns).toEqual({ ...Object.fromEntries(differing), other: 1, long: 1 });
  });

  it("aggregate the numbers, and leave out the placeholders", () => {
    expect(result.aggregates.map(({ passed }) => passed)).toEqual([...names.map(() => true), true, true, false]);
  });
});
