import { describe, expect, it } from "vitest";
import { queryOf } from "../../../src/compiler/signals/compute/operator-query.js";
import { findAll } from "../../../src/sql/walk.js";
import { caseOf, OPTIMISATIONS } from "../../support/random/cases.js";
import { REPORT, signalPlanOf } from "./support.js";

const SIGNALS = 'signal x = channel("x")\nsignal y = channel("y")\n';
const BINS = "{ bins: 0..10 by 5 }";

async function edgesOf(source) {
  const { schedule } = (await signalPlanOf(SIGNALS + source)).lowering;
  return schedule.operators.map(({ id, inputs }) => `${id} <- ${inputs.join(" ")}`.trim());
}

describe("the graph of operators", () => {
  it("lets one scan wait for the event that it clips samples to", async () => {
    expect(await edgesOf(`event e = y > 1\nhistogram h of x during e ${BINS}`)).toEqual([
      "samples <-",
      "runs <- samples",
      "level_1 <- runs",
      "scan_masks <- level_1",
      "scan_cells <- samples scan_masks",
      "scan_bins <- scan_cells",
    ]);
  });

  it("has a second scan if the event needs a result of the first", async () => {
    expect(await edgesOf(`event e = y > mean(y)\nhistogram h of x during e ${BINS}`)).toEqual([
      "samples <-",
      "scan_cells <- samples",
      "scan_values <- scan_cells",
      "level_1 <- samples scan_values",
      "event_scan_masks <- level_1",
      "event_scan_cells <- samples event_scan_masks",
      "event_scan_bins <- event_scan_cells",
    ]);
  });

  it("is plain data", async () => {
    const { operators } = (await signalPlanOf(REPORT)).lowering.schedule;
    expect(structuredClone(operators)).toStrictEqual(operators);
  });

  it.each(OPTIMISATIONS.map((optimisations, seed) => ({ seed, optimisations })))(
    "names as inputs all results that an operator's query reads, and runs them first (seed $seed)",
    async ({ seed, optimisations }) => {
      const { source } = caseOf(seed, { stride: 40, aggregations: 8, depth: 1, containers: 1 });
      const { lowering } = await signalPlanOf(source, { optimisations, isRaw: true });
      const { operators } = lowering.schedule;
      const idsByTable = new Map(operators.map(({ id }) => [lowering.layout.scratch(id).name.join(), id]));
      const earlier = [];
      for (const operator of operators) {
        const read = findAll(queryOf(lowering, operator), "table").flatMap(
          ({ name }) => idsByTable.get(name.join()) ?? [],
        );
        expect(operator.inputs, operator.id).toEqual(expect.arrayContaining(read));
        expect(earlier, operator.id).toEqual(expect.arrayContaining(operator.inputs));
        earlier.push(operator.id);
      }
      expect(earlier.length).toBeGreaterThan(3);
    },
  );
});
