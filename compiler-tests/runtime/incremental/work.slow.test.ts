import { beforeEach, describe, expect, it } from "vitest";
import { plan } from "../../../src/index.js";
import { Workspace } from "../../support/reports.js";
import { recording, referenceLayout, table, writeFleet, writeSilver } from "../../support/silver.js";

const SAMPLES = Array.from({ length: 10 }, (_, index) => [index, index + 1, index]);
const fleetOf = (count) => Array.from({ length: count }, (_, index) => recording(index + 1, { rpm: SAMPLES }));
const REPORT = `signal rpm = channel("rpm") { label: "RPM" }
event high = rpm > 4
histogram h of rpm during high { bins: 0..10 by 5 }
stats s of rpm during high { statistics: [start, mean] }`;

const reasons = ({ steps }) =>
  Object.fromEntries(
    steps.filter(({ step_id }) => !step_id.startsWith("signal")).map((step) => [step.step_name, step.reason]),
  );
const containersIn = async (workspace, name) =>
  (await workspace.sql(`SELECT count(DISTINCT container_id) AS n FROM gold_${name}`))[0].n;

describe("an incremental run", () => {
  let workspace;
  const preview = async (source, options) => {
    await workspace.project(source);
    return plan(workspace.file, { ...workspace.options, ...options });
  };

  beforeEach(async () => {
    workspace = new Workspace({ data: await writeFleet(fleetOf(99)), incremental: true });
    const first = await workspace.succeed(REPORT);
    expect(first).toMatchObject({
      intent: "initialize",
      summary: { records_in: 990 },
      state_transitions: [{ requested_mode: "incremental", effective_mode: "full" }],
    });
  });

  it("reads one container's samples of 100 if it is new, and none if nothing is", async () => {
    await writeFleet(fleetOf(100), workspace.options.data);
    expect((await preview(REPORT)).steps[0]).toEqual({
      step_id: "event:high",
      work: [{ reason: "new containers", containers: 1 }],
      changed_parts: [],
    });
    const second = await workspace.succeed(REPORT);
    expect([second.summary.records_in, second.summary.records_out, reasons(second).h]).toEqual([
      10,
      1 + 2 + 2,
      "new containers",
    ]);
    const third = await workspace.succeed(REPORT);
    expect([third.summary.records_in, third.summary.records_out, reasons(third).h]).toEqual([0, 0, "up to date"]);
  });

  it("reads no samples for a cosmetic edit, and relabels unselected containers too", async () => {
    const unreadable = table("container_id BIGINT, channel_id INT, tstart BIGINT, tend BIGINT, value DOUBLE", []);
    await writeSilver({ channels: unreadable }, workspace.options.data);
    const renamed = REPORT.replaceAll("high", "fast")
      .replace('"RPM"', '"Speed"')
      .replace("start", "first_value")
      .replace("stats s", "/// New.\nstats t");
    const report = await workspace.succeed(`containers where metric.container_id < 10\n${renamed}`);
    expect([report.summary.records_in, reasons(report)]).toEqual([0, { fast: "renamed", h: "renamed", t: "renamed" }]);
    const rows =
      await workspace.sql(`SELECT d.name, e.event_name, f.channel_name, aggregation_label, statistic_value, count(*) AS n
      FROM gold_stats_aggregator_fact f JOIN gold_stats_aggregator_dimension d USING (visual_id) JOIN gold_event_dimension e USING (event_id)
      JOIN gold_event_instance_fact USING (container_id, event_id, event_instance_id) GROUP BY ALL ORDER BY ALL`);
    expect(rows.map(Object.values)).toEqual([
      ["t", "fast", "Speed", "first_value", 5, 99n],
      ["t", "fast", "Speed", "mean", 7, 99n],
    ]);
  });

  it("recomputes only what changed, as `plan` says beforehand", async () => {
    const edited = `${REPORT.replace("by 5", "by 2").replace(/stats.*/, "")}\nevent low = rpm < 2`;
    const before = await workspace.gold();
    expect(await preview(edited)).toMatchObject({
      mode: "incremental",
      containers: 99,
      removed: ["stats:s"],
      steps: [
        { step_id: "event:high", work: [] },
        { step_id: "event:low", work: [{ reason: "new", containers: 99 }] },
        { step_id: "histogram:h", work: [{ reason: "changed", containers: 99 }], changed_parts: ["bins"] },
      ],
    });
    expect(await workspace.gold()).toEqual(before);
    expect(reasons(await workspace.succeed(edited))).toEqual({ high: "up to date", low: "new", h: "changed" });
    expect(await containersIn(workspace, "stats_aggregator_fact")).toBe(0n);
  });

  it("keeps unselected containers until they are pruned, also through a refresh", async () => {
    const filtered = `containers where metric.container_id <= 3\n${REPORT}`;
    const refreshed = await workspace.succeed(filtered, { refresh: ["h"] });
    expect([refreshed.intent, refreshed.summary.records_in, reasons(refreshed).high]).toEqual([
      "refresh",
      30,
      "not refreshed",
    ]);
    expect(await containersIn(workspace, "histogram_fact")).toBe(99n);
    expect((await preview(filtered)).unselected).toEqual({ containers: 96, deleted: false });
    expect((await workspace.succeed(filtered, { prune: true })).summary.records_in).toBe(0);
    for (const name of ["histogram_fact", "event_instance_fact", "measurement_dimension", "mda_state"])
      expect(await containersIn(workspace, name)).toBe(3n);
  });

  it("resumes a backfill after its last whole batch", async () => {
    const edited = REPORT.replace("> 4", "> 5");
    const stop = new AbortController();
    const stopped = await workspace.run(edited, {
      batchSize: 40,
      signal: stop.signal,
      onProgress: ({ batch }) => batch === 2 && stop.abort(),
    });
    expect(stopped.status).toBe("cancelled");
    expect((await workspace.succeed(edited, { batchSize: 40 })).summary.records_in).toBe(590);
    expect((await workspace.succeed(edited, { full: true, batchSize: 50 })).summary.records_in).toBe(990);
    expect(await containersIn(workspace, "event_instance_fact")).toBe(99n);
  });

  it("is what the config says, unless --full is given", async () => {
    const mode = async (enabled, options) =>
      (await preview(REPORT, { config: { incremental: { enabled } }, ...options })).mode;
    expect([
      await mode(false),
      await mode(true, { incremental: false }),
      await mode(true, { full: true }),
      await mode(undefined),
    ]).toEqual(["full", "incremental", "full", "incremental"]);
  });

  it("tells the tag `-` from no tag", async () => {
    const source = `${REPORT}\nevent tagged = high and tag.fault != "none"`;
    await workspace.succeed(source);
    await writeFleet([recording(1, { rpm: SAMPLES }, { tags: { fault: "-" } })], workspace.options.data);
    expect((await workspace.succeed(source)).summary.records_out).toBe(1);
  });

  it("warns if silver has no last-modified column", async () => {
    const container_metrics = table("container_id BIGINT, start_ts BIGINT, stop_ts BIGINT", [[1, 0, 1e7]]);
    await writeSilver({ ...referenceLayout(fleetOf(1)), container_metrics }, workspace.options.data);
    expect((await workspace.succeed(REPORT)).diagnostics).toMatchObject([{ code: "MDA414", severity: "warning" }]);
  });
});
