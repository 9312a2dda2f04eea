import { beforeEach, describe, expect, it } from "vitest";
import { Workspace } from "../../support/reports.js";
import { recording, table, writeFleet, writeSilver } from "../../support/silver.js";

/** Recording n lasts n seconds at the speed 10 n. The odd ones are from the north. */
const fleetOf = (count) =>
  Array.from({ length: count }, (_, index) => index + 1).map((n) =>
    recording(n, { speed: [[0, n, 10 * n]] }, { tags: { site: n % 2 ? "north" : "south" } }),
  );

const REPORT = `signal speed = channel("speed")
summary sites { by: { site: tag.site }, measures: { pace: integral(speed) / duration() } }
check slow for each container = max(speed) < 25 { threshold: 50%, severity: warning }`;
const NORTH = { site: "north", pace: (10 + 90) / 4 };
const SOUTH = { site: "south", pace: 20 };

describe("an incremental run of a summary and a check on each instance", () => {
  let workspace;
  /** How many samples a run reads, the summaries' tables after it, and the check's verdict. */
  async function after(source, options) {
    const { summary, validations } = await workspace.succeed(source, options);
    const [{ passed, instances }] = validations;
    const tables = await workspace.gold([], { withSummaries: true });
    return { read: summary.records_in, tables, verdict: [passed, instances.passed, instances.failed] };
  }
  const removeSamples = () => {
    const channels = table("container_id BIGINT, channel_id INT, tstart BIGINT, tend BIGINT, value DOUBLE", []);
    return writeSilver({ channels }, workspace.options.data);
  };

  beforeEach(async () => {
    workspace = new Workspace({ data: await writeFleet(fleetOf(3)), incremental: true });
    expect(await after(REPORT)).toEqual({ read: 3, tables: { summary_sites: [NORTH, SOUTH] }, verdict: [true, 2, 1] });
  });

  it("reads only a new recording's samples, and pools them with the stored parts", async () => {
    await writeFleet(fleetOf(5), workspace.options.data);
    const rows = [
      { site: "north", pace: (10 + 90 + 250) / 9 },
      { site: "south", pace: (40 + 160) / 6 },
    ].map(({ site, pace }) => ({ site, pace: expect.closeTo(pace, 9) }));
    expect(await after(REPORT)).toEqual({ read: 2, tables: { summary_sites: rows }, verdict: [false, 2, 3] });
  });

  it.each([
    ["top", "duration() } }", "duration() }, top: 1 }", { summary_sites: [NORTH] }],
    ["bottom", "duration() } }", "duration() }, bottom: 1 }", { summary_sites: [SOUTH] }],
    [
      "the arithmetic",
      "integral(speed) / duration()",
      "duration() - integral(speed)",
      {
        summary_sites: [
          { site: "north", pace: -96 },
          { site: "south", pace: -38 },
        ],
      },
    ],
    [
      "the columns' names",
      "site: tag.site }, measures: { pace",
      "place: tag.site }, measures: { kmh",
      { summary_sites: [NORTH, SOUTH].map(({ site, pace }) => ({ place: site, kmh: pace })) },
    ],
    ["the summary's name", "sites", "places", { summary_places: [NORTH, SOUTH] }],
    ["the summary into a comment", "summary", "//", {}],
  ])("needs no samples after an edit of %s", async (_, from, to, tables) => {
    await removeSamples();
    expect(await after(REPORT.replace(from, to))).toEqual({ read: 0, tables, verdict: [true, 2, 1] });
  });

  it("covers the selected recordings, as a filter comes and goes", async () => {
    await removeSamples();
    expect(await after(`containers where metric.container_id == 3\n${REPORT}`)).toEqual({
      read: 0,
      tables: { summary_sites: [{ site: "north", pace: 30 }] },
      verdict: [false, 0, 1],
    });
    expect(await after(REPORT)).toEqual({ read: 0, tables: { summary_sites: [NORTH, SOUTH] }, verdict: [true, 2, 1] });
  });

  it("computes again what was pruned, in batches", async () => {
    await after(`containers where metric.container_id == 3\n${REPORT}`, { prune: true });
    expect(await after(REPORT, { batchSize: 1 })).toEqual({
      read: 2,
      tables: { summary_sites: [NORTH, SOUTH] },
      verdict: [true, 2, 1],
    });
  });
});
