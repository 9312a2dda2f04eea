import { expect, it } from "vitest";
import { BUILTINS } from "../src/library/library.js";
import { caseOf, faultsOf } from "./random/cases.js";
import { isTelling } from "./random/comparison.js";
import { describeOnEngine, onSpark } from "./support/environment.js";

// Spark spends its time planning each level of nesting, so it gets one wide and shallow program.
const SEEDS = onSpark ? [0] : [0, 1, 2, 3];
const SIZE = onSpark
  ? { stride: 4, aggregations: 20, depth: 0, containers: 8 }
  : { stride: 4, aggregations: 30, depth: 1, containers: 8 };

describeOnEngine("random programs", () => {
  const cases = SEEDS.map((seed) => caseOf(seed, SIZE));

  it.skipIf(onSpark)("call every built-in", () => {
    const called = new Set(cases.flatMap((each) => [...each.called]));
    expect([...BUILTINS.keys()].filter((name) => !called.has(name))).toEqual([]);
  });

  it.each(["event", "signal", "histogram", "stats", "values", "check"])("often have %s results that tell", (kind) => {
    const results = cases.flatMap((each) => each.results).filter((result) => result.kind === kind);
    expect(results.filter(isTelling).length / results.length).toBeGreaterThan(1 / 3);
  });

  it.each(cases)("give the interpreter's results (seed $seed)", async (each) => {
    expect((await faultsOf(each)).join("\n\n")).toBe("");
  });
});
