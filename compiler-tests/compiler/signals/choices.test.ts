import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { rangesOf } from "../../../src/compiler/signals/silver/pruning.js";
import { explain } from "../../../src/index.js";
import { mda } from "../../support/cli.js";
import { Workspace } from "../../support/reports.js";
import { recording, referenceLayout, table, writeFleet, writeSilver } from "../../support/silver.js";

const SIGNALS = 'signal x = channel("x")\nsignal y = channel("y")\n';
const BINS = "{ bins: 0..10 by 5 }";

function fileOf(source) {
  const { file } = new Workspace();
  writeFileSync(file, SIGNALS + source);
  return file;
}

describe("the strategy of a step", () => {
  it.each([
    [`histogram it of x ${BINS}`, ["grouped_scan"]],
    [`event e = x > 1\nhistogram it of x during e ${BINS}`, ["grouped_scan"]],
    [`event e = y > 1\nhistogram it of x during e ${BINS}`, ["runs_first", "folded_join"]],
    ["event e = windows(1s)\nstats it of x during e { statistics: [mean] }", ["timeline", "folded_join"]],
    ["histogram it of x, y { x_bins: [0, 1], y_bins: [0, 1] }", ["runs_first"]],
    [`histogram it of x - y ${BINS}`, ["timeline"]],
    ["event it = x > 1 and y * 2 < 3", ["runs_first"]],
    ["event it = x > y", ["timeline"]],
    // Runs would hide the bounds of samples.
    ["histogram it of x, y { x_bins: [0, 1], y_bins: [0, 1], weight: sum(x) }", ["timeline"]],
  ])("%s", async (source, expected) => {
    const { steps } = await explain(fileOf(source));
    const { strategies } = steps.find(({ step_name }) => step_name === "it");
    expect(strategies.map(({ strategy }) => strategy)).toEqual(expected);
  });

  it("is told by mda explain, with its reason", async () => {
    const { stdout } = await mda(["explain", fileOf(`histogram h of x - y ${BINS}`)]);
    expect(stdout).toMatch(/histogram:h +timeline +it sorts the samples of x, y to pair them with other inputs/);
  });

  it.each([
    ["y > 1", ["runs", "timeline_1", "scan"]],
    ["y > mean(y)", ["scan", "timeline_1", "event_scan"]],
    ['sql("cbrt", y) > 1', ["scan", "timeline_1", "event_scan"]],
  ])("shares one scan with the event %s only if the scan can wait for it", async (event, expected) => {
    const { order } = await explain(fileOf(`event e = ${event}\nhistogram h of x during e ${BINS}`));
    expect(order.filter((id) => /scan|runs|timeline/.test(id))).toEqual(expected);
  });
});

describe("pruning", () => {
  const SOURCE = 'stats s of channel("x") { statistics: [max] }';
  const fleetOf = (...ids) => ids.map((id) => recording(id, { x: [[0, 1, 7]] }));

  async function scanOf(workspace, options) {
    const engine = await workspace.connect();
    const [sent, stream] = [[], engine.stream.bind(engine)];
    engine.stream = (sql) => sent.push(sql) && stream(sql);
    const report = await workspace.run(SOURCE, options, { connect: async () => engine });
    expect(report.status).toBe("succeeded");
    return { sql: sent.find((sql) => /^CREATE TABLE \S+scan_cells/.test(sql)), samples: report.summary.records_in };
  }

  it.each([
    [[1, 2], [3, 4, 9007199254740993n], />= 3 AND .* <= 4 OR .* = 9007199254740993\)/],
    [["a"], ["it's"], /container_id = 'it''s'/],
  ])("names only the containers that have work: %s", async (old, added, expected) => {
    const data = await writeFleet(fleetOf(...old));
    const workspace = new Workspace({ data });
    await workspace.succeed(SOURCE);
    await writeFleet(fleetOf(...old, ...added), data);
    const { sql, samples } = await scanOf(workspace, { incremental: true });
    expect(sql).toMatch(expected);
    expect(samples).toBe(added.length);
  });

  it("names only the channels that a statement reads, under all the ids that they have", async () => {
    // Channels are numbered in the order in which each recording lists them, so y is 2 in one and 4 in the other.
    const [low, high] = [[[0, 1, 0]], [[2, 3, 9]]];
    const fleet = [
      recording(1, { x: low, y: high, z: low, w: low }),
      recording(2, { x: low, z: low, w: low, y: high }),
    ];
    const workspace = new Workspace({ data: await writeFleet(fleet) });
    const engine = await workspace.connect();
    const [sent, stream] = [[], engine.stream.bind(engine)];
    engine.stream = (sql) => sent.push(sql) && stream(sql);
    const source = `${SIGNALS}event e = y > 5\nstats s of x, channel("z"), channel("w") { statistics: [max] }`;
    await workspace.run(source, {}, { connect: async () => engine });
    expect(sent.find((sql) => /^CREATE TABLE \S+_runs /.test(sql))).toContain("(s.channel_id = 2 OR s.channel_id = 4)");
    const { event_instance_fact } = await workspace.gold();
    expect(event_instance_fact.map((row) => `${row.container_id} ${row.start_ts}`).sort()).toEqual([
      "1 2000000",
      "2 2000000",
    ]);
  });

  it("loses no sample where the tables spell an id differently", async () => {
    const channels = table("container_id BIGINT, channel_id VARCHAR, tstart BIGINT, tend BIGINT, value DOUBLE", [
      [1, "01", 0, 1e6, 7],
    ]);
    const workspace = new Workspace({ data: await writeSilver({ ...referenceLayout(fleetOf(1)), channels }) });
    await workspace.project(SOURCE);
    expect((await scanOf(workspace, {})).samples).toBe(1);
  });

  it("covers any ids with a few ranges", () => {
    const covers = (ids) => {
      const ranges = rangesOf(ids);
      return ranges.length <= 12 && ids.every((id) => ranges.some(([low, high]) => low <= id && id <= high));
    };
    fc.assert(
      fc.property(fc.uniqueArray(fc.bigInt(-200n, 200n), { minLength: 1, maxLength: 60, size: "max" }), covers),
      { seed: 1 },
    );
  });
});
