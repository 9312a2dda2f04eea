import { beforeAll, expect, it } from "vitest";
import { readCases } from "../../src/language/test-blocks/cases.js";
import { analyse } from "../support/analysis.js";
import { describeOnDuckDb, describeOnEngine } from "../support/environment.js";
import { Workspace } from "../support/reports.js";
import { recording, referenceLayout, table, writeSilver } from "../support/silver.js";

const hours = (...values) => values.map((value, hour) => [hour * 3600, (hour + 1) * 3600, value]);
const close = (value) => expect.closeTo(value, 9);

/** One drive of three hours, as three loggers store it. Each channel is `name: [unit, values, labels by value]`. */
const LOGGERS = {
  1: {
    Speed: ["km/h", [50, 100, 120]],
    Oil: ["Â°C", [20, 90, 100]],
    Torque: ["Nm", [100, 200, 0]],
    Engine: ["RPM", [1500, 3000, 600]],
    Gear: ["", [0, 1, 7], { 0: "P", 1: "D'" }],
  },
  2: {
    VehSpd: ["mph", [50, 100, 120].map((kmh) => kmh / 1.609344)],
    Oil: ["degF", [68, 194, 212]],
    Torque: ["kN·m", [0.1, 0.2, 0]],
    Engine: ["1/min", [1500, 3000, 600]],
    Gear: ["", [5, 0, 7], { 0: "D'", 5: "P" }],
  },
  3: {
    VehSpd: ["kg", [1, 2, 3]],
    Speed: ["metres / second", [50, 100, 120].map((kmh) => kmh / 3.6)],
    Oil: ["K", [293.15, 363.15, 373.15]],
    Torque: ["N m", [100, 200, 0]],
    Engine: ["rad/s", [50 * Math.PI, 100 * Math.PI, 20 * Math.PI]],
    Gear: ["", [1, 2, 3], { 1: "P", 2: "D'", 3: "7" }],
  },
};

function silverOf(loggers, folder) {
  const fleet = Object.entries(loggers).map(([id, channels]) =>
    recording(
      Number(id),
      Object.fromEntries(Object.entries(channels).map(([name, [, values]]) => [name, hours(...values)])),
    ),
  );
  const channels = Object.entries(loggers).flatMap(([id, own]) =>
    Object.entries(own).map(([name, [unit, , labels = {}]], index) => ({ ids: [id, index + 1], name, unit, labels })),
  );
  const ids = "container_id BIGINT, channel_id INT";
  const channel_metrics = table(
    `${ids}, channel_name VARCHAR, unit VARCHAR`,
    channels.map((each) => [...each.ids, each.name, each.unit]),
  );
  const channel_states = table(
    `${ids}, value DOUBLE, label VARCHAR`,
    channels.flatMap((each) => Object.entries(each.labels).map((pair) => [...each.ids, ...pair])),
  );
  return writeSilver({ ...referenceLayout(fleet), channel_metrics, channel_states }, folder);
}

const changed = (id, name, channel) => ({ ...LOGGERS, [id]: { ...LOGGERS[id], [name]: channel } });

const SOURCE = `
  signal speed = channel(["Speed", "VehSpd"]).to("km/h")
  signal oil = channel("Oil").to("°C")
  signal power = (channel("Torque").to("Nm") * channel("Engine").to("rpm")).to("kW")
  signal gear = states(channel("Gear"))
  stats trip {
    measures: {
      km: integral(speed).to("km"), kw: max(power), kwh: integral(power).to("kWh"), warming: (max(oil) - min(oil)).to("°F")
      hot: duration(oil >= 90).to("h"), driving: duration(gear == "D'"), first: first_value(gear), last: last_value(gear)
    }
  }
  histogram speeds of speed { bins: [0, 50, 100, 120, 150], weight: duration.to("h") }
  summary by_gear { by: { gear: gear, start: first_value(gear) }, measures: { speed: mean(speed), trips: count(container) } }`;

