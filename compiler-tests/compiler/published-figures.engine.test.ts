import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { beforeAll, expect, it } from "vitest";
import { sparkBackend, warehouse } from "../engines/databricks/warehouse.js";
import { WorkspaceServer } from "../engines/databricks/workspace-server.js";
import { mda } from "../support/cli.js";
import { describeWithShared, folderWith, remote, SHARED } from "../support/environment.js";
import { figureDifferences } from "../support/figures.js";

const readCsv = (path) => parse(readFileSync(path), { columns: true });

describeWithShared("77 real drives", () => {
  const folder = folderWith();
  const gold = (entity) => readCsv(join(folder, "gold", `${entity}.csv`));
  let report;

  beforeAll(async () => {
    const files = [join(SHARED, "examples/seat-leon.mda"), "--data", join(SHARED, "data/kit-obd2/silver")];
    const args = ["run", ...files, "--export", "gold", "--format", "json"];
    // Spark is reached as a SQL warehouse is: by Databricks' driver, over TLS and Thrift.
    const server = remote && (await WorkspaceServer.start()).mount("/sql/", warehouse(sparkBackend(remote)));
    if (server) {
      writeFileSync(join(folder, "config.json"), JSON.stringify({ data: ".", engine: server.engine }));
      args.push("--config", "config.json");
    }
    const { status, stdout, stderr } = await mda(args, { cwd: folder }).finally(() => server?.stop());
    expect(status, stderr).toBe(0);
    report = JSON.parse(stdout);
  });

  /** Gold in the form of expected.csv: values by name, container and key. */
  function figures() {
    const names = new Map([
      ...gold("event_dimension").map((row) => [row.event_id, row.event_name]),
      ...["histogram", "histogram2d", "stats_aggregator"]
        .flatMap((kind) => gold(`${kind}_dimension`))
        .map((row) => [row.visual_id, row.name]),
    ]);
    const instances = gold("event_instance_fact");
    const starts = new Map(instances.map((row) => [`${row.event_id} ${row.event_instance_id}`, row.start_ts]));
    const statisticKey = (row) => {
      const start = starts.get(`${row.event_id} ${row.event_instance_id}`);
      const parts = {
        trip_stats: [row.channel_name, row.aggregation_label],
        window_stats: [start, row.aggregation_label],
        at_slow_down: [start, row.channel_name],
      };
      return parts[names.get(row.visual_id)].join("/");
    };
    return [
      ...instances.map((row) => [row.event_id, row, row.start_ts, row.end_ts]),
      ...gold("histogram_fact").map((row) => [row.visual_id, row, row.bin_id, row.hist_value]),
      ...gold("histogram2d_fact").map((row) => [row.visual_id, row, `${row.x_bin_id}/${row.y_bin_id}`, row.hist_value]),
      ...gold("stats_aggregator_fact").map((row) => [row.visual_id, row, statisticKey(row), row.statistic_value]),
    ].map(([id, { container_id }, key, value]) => ({ name: names.get(id), container_id, key, value }));
  }

  it("give every figure that Impulse publishes, within 1e-3", () => {
    const expected = readCsv(join(SHARED, "data/kit-obd2/expected.csv"));
    expect(expected.length).toBeGreaterThan(300);
    // For these, a container's list is complete: it has no other instance, and its other bins are 0.
    const complete = ["high_rpm", "fast_then_high_rpm", "rpm_distribution", "rpm_vs_speed"];
    expect(figureDifferences(figures(), expected, complete)).toEqual([]);
  });

  it("are counted in the run report as they are in gold", () => {
    const rows = figures();
    const stored = report.steps.filter(({ step_id }) => !step_id.startsWith("signal:"));
    expect(stored.map((step) => [step.step_name, step.status, step.records_out])).toEqual(
      stored.map(({ step_name }) => [step_name, "succeeded", rows.filter(({ name }) => name === step_name).length]),
    );
    expect(report.summary).toMatchObject({ containers: 77, records_out: rows.length });
  });

  it("have the ids and names that Impulse's dashboards use", () => {
    expect(gold("event_dimension").find((row) => row.event_name === "high_rpm")).toMatchObject({
      event_id: "479635942",
      event_description: "The engine turns faster than 2000 rpm.",
      required_channels: '["Engine RPM"]',
      attributes: "{}",
    });
    expect(Object.fromEntries(gold("event_dimension").map((row) => [row.event_name, row.event_type]))).toEqual({
      high_rpm: "BASIC_EVENT",
      trip: "CONTAINER_EVENT",
      slow_down: "POINTS_IN_TIME_EVENT",
      fast_then_high_rpm: "SEQUENCE_OF_EVENTS",
      five_minutes: "TIME_WINDOW_EVENT",
    });
    expect(gold("histogram_fact")[4]).toMatchObject({ bin_id: "4", bin_name: "2000.0-2500.0", event_id: "479635942" });
    expect(gold("histogram2d_dimension")[0]).toMatchObject({
      x_bins: "[2000,2500,3000,3500,4000,4500,5000]",
      y_bins_unit: "km/h",
    });
    expect(gold("measurement_dimension")).toHaveLength(77);
  });
});
