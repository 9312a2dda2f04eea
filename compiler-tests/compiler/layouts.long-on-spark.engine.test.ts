import { describe, expect, it } from "vitest";
import { idOfName } from "../../src/language/ir/hash.js";
import { describeOnDuckDb, describeOnEngine, onSpark } from "../support/environment.js";
import { LAYOUTS, ORIGIN } from "../support/layouts.js";
import { Workspace } from "../support/reports.js";
import { recording, referenceLayout, table, writeFleet, writeSilver } from "../support/silver.js";

const sorted = (rows) => rows.sort((a, b) => (String(a) < String(b) ? -1 : 1));

describeOnEngine("the same recordings give the same facts in every layout", () => {
  const report = (select) => `
    containers where tag.site == "north"
    signal rpm = ${select("rpm")}
    event high = rpm > 1500
    event trip = container
    histogram h of rpm { bins: [0, 1500, 3000] }`;

  it.each(Object.keys(LAYOUTS))("%s", async (name) => {
    const { tables, query_engine, select = (channel) => `channel("${channel}")`, perSecond = 1e6 } = LAYOUTS[name];
    const workspace = new Workspace({ data: await writeSilver(tables), config: { query_engine } });
    const facts = await workspace.facts(report(select));
    const seconds = (time) =>
      (typeof time === "bigint" ? Number(time - BigInt(ORIGIN) * BigInt(perSecond)) : time - ORIGIN * perSecond) /
      perSecond;
    const instances = (event) =>
      sorted(
        facts.event_instance_fact
          .filter((row) => row.event_id === idOfName(event))
          .map((row) => [Number(row.container_id), seconds(row.start_ts), seconds(row.end_ts)]),
      );
    expect(instances("high")).toEqual([
      [1, 2, 5],
      [1, 7, 9],
      [2, 100, 103],
    ]);
    expect(instances("trip")).toEqual([
      [1, 0, 10],
      [2, 100, 104],
    ]);
    expect(sorted(facts.histogram_fact.map((row) => [Number(row.container_id), row.bin_id, row.hist_value]))).toEqual([
      [1, 0, 3],
      [1, 1, 5],
      [2, 0, 1],
      [2, 1, 3],
    ]);
  });
});

const TAGS = {
  1: { n: "10", x: "2.5", at: "2025-04-27T05:20:54Z", s: "a" },
  2: { n: "9", x: "-.5", at: "2025-04-27 07:00+02:00", s: "b" },
  3: { n: "1.5", x: "1e3", at: "27.04.2025", s: "" },
  4: { at: "2025-04-28" },
  5: { n: " 7", x: "NaN", at: "2025-02-30" },
};

async function taggedFleet() {
  const tables = referenceLayout(
    Object.entries(TAGS).map(([id, tags]) => recording(Number(id), { rpm: [[0, 1, 1]] }, { tags })),
  );
  const rows = [1, 2, 3, 4, 5].map((id) => [
    id,
    id * 1e6,
    id * 2e6,
    `2025-01-0${id} 12:00:00`,
    id === 5 ? null : `car ${id}`,
    id * 1.5,
  ]);
  const columns =
    "container_id INT, start_ts BIGINT, stop_ts BIGINT, recorded TIMESTAMP, vehicle_key VARCHAR, mass DECIMAL(5, 1)";
  return writeSilver({ ...tables, container_metrics: table(columns, rows) });
}

describeOnEngine("tags", () => {
  it("read as numbers and times only if they are plainly that", async () => {
    const facts = await new Workspace({ data: await taggedFleet() }).facts(`
      stats s { measures: { x: tag.x, late: if(tag.at > @2025-04-27T05:00:00Z, 1, 0), old: if(metric.recorded <= @2025-01-02T12:00:00, 1, 0) } }`);
    const values = (name) =>
      sorted(
        facts.stats_aggregator_fact
          .filter((row) => row.channel_name === name)
          .map((row) => [row.container_id, row.statistic_value]),
      ).map(([, value]) => value);
    expect(values("x")).toEqual([2.5, -0.5, null, null, null]);
    expect(values("late")).toEqual([1, 0, null, 1, null]);
    expect(values("old")).toEqual([1, 1, 0, 0, 0]);
  });
});

