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
});
