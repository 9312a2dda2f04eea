import { describe, expect, it } from "vitest";
import { folderWith } from "../../support/environment.js";
import { Workspace } from "../../support/reports.js";
import { withDuckDb } from "../../support/silver.js";

// DuckDB joins samples in the order in which its threads happen to read them. These files have many chunks and row groups.
const [CONTAINERS, SAMPLES, PERIOD] = [3, 30_000, 100];

/** In each period, x is 1 for the first 60 samples and then 0. y is 2 from half a sample after the 20th to the 80th. */
async function squareWaves(order) {
  const folder = folderWith();
  await withDuckDb((sql) =>
    sql(`
CREATE TABLE trips AS SELECT n AS container_id, 0 AS start_ts, ${(SAMPLES + 1) * 1e6} AS stop_ts FROM range(${CONTAINERS}) t (n);
CREATE TABLE kinds AS FROM (VALUES (1, 'x', 0), (2, 'y', 500000)) t (channel_id, channel_name, delay);
COPY trips TO '${folder}/container_metrics.parquet';
COPY (SELECT container_id, channel_id, channel_name FROM trips, kinds) TO '${folder}/channel_metrics.parquet';
COPY (
  SELECT container_id, channel_id, n * 1000000 + delay AS tstart, tstart + 1000000 AS tend,
    CAST(if(channel_id = 1, if(n % ${PERIOD} < 60, 1, 0), if(n % ${PERIOD} BETWEEN 20 AND 79, 2, 0)) AS DOUBLE) AS value
  FROM trips, kinds, range(${SAMPLES}) t (n) ORDER BY ${order}
) TO '${folder}/channels.parquet' (ROW_GROUP_SIZE 10000)`),
  );
  return folder;
}

const SOURCE = `
signal x = channel("x")
signal y = channel("y")
event both = x > 0 and y > 0
event product = x * y > 1
histogram products of x * y { bins: [0, 1, 3] }`;

describe("the order of the rows in a file changes no result", () => {
  it.each([
    ["by channel", "container_id, channel_id, tstart"],
    ["by time", "container_id, tstart"],
    ["backwards", "container_id, channel_id, tstart DESC"],
    ["in shuffled blocks", "hash(container_id, channel_id, n // 37), tstart"],
  ])("%s", async (_, order) => {
    const facts = await new Workspace({ data: await squareWaves(order) }).facts(SOURCE);
    const periods = SAMPLES / PERIOD;
    const bounds = facts.event_instance_fact.map(({ start_ts, end_ts }) =>
      [start_ts, end_ts].map((time) => (Number(time) / 1e6) % PERIOD).join(),
    );
    expect(bounds).toEqual(Array(2 * CONTAINERS * periods).fill("20.5,60"));
    const seconds = facts.histogram_fact.map(({ hist_value }) => hist_value).sort((a, b) => a - b);
    const [inside, outside] = [39.5 * periods, 60.5 * periods - 0.5];
    expect(seconds).toEqual([...Array(CONTAINERS).fill(inside), ...Array(CONTAINERS).fill(outside)]);
  });
});