describeOnEngine("one drive from three loggers", () => {
  let workspace;
  let report;
  beforeAll(async () => {
    workspace = new Workspace({ data: await silverOf(LOGGERS) });
    report = await workspace.succeed(SOURCE);
  });

  it("gives one set of results", async () => {
    const rows = await workspace.sql("SELECT * FROM gold_stats_aggregator_fact");
    for (const id of [1n, 2n, 3n]) {
      const own = rows.filter((row) => BigInt(row.container_id) === id);
      // 100 Nm at 50π rad/s are 5π kW, and 200 Nm at 100π rad/s are 20π kW.
      expect(Object.fromEntries(own.map((row) => [row.channel_name, row.statistic_value ?? row.string_value]))).toEqual(
        {
          km: close(270),
          kw: close(20 * Math.PI),
          kwh: close(25 * Math.PI),
          warming: close(144),
          hot: 2,
          driving: 3600,
          first: "P",
          last: "7",
        },
      );
    }
    expect(report.diagnostics.filter(({ code }) => /MDA4(0|2[7-9]|30)/.test(code))).toEqual([]);
  });

  it("puts a value that lies on an edge into the same bin, whatever its stored unit", async () => {
    const rows = await workspace.sql(
      "SELECT bin_ID AS bin, sum(hist_value) AS total FROM gold_histogram_fact GROUP BY bin_ID ORDER BY bin_ID",
    );
    expect(rows.map(({ total }) => total)).toEqual([0, 3, 3, 3]);
  });

  it("groups by labels, whatever their values", async () => {
    expect(await workspace.sql("SELECT * FROM gold_summary_by_gear ORDER BY gear")).toEqual([
      { gear: "7", start: "P", speed: 120, trips: 0 },
      { gear: "D'", start: "P", speed: 100, trips: 0 },
      { gear: "P", start: "P", speed: 50, trips: 3 },
    ]);
  });

  it("stores the units in the dimensions", async () => {
    expect(await workspace.sql("SELECT bins_unit, values_unit FROM gold_histogram_dimension")).toEqual([
      { bins_unit: "km/h", values_unit: "h" },
    ]);
    expect(await workspace.sql("SELECT values_unit FROM gold_stats_aggregator_dimension")).toEqual([
      { values_unit: "km: km; kw: kW; kwh: kWh; warming: Δ°F; hot: h" },
    ]);
  });
});

describeOnEngine("a stored unit that is missing or does not fit", () => {
  it("is named with its containers", async () => {
    const loggers = { ...changed(1, "Oil", [null, [1]]), 2: { Oil: ["bar", [1]] }, 3: { Oil: [null, [1]] } };
    const report = await new Workspace({ data: await silverOf(loggers) }).run(
      'stats s { measures: { top: max(channel("Oil").to("°C")) } }',
    );
    expect(report.diagnostics.find(({ code }) => code === "MDA427").message).toContain(
      'channel("Oil") cannot be converted to °C: it has "bar" in the container 2, no unit in the containers 1, 3.',
    );
  });
});

describeOnEngine("states in RAW silver", () => {
  it("are those of the lowest value at each time", async () => {
    const labels = ["a", "b", "c", "d"];
    const { channel_metrics, container_metrics } = referenceLayout([recording(1, { x: hours(0) })]);
    const ids = "container_id BIGINT, channel_id INT";
    const readings = labels.flatMap((_, second) =>
      [second, ...labels.keys()].filter((value) => value >= second).map((value) => [1, 1, second * 1e6, value]),
    );
    const data = await writeSilver({
      container_metrics,
      channel_metrics,
      channels: table(`${ids}, "timestamp" BIGINT, value DOUBLE`, [...readings, [1, 1, 4e6, 0]]),
      channel_states: table(
        `${ids}, value DOUBLE, label VARCHAR`,
        labels.map((label, value) => [1, 1, value, label]),
      ),
    });
    const workspace = new Workspace({ data }, { "mda.config.json": { query_engine: { data_type: "RAW" } } });
    const facts = await workspace.facts(
      'summary s { by: { x: states(channel("x")) }, measures: { seconds: duration() } }',
    );
    expect(facts.summary_s.sort((a, b) => a.x.localeCompare(b.x))).toEqual(labels.map((x) => ({ x, seconds: 1 })));
  });
});

