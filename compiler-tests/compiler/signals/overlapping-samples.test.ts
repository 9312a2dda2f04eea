import { describe, expect, it } from "vitest";
import { folderWith } from "../../support/environment.js";
import { Workspace } from "../../support/reports.js";
import { withDuckDb } from "../../support/silver.js";

// With only a few samples, DuckDB would not read them in the order of the file.
const SECONDS = 5000;

/** x and y are 5 throughout, in samples of 1 s. The file ends with the further samples of x, as `(start, end, value)`. */
async function factsWith(further, source) {
  const data = folderWith();
  await withDuckDb((sql) =>
    sql(`
COPY (SELECT 1 AS container_id, 0 AS start_ts, ${SECONDS * 1e6} AS stop_ts) TO '${data}/container_metrics.parquet';
COPY (FROM (VALUES (1, 1, 'x'), (1, 2, 'y')) t (container_id, channel_id, channel_name)) TO '${data}/channel_metrics.parquet';
COPY (
  SELECT 1 AS container_id, channel_id, a * 1000000 AS tstart, b * 1000000 AS tend, CAST(v AS DOUBLE) AS value
  FROM (
    SELECT 0 AS part, channel_id, n AS a, n + 1 AS b, 5 AS v FROM range(1, 3) c (channel_id), range(${SECONDS}) t (n)
    UNION ALL SELECT 1, 1, * FROM (VALUES ${further})
  ) ORDER BY part, channel_id, a
) TO '${data}/channels.parquet'`),
  );
  return new Workspace({ data }).facts(`signal x = channel("x")\nsignal y = channel("y")\n${source}`);
}

describe("samples that overlap change no result outside the time that they share", () => {
  it.each([
    ["a repeated sample", "(3, 4, 5)"],
    ["a sample with another value", "(3, 4, 0)"],
    ["a first sample with another value", "(0, 1, 0)"],
  ])("%s", async (_, further) => {
    for (const condition of ["x > 1", "x > 1 and y > 1", "x + y > 6"]) {
      // The second event makes the run keep the samples in which x is 0.
      const facts = await factsWith(further, `event high = ${condition}\nevent never = x < 1 and y < 1`);
      const lengths = facts.event_instance_fact.map(({ start_ts, end_ts }) => Number(end_ts - start_ts) / 1e6);
      expect([SECONDS - 1, SECONDS]).toContain(lengths.reduce((a, b) => a + b, 0));
    }
  });

  it.each([
    ["start together", "(0, 1, 0)"],
    ["lie within another", "(3, 4, 7), (10, 20, 8)"],
  ])("nor any of another channel, if they give instances that %s", async (_, further) => {
    const facts = await factsWith(
      further,
      `event parts = segments(x)
stats per_part of y during parts { statistics: [max] }
histogram all_of_y of y { bins: [0, 10] }`,
    );
    expect(facts.histogram_fact.map(({ hist_value }) => hist_value)).toEqual([SECONDS]);
  });
});

describe("where samples overlap, a condition on their channel holds if it does for any of them", () => {
  it("whatever else the report asks of the channel", async () => {
    const { event_instance_fact } = await factsWith("(3, 6, 0)", "event high = x > 1\nevent low = x < 1");
    const instances = event_instance_fact.map(({ start_ts, end_ts }) => `${start_ts / 1000000n}-${end_ts / 1000000n}`);
    expect(instances.sort()).toEqual([`0-${SECONDS}`, "3-6"]);
  });
});
