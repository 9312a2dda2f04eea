import { join } from "node:path";
import { expect, it } from "vitest";
import { ingest } from "../../src/ingest/ingest.js";
import { describeOnEngine, folderWith, ROOT } from "../support/environment.js";
import { Workspace } from "../support/reports.js";

describeOnEngine("ingested silver", () => {
  it("is read by the engine, with its tags and its span", async () => {
    const data = join(folderWith(), "silver é");
    await ingest([join(ROOT, "compiler-tests/ingest/logs/plain.csv")], { out: data, tags: { car: "van" } });
    const { histogram_fact } = await new Workspace({ data }).facts(`
      containers where tag.car == "van" and metric.start_dt == @2024-03-05T23:59:58Z
      histogram h of channel("Speed") { bins: [0, 10, 20] }`);
    const seconds = histogram_fact.map((row) => `${row.container_id} ${row.bin_id} ${row.hist_value}`);
    expect(seconds.sort()).toEqual(["plain 0 2.5", "plain 1 1.5"]);
  });

  it("is read in each of its encodings", async () => {
    // The steps are 1 s and 3 s by turns. The channels have few values, some thousands, and all different ones.
    const rows = Array.from({ length: 70_001 }, (_, row) => ({
      time: 2 * row - (row % 2),
      values: [row % 7, row % 3000, row],
    }));
    const data = folderWith();
    const text = `time [s],a,b,c\n${rows.map(({ time, values }) => `${time},${values}\n`).join("")}`;
    await ingest([folderWith({ "log.csv": text })], { out: data });
    const { stats_aggregator_fact } = await new Workspace({ data }).facts(
      'stats s { measures: { a: integral(channel("a")), b: integral(channel("b")), c: integral(channel("c")) } }',
    );
    const integral = (index) =>
      rows.slice(0, -1).reduce((sum, { values }, row) => sum + values[index] * (row % 2 ? 3 : 1), 0);
    const found = Object.fromEntries(stats_aggregator_fact.map((row) => [row.channel_name, row.statistic_value]));
    expect(found).toEqual({
      a: expect.closeTo(integral(0)),
      b: expect.closeTo(integral(1)),
      c: expect.closeTo(integral(2)),
    });
  });
});