describeOnDuckDb("stored units and labels", () => {
  it("convert a second time from whole degrees to whole degrees", async () => {
    const workspace = new Workspace({ data: await silverOf({ 1: { t: ["°F", [122, 131, 140]] } }) });
    const facts = await workspace.facts('stats s of channel("t").to("°F").to("°C") { statistics: [min, median, max] }');
    expect(facts.stats_aggregator_fact.map((row) => row.statistic_value).sort()).toEqual([50, 55, 60]);
  });

  it("are not given to a test in two units at once", async () => {
    const source =
      'signal v = channel("v")\ntest "t" {\n given v = [(0s, 1s, 36)]\n expect max(v.to("km/h") - v.to("m/s")) = 0\n}';
    expect(readCases(analyse(source).input).diagnostics).toMatchObject([{ code: "MDA218" }]);
  });

  const computed = async (workspace, { run_id }) =>
    (
      await workspace.sql(
        `SELECT DISTINCT CAST(container_id AS INT) AS id FROM gold_mda_state WHERE run_id = '${run_id}'`,
      )
    ).map(({ id }) => id);

  it("leave gold alone while one is wrong, and recompute only the container in which they change", async () => {
    const data = await silverOf(LOGGERS);
    const workspace = new Workspace({ data, incremental: true });
    await workspace.succeed(SOURCE);
    const before = await workspace.gold();
    await silverOf(changed(2, "Oil", ["bar", [68, 194, 212]]), data);
    expect((await workspace.run(SOURCE)).status).toBe("failed");
    expect(await workspace.gold()).toEqual(before);
    await silverOf(changed(2, "Oil", ["°F", [68, 194, 212]]), data);
    expect(await computed(workspace, await workspace.succeed(SOURCE))).toEqual([]);
    await silverOf(changed(2, "Oil", ["K", [68, 194, 212]]), data);
    expect(await computed(workspace, await workspace.succeed(SOURCE))).toEqual([2]);
    await silverOf(
      { ...changed(2, "Oil", ["K", [68, 194, 212]]), 3: { ...LOGGERS[3], Gear: ["", [1, 2, 3], { 1: "N" }] } },
      data,
    );
    expect(await computed(workspace, await workspace.succeed(SOURCE))).toEqual([3]);
  });

  it("take `assume` for a unit that is missing or unknown, and never for another", async () => {
    const units = { 1: null, 2: "furlongs", 3: "m/s" };
    const loggers = Object.fromEntries(Object.entries(units).map(([id, unit]) => [id, { v: [unit, [10]] }]));
    const source = 'stats s { measures: { top: max(channel("v").to("km/h", assume: "mph")) } }';
    const workspace = new Workspace({ data: await silverOf(loggers) });
    await workspace.succeed(source);
    const rows = await workspace.sql(
      "SELECT statistic_value AS top FROM gold_stats_aggregator_fact ORDER BY container_id",
    );
    expect(rows.map(({ top }) => top)).toEqual([16.09344, 16.09344, 36]);
    expect((await new Workspace({ data: await silverOf({ 1: { v: ["kg", [10]] } }) }).run(source)).status).toBe(
      "failed",
    );
  });

  it("warn of different units without `to`, of missing labels, and of a label that no container has", async () => {
    const loggers = { 1: LOGGERS[1], 2: { ...LOGGERS[2], Gear: ["", [1]] } };
    const { diagnostics } = await new Workspace({ data: await silverOf(loggers) }).succeed(`
      stats s { measures: { oil: max(channel("Oil")), rpm: max(channel("Engine")) } }
      event parked = states(channel("Gear")) in ["p", "P", "7"]`);
    const found = diagnostics.filter(({ code }) => /MDA4(2[89]|30)/.test(code)).map(({ message }) => message);
    expect(found.sort()).toEqual([
      expect.stringMatching(/Gear"\) has no labels .* such as 2/),
      expect.stringMatching(/Gear"\) is compared with "p", but .* Its labels are D', P\./),
      expect.stringMatching(
        /Oil"\) has different units: "degF" in 1 container \(such as 2\), "Â°C" in 1 container \(such as 1\)/,
      ),
    ]);
  });
});

describeOnEngine("what a run says of labels and units", () => {
  it("warns of a number that has different labels", async () => {
    const { diagnostics } = await new Workspace({ data: await silverOf(LOGGERS) }).succeed(
      'event e = channel("Gear") == 1',
    );
    expect(diagnostics.find(({ code }) => code === "MDA431").message).toContain(
      `one number means "D'" in the container 1 and "P" in the container 3`,
    );
  });

  it("says how to write a rotational speed", async () => {
    const source = 'stats s { measures: { top: max(channel("Engine").to("1/min")) } }';
    const { diagnostics } = await new Workspace({ data: await silverOf(LOGGERS) }).run(source);
    expect(diagnostics.find(({ code }) => code === "MDA427").message).toContain("write `rpm` or `rev/s`");
  });
});
