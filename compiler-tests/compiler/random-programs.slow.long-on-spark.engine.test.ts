import { expect, it } from "vitest";
import { BUILTINS } from "../../src/language/library/library.js";
import { describeOnEngine, onSpark } from "../support/environment.js";
import { ALL_INLINED, caseOf, faultsOf, OPTIMISATIONS } from "../support/random/cases.js";
import { isTelling } from "../support/random/comparison.js";
import { ALL_FORMS, OF_QUANTITIES } from "../support/random/programs.js";

/** To save time, every second form of units, states and lists is left to operands and to `npm run test:long`. */
const LEFT_OUT = new Set(OF_QUANTITIES.among.filter((_, index) => index % 2 === 1).map(String));

// By seed, which also chooses the optimisations. Spark's time goes into planning, which grows with the nesting and
// little with the width, so there one shallow program shows the whole grammar. With everything inlined, planning is
// slow on DuckDB too.
const SIZES = onSpark
  ? [
      { stride: 1, aggregations: 25, depth: 0 },
      { stride: 200, aggregations: 5, depth: 0 },
    ]
  : OPTIMISATIONS.map((each) => ({
      stride: OPTIMISATIONS.length,
      among: ALL_FORMS.filter((form) => !LEFT_OUT.has(String(form))),
      aggregations: 14,
      depth: each === ALL_INLINED ? 0 : 1,
    }));

describeOnEngine("random programs", () => {
  const cases = SIZES.map((size, seed) => caseOf(seed, { ...size, containers: 8 }));

  it("call every built-in", () => {
    const called = new Set(cases.flatMap((each) => [...each.called]));
    expect([...BUILTINS.keys()].filter((name) => !called.has(name))).toEqual([]);
  });

  it.each(["event", "signal", "histogram", "stats", "values", "check", "rainflow"])(
    "often have %s results that tell",
    (kind) => {
      const results = cases.flatMap((each) => each.results).filter((result) => result.kind === kind);
      expect(results.filter(isTelling).length / results.length).toBeGreaterThan(1 / 3);
    },
  );

  it("often have summaries with several groups, and checks with each verdict", () => {
    const summaries = cases.flatMap((each) => each.summaries);
    expect(summaries.filter(({ rows }) => rows.length > 1).length / summaries.length).toBeGreaterThan(1 / 3);
    const verdicts = cases.flatMap((each) => each.validations).map(({ isPassed }) => isPassed);
    expect(new Set(verdicts).size).toBe(2);
  });

  it.each(cases)("give the interpreter's results (seed $seed)", async (each) => {
    expect((await faultsOf(each)).join("\n\n")).toBe("");
  });
});
