import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, it } from "vitest";
import { ingest } from "../../src/ingest/ingest.js";
import { describeWithShared, folderWith, SHARED } from "../support/environment.js";
import { figureDifferences } from "../support/figures.js";
import { Workspace } from "../support/reports.js";
import { rowsOf } from "./support.js";

const REPORT = `
  signal rpm = channel(channel_name: "Engine RPM", brand: "Seat")
  event high_rpm = rpm > 2000
  histogram rpm_distribution of rpm during high_rpm { bins: 0..5000 by 500 }
  histogram rpm_vs_speed of rpm, channel("Vehicle Speed Sensor") during high_rpm {
    x_bins: 2000..5000 by 500, y_bins: 0..200 by 20
  }`;

describeWithShared("five real logs", () => {
  it("give the histograms that Impulse publishes for their drives", async () => {
    const [kit, data] = [join(SHARED, "data/kit-obd2"), folderWith()];
    const { files } = await ingest([join(kit, "logs")], { out: data, pattern: "*_{brand}_*" });
    expect(files.map(({ diagnostics }) => diagnostics.map(({ code }) => code))).toEqual([
      [],
      ["MDA711"],
      [],
      ["MDA712"],
      [],
    ]);
    const numbers = new Map(
      await rowsOf("SELECT start_ts, container_id FROM read_parquet($1)", [
        join(kit, "silver/container_metrics.parquet"),
      ]),
    );
    const numberOf = new Map(
      files.map(({ recording }) => [recording.container_id, String(numbers.get(BigInt(recording.start_ts)))]),
    );

    const facts = await new Workspace({ data }).facts(REPORT);
    const actual = [
      ...facts.histogram_fact.map((row) => ["rpm_distribution", row, `${row.bin_id}`]),
      ...facts.histogram2d_fact.map((row) => ["rpm_vs_speed", row, `${row.x_bin_id}/${row.y_bin_id}`]),
    ].map(([name, row, key]) => ({ name, container_id: numberOf.get(row.container_id), key, value: row.hist_value }));
    const names = ["rpm_distribution", "rpm_vs_speed"];
    const published = parse(readFileSync(join(kit, "expected.csv")), { columns: true }).filter(
      ({ name, container_id }) =>
        names.includes(name) && container_id === numberOf.get("2017-07-31_Seat_Leon_KA_KA_Frei"),
    );
    expect(figureDifferences(actual, published, names)).toEqual([]);

    // The other four have no published histogram, but their silver is known.
    const samplesIn = (folder, channels) =>
      rowsOf(
        `SELECT start_ts, channel_name, tstart, tend, value FROM read_parquet($1) s
         JOIN read_parquet($2) m USING (container_id, channel_id) JOIN read_parquet($3) c USING (container_id)
         WHERE start_ts IN (${files.map(({ recording }) => recording.start_ts)}) AND tend > tstart ORDER BY ALL`,
        [channels, "channel_metrics.parquet", "container_metrics.parquet"].map((name) => join(folder, name)),
      );
    expect(await samplesIn(data, "channels/*.parquet")).toEqual(
      await samplesIn(join(kit, "silver"), "channels.parquet"),
    );
  });
});
