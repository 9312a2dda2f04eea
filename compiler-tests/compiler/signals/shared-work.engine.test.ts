import fc from "fast-check";
import { expect, it } from "vitest";
import { describeOnDuckDb, describeOnEngine, onSpark } from "../../support/environment.js";
import { interpret } from "../../support/interpreter/interpret.js";
import { faultsOf } from "../../support/random/cases.js";
import { rolled } from "../../support/random/dice.js";
import { fleetOf } from "../../support/random/fleets.js";
import { PRELUDE } from "../../support/random/grammar.js";
import { signalPlanOf } from "./support.js";

// Random programs seldom repeat a formula, so they seldom meet the rules that share one.
const SOURCE = `${PRELUDE}
event busy = gear > 1
event slices = windows(1500ms)

signal product = a * b
histogram products of product { bins: -10..20 by 5 }
histogram products_in_busy of product during busy { bins: [-20, 0, 1, 2.5, 7], closed: right }
histogram product_sums of product during slices { bins: -10..20 by 10, weight: sum(product) }
stats per_busy of product during busy { statistics: [min, max, mean, count, sum, start, end] }
stats per_slice of product during slices { statistics: [mean, start] }
stats overall of product { statistics: [mean, count] }

signal either = if(a > 2, b, odometer)
stats either_per_busy of either during busy { statistics: [median, mean] }
histogram eithers of either { bins: 0..4 }

signal state = if(a > b + 1, 2, if(a * share > 0.5, 1, 0))
event low_state = state == 0
event high_state = state == 2 and gear > 0
histogram states of state { bins: 0..3, weight: integral(odometer) }
stats state_figures { measures: { mean_state: mean(state), pieces: count(state) } }

stats limited {
  measures: {
    mean_a: mean(a.where(busy))
    first_b: first_value(b.where(busy))
    last_b: last_value(b.where(a > 1 and gear < 3))
    middle: median(odometer.where(a > 1))
    total: sum(a.where(busy))
    sliced: count(a.where(slices))
  }
}
histogram a_bins of a { bins: 0..5 }
stats a_per_slice of a during slices { statistics: [min, mean, count, sum, start, end] }
stats a_overall of a { statistics: [mean, count, sum, start, end] }`;

async function expectRight(source, seed) {
  const [fleet] = fc.sample(
    rolled((dice) => fleetOf(dice, 12)),
    { seed, numRuns: 1 },
  );
  const each = { seed, fleet, source, optimisations: {}, writer: "DuckDB", ...interpret(source, fleet) };
  expect((await faultsOf(each)).join("\n\n")).toBe("");
}

describeOnEngine("steps that share work", () => {
  it("get one scan of their combined channels, and one set of stretches for their state", async () => {
    const { operators } = (await signalPlanOf(SOURCE)).lowering.schedule;
    const scan = operators.find(({ id }) => id === "combined_scan_cells").scan;
    expect(scan.histograms.map(({ consumer }) => consumer.name)).toEqual([
      "products",
      "products_in_busy",
      "product_sums",
      "eithers",
    ]);
    const [states] = operators.find(({ id }) => id === "timeline_bins").histograms;
    expect(states.consumer.axes[0].value).toMatchObject({ kind: "input", track: { kind: "runs" } });
  });

  it.each(onSpark ? [1] : [1, 2, 3, 4])("give the interpreter's results (seed %i)", (seed) =>
    expectRight(SOURCE, seed),
  );
});

const SHARING = `${PRELUDE}
event busy = gear > 1
signal product = a * b
histogram products of product { bins: -10..20 by 5 }`;

/** Steps that a scan may take, and steps that read its results again. */
const READERS = [
  "histogram in_busy of a during busy { bins: 0..5 }",
  "signal kept = product { persist: true }",
  "stats overall of product { statistics: [mean, max] }",
  ...["mean(odometer)", "max(product)", "mean(a.where(busy))"].flatMap((figure, n) => [
    `histogram share_${n} of product / ${figure} { bins: -2..2 }
histogram busy_share_${n} of product / ${figure} during busy { bins: -2..2 }`,
    `histogram fine_${n} of if(product >= ${figure}, 1, 2) { bins: 0..4 }
histogram map_${n} of if(product >= ${figure}, 1, 2), gear { x_bins: 0..4, y_bins: 0..4 by 2 }`,
    `histogram late_${n} of product { bins: -10..20 by 5, weight: integral(product.where(odometer > ${figure})) }`,
  ]),
];

describeOnDuckDb("steps that read a result of the work that they share", () => {
  it("can be planned in any combination", async () => {
    for (const readers of fc.sample(fc.subarray(READERS), { seed: 1, numRuns: 60 }))
      await expect(signalPlanOf([SHARING, ...readers].join("\n")), readers.join("\n")).resolves.toBeDefined();
  });

  it.each(fc.sample(fc.subarray(READERS, { minLength: 4 }), { seed: 2, numRuns: 4 }).map((readers, n) => [n, readers]))(
    "give the interpreter's results (combination %i)",
    (seed, readers) => expectRight([SHARING, ...readers].join("\n"), seed),
  );
});