describeOnDuckDb("container filters", () => {
  const tag = (tag_name, comparator, value, cast_type) => ({ tag_name, comparator, value, cast_type });
  const metric = (column_name, comparator, value, value_type) => ({ column_name, comparator, value, value_type });
  it.each([
    [{ tag_filters: [[tag("n", ">", 8, "int")]] }, "", [1, 2]],
    [{ tag_filters: [[tag("n", ">", "8")]] }, "", [2]],
    [{ tag_filters: [[tag("n", "<", 2, "double")]] }, "", [3]],
    [{ tag_filters: [[tag("s", "!=", "a")]] }, "", [2, 3]],
    [{ tag_filters: [[tag("at", "<=", "2025-04-27T05:20:54.000Z", "timestamp")]] }, "", [1, 2]],
    [{ tag_filters: [[tag("s", "==", "a"), tag("n", "==", 9, "int")], [tag("s", "==", "")]] }, "", [3]],
    [
      { metric_filters: [[metric("RECORDED", ">=", "2025-01-04T12:00:00Z", "timestamp")], [metric("mass", "<", 2)]] },
      "",
      [1, 4, 5],
    ],
    [
      { metric_filters: [[metric("vehicle_key", "!=", "car 1", "string")]], tag_filters: [[tag("n", ">=", 0, "int")]] },
      "",
      [2],
    ],
    [
      { metric_filters: [[metric("container_id", ">", 1, "int")]] },
      'containers where tag.s in ["a", "b"] or metric.start_ts >= @1970-01-01T00:00:05Z',
      [2, 5],
    ],
  ])("%j %s", async (container_filters, where, selected) => {
    const facts = await new Workspace({ data: await taggedFleet(), config: { container_filters } }).facts(
      `${where}\nevent e = container`,
    );
    expect(facts.event_instance_fact.map((row) => Number(row.container_id)).sort()).toEqual(selected);
  });
});

describeOnEngine("RAW points", () => {
  it("hold until the next, up to max_gap, and the smallest of one timestamp counts", async () => {
    const points = [
      [0, 5],
      [1, 5],
      [2, 9],
      [2, 7],
      [3, 1, false],
      [4, 2, null],
      [5, 3],
      [20, 3],
      [21, "NaN"],
      [22, 4],
      [23, 8],
    ];
    const channels = table(
      'container_id BIGINT, channel_id INT, "timestamp" BIGINT, value DOUBLE, is_plausible BOOLEAN',
      points.map(([time, value, plausible = true]) => [1, 1, time, value, plausible]).reverse(),
    );
    const data = await writeSilver({ ...referenceLayout([{ id: 1, span: [0, 23], channels: { x: [] } }]), channels });
    const config = { query_engine: { data_type: "RAW", time_unit: "s", drop_implausible_data: true, max_gap: "3s" } };
    const facts = await new Workspace({ data, config }).facts('signal x = channel("x") { persist: true }');
    const samples = facts.calculated_channel_fact
      .map((row) => [row.tstart, row.tend, row.value])
      .sort((a, b) => a[0] - b[0]);
    expect(samples).toEqual([
      [0, 2, 5],
      [2, 3, 7],
      [5, 8, 3],
      [20, 21, 3],
      [22, 23, 4],
    ]);
  });
});

describe.skipIf(onSpark)("measurement dimensions", () => {
  const fleet = [recording(1, { rpm: [[0, 1, 1]] })];
  const container_metrics = table("container_id INT, start_ts BIGINT, stop_ts BIGINT, file_path VARCHAR", [
    [1, 0, 1e6, "/a.mf4"],
  ]);
  const run = async (measurement_dimensions) => {
    const workspace = new Workspace({
      data: await writeSilver({ ...referenceLayout(fleet), container_metrics }),
      config: { measurement_dimensions },
    });
    const report = await workspace.run("event e = container");
    return report.status === "succeeded" ? (await workspace.gold()).measurement_dimension : report.diagnostics;
  };

  it("are NULL by default where silver lacks them, and an error if named", async () => {
    expect(await run(undefined)).toEqual([{ container_id: 1n, vehicle_key: null, start_ts: 0n, stop_ts: 1_000_000n }]);
    expect(await run(["source_file_path"])).toEqual([{ container_id: 1n, source_file_path: "/a.mf4" }]);
    expect(await run(["vehicle_key"])).toMatchObject([
      { code: "MDA402", message: expect.stringContaining("vehicle_key") },
    ]);
  });

  it("follow the config in incremental runs, and keep the containers that are no longer selected", async () => {
    const workspace = new Workspace({ data: await writeFleet([...fleet, recording(2, {})]), incremental: true });
    await workspace.succeed("event e = container", { config: { measurement_dimensions: ["stop_ts"] } });
    await workspace.succeed("containers where metric.container_id == 2\nevent e = container", {
      config: { measurement_dimensions: ["vehicle_key", "stop_ts"] },
    });
    expect((await workspace.gold()).measurement_dimension).toEqual([
      { container_id: 1n, vehicle_key: null, stop_ts: 1_000_000n },
      { container_id: 2n, vehicle_key: "car 2", stop_ts: 1_000_000n },
    ]);
  });
});
