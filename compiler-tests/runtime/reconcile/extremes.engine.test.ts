import { beforeAll, expect, it } from "vitest";
import { describeOnEngine } from "../../support/environment.js";
import { block, Sides, tableOf } from "./support.js";

const FUNCTIONS = ["min", "max", "sum", "avg", "mode", "stddev", "variance", "median"];
const groups = (values) =>
  tableOf(
    { g: "VARCHAR", x: "DOUBLE" },
    Object.entries(values).flatMap(([group, all]) => all.map((x) => [group, x])),
  );

describeOnEngine("aggregates of extreme doubles", () => {
  let sides, results;
  beforeAll(async () => {
    const alike = { nan: [1, "nan", 3], infinite: [1, "inf", 3], both: ["-inf", 2, "inf"], alone: ["nan"] };
    sides = await new Sides().write({
      odd_s: groups({ ...alike, one_sided: [1, 1, "nan"] }),
      odd_t: groups({ ...alike, one_sided: [1, 1, 1] }),
      huge_s: groups({ a: [1e308, 1e308] }),
      huge_t: groups({ a: [1.5e308, 1.5e308] }),
    });
    results = await sides.reconcile(
      block("odd", `report: aggregates, aggregates: [${FUNCTIONS.map((name) => `${name}(x, by: [g])`)}]`) +
        block("huge", "report: aggregates, aggregates: [sum(x)]"),
      { dryRun: true },
    );
  });

  it("finds NaN equal to NaN, and to nothing else", () => {
    // NaN is the largest value, so it leaves the minimum, the mode and the median of 1, 1, NaN at 1.
    expect(results.odd.aggregates.map(({ mismatch }) => mismatch)).toEqual([0, 1, 1, 1, 0, 1, 1, 0]);
  });

  it("does not let two sums agree because both overflow", () => {
    expect(sides.messages("MDA806")).toEqual([expect.stringContaining("sum(x) overflows a double")]);
  });
});
