import fc from "fast-check";
import { expect, it } from "vitest";
import { describeOnEngine, onSpark } from "../../support/environment.js";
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

  it.skipIf(onSpark)(
    "give the interpreter's results if a state or a mask reads a result of the scan that waits for an event",
    async () => {
      const source = `${PRELUDE}
event busy = gear > 1
histogram in_busy of a during busy { bins: 0..5 }
signal state = if(a * b > mean(odometer), 1, 2)
histogram fine of state { bins: 0..4 }
histogram coarse of state { bins: 0..4 by 2 }
signal product = a * b
signal late = odometer > mean(odometer)
histogram products of product { bins: -10..20 by 5 }
histogram late_products of product { bins: -10..20 by 5, weight: integral(product.where(late)) }`;
      const [fleet] = fc.sample(
        rolled((dice) => fleetOf(dice, 12)),
        { seed: 1, numRuns: 1 },
      );
      const each = { seed: 1, fleet, source, optimisations: {}, writer: "DuckDB", ...interpret(source, fleet) };
      expect((await faultsOf(each)).join("\n\n")).toBe("");
    },
  );

  it.each(onSpark ? [1] : [1, 2, 3, 4])("give the interpreter's results (seed %i)", async (seed) => {
    const [fleet] = fc.sample(
      rolled((dice) => fleetOf(dice, 12)),
      { seed, numRuns: 1 },
    );
    const each = { seed, fleet, source: SOURCE, optimisations: {}, writer: "DuckDB", ...interpret(SOURCE, fleet) };
    expect((await faultsOf(each)).join("\n\n")).toBe("");
  });
});
