import { describe, expect, it } from "vitest";
import { storedOperators } from "../../../src/compiler/signals/inlining.js";
import { ALL_INLINED } from "../../support/random/cases.js";
import { Workspace } from "../../support/reports.js";
import { recording, referenceLayout, table, writeFleet, writeSilver } from "../../support/silver.js";
import { signalPlanOf, X_AND_Y } from "./support.js";

const SIGNALS = 'signal x = channel("x")\nsignal y = channel("y")\n';
const DURING = `${SIGNALS}event e = y > 1\nhistogram h of x during e { bins: 0..10 by 5 }`;

async function planOf(source, options) {
  const { lowering, units } = await signalPlanOf(source, options);
  return { units, stored: [...storedOperators(lowering, units)].map(({ id }) => id) };
}

describe("by default, the summaries of a second scan", () => {
  const EVENT = `${SIGNALS}event e = y > mean(y)\n`;
  const HISTOGRAM = "histogram h of x during e { bins: 0..10 by 5 }\n";
  const stats = (statistics) => `stats s of x during e { statistics: [${statistics}] }\n`;

  it.each([
    ["inlined if one statement reads them once", HISTOGRAM, { spark: false, duckdb: false }],
    ["stored if two statements read them", HISTOGRAM + stats("mean"), { spark: true, duckdb: true }],
    // A median and a mean take separate pipelines.
    ["stored only on Spark if one statement reads them twice", stats("mean, median"), { spark: true, duckdb: false }],
  ])("are %s", async (_, source, isStoredOn) => {
    for (const [target, isStored] of Object.entries(isStoredOn)) {
      const { stored } = await planOf(EVENT + source, { target });
      expect(stored.includes("event_scan_cells"), target).toBe(isStored);
    }
  });
});

describe("by default, the bins of a scan", () => {
  it("are inlined if its summaries are stored", async () => {
    expect((await planOf(`${SIGNALS}histogram h of x { bins: 0..10 by 5 }`)).stored).toEqual(["scan_cells"]);
  });

  it.each([false, true])("are stored if they hold the scan itself (RAW points: %s)", async (isRaw) => {
    const source = `${SIGNALS}event e = y > mean(y)\nhistogram h of x during e { bins: 0..10 by 5 }`;
    expect((await planOf(source, { isRaw })).stored).toContain("event_scan_bins");
  });
});

describe("inlining wherever possible", () => {
  it("stores only the masks, and what the run's counts are read from", async () => {
    const options = { optimisations: ALL_INLINED, isRaw: true };
    expect((await planOf(DURING, options)).stored).toEqual(["scan_masks", "scan_cells"]);
    // A sum may overflow, which the run reports from the stored result.
    const summed = `${SIGNALS}stats s of x { statistics: [sum] }`;
    expect((await planOf(summed, options)).stored).toEqual(["scan_cells", "scan_values"]);
  });

  it("keeps the plan units and their steps", async () => {
    const stepsOf = async (optimisations) =>
      (await planOf(DURING, { optimisations })).units.map(({ id, stepIds }) => [id, stepIds]);
    expect(await stepsOf(ALL_INLINED)).toEqual(await stepsOf({ inlining: false }));
  });

  // The event has the name of the result that holds it, and so do the relations that are named after the event.
  const SOURCE = DURING.replace(/\be\b/g, "level_1");
  const binsOf = async (workspace) => {
    const rows = await workspace.sql("SELECT hist_value FROM gold_histogram_fact ORDER BY container_id, bin_id");
    return rows.map(({ hist_value }) => hist_value);
  };

  it("commits a full and an incremental run, whose report says what was not stored", async () => {
    const data = await writeFleet([recording(1, X_AND_Y)]);
    const workspace = new Workspace({ data });
    const report = await workspace.run(SOURCE, {}, { optimisations: ALL_INLINED });
    expect(await binsOf(workspace)).toEqual([1, 3]);
    const handOver = report.artifacts.find(({ producer }) => producer === "event:level_1");
    expect(handOver).toMatchObject({ consumer: "histogram:h", strategy: "inlined", materialized: false });

    await writeFleet([recording(1, X_AND_Y), recording(2, { ...X_AND_Y, y: [[0, 6, 2]] })], data);
    const next = await workspace.run(SOURCE, { incremental: true }, { optimisations: ALL_INLINED });
    expect([next.status, next.summary.records_in]).toEqual(["succeeded", 3]);
    expect(await binsOf(workspace)).toEqual([1, 3, 2, 4]);
  });

  it("turns RAW points into samples in each statement that reads them", async () => {
    const points = table("container_id BIGINT, channel_id INT, timestamp BIGINT, value DOUBLE", [
      [1, 1, 0, 1],
      [1, 1, 2e6, 7],
      [1, 1, 6e6, 7],
      [1, 2, 0, 0],
      [1, 2, 1e6, 2],
      [1, 2, 5e6, 2],
    ]);
    const data = await writeSilver({ ...referenceLayout([recording(1, X_AND_Y)]), channels: points });
    const workspace = new Workspace({ data, config: { query_engine: { data_type: "RAW" } } });
    await workspace.run(SOURCE, {}, { optimisations: ALL_INLINED });
    expect(await binsOf(workspace)).toEqual([1, 3]);
  });
});
