import { expect } from "vitest";
import { planSignals } from "../../../src/compiler/plan/signal-plan.js";
import { assumedSnapshot } from "../../../src/compiler/snapshot/snapshot.js";
import { DIALECTS } from "../../../src/sql/dialects.js";
import { tableDifferences } from "../../support/compare.js";
import { folderWith } from "../../support/environment.js";
import { Workspace } from "../../support/reports.js";
import { withDuckDb } from "../../support/silver.js";

/** Every strategy, on hundreds of instances and on samples of very different lengths. */
export const REPORT = `
signal fast = channel("fast")
signal medium = channel("medium")
signal slow = channel("slow")
signal once = channel("once")
event high = fast > 60 and medium <= 70
event flips = rising_edges(fast > 50)
event slices = windows(700ms)
histogram fast_bins of fast { bins: [0, 1, 7, 20.5, 33, 41, 58, 77, 100] }
histogram medium_in_high of medium during high { bins: 0..100 by 12.5 }
histogram slow_in_high of slow during high { bins: 0..100 by 10, closed: right }
histogram counted of once during high { bins: 0..100 by 50, weight: sum(once) }
histogram map of fast, medium { x_bins: 0..100 by 20, y_bins: 0..100 by 25 }
histogram halves of fast / 2, slow during high { x_bins: 0..50 by 10, y_bins: [0, 30, 100] }
stats per_high of fast, slow, once during high { statistics: [min, mean, count, end] }
stats per_slice of medium during slices { statistics: [median, sum] }
values at_flips of medium, slow at flips`;

/** Wandering whole values, with gaps and NULLs, in no order. The first container lies before 1970. */
export async function mixedRates(containers = 2) {
  const folder = folderWith();
  await withDuckDb((sql) =>
    sql(`
CREATE TABLE kinds AS FROM (VALUES (1, 'fast', 10000), (2, 'medium', 170000), (3, 'slow', 4100000), (4, 'once', 60000000)) t (channel_id, channel_name, period);
CREATE TABLE trips AS SELECT n AS container_id, n * 1000000000000 - 30000000 AS start_ts, start_ts + 60000000 AS stop_ts FROM range(${containers}) t (n);
COPY trips TO '${folder}/container_metrics.parquet';
COPY (SELECT container_id, channel_id, channel_name FROM trips, kinds) TO '${folder}/channel_metrics.parquet';
COPY (
  SELECT container_id, channel_id, start_ts + n * period AS tstart, tstart + period AS tend,
    CASE WHEN n % 97 <> 50 THEN round(50 + 30 * sin(n / 5 + container_id) + 20 * sin(n * n / 4001)) END AS value
  FROM trips, kinds, range(6000) t (n) WHERE n * period < 60000000 AND n % 211 <> 7 ORDER BY n * 7919 % 1009
) TO '${folder}/channels.parquet'`),
  );
  return folder;
}

const MEASURED = ["hist_value", "statistic_value", "valid_amount", "invalid_amount"];

/** The same rows, but for the rounding of sums. */
export function expectSameRows(actual, expected) {
  const differences = tableDifferences(actual, expected, { measured: MEASURED, tolerance: { absolute: 1e-9 } });
  expect(differences.slice(0, 6)).toEqual([]);
}

/** The plan of a full run of `source`, made without an engine. */
export async function signalPlanOf(source, { optimisations, target = "duckdb", isRaw = false } = {}) {
  const config = { query_engine: { data_type: isRaw ? "RAW" : "RLE" } };
  const project = await new Workspace({ data: folderWith(), config }).project(source);
  const dialect = DIALECTS[target];
  const snapshot = assumedSnapshot(project.settings.source.location, dialect);
  return planSignals(project, snapshot, { kind: "run", dialect, runId: "test", mode: { kind: "full" }, optimisations });
}

/** Samples in seconds. While y is high, from 1 s to 5 s, x is low for 1 s and high for 3 s. */
export const X_AND_Y = {
  x: [
    [0, 2, 1],
    [2, 6, 7],
  ],
  y: [
    [0, 1, 0],
    [1, 5, 2],
  ],
};
