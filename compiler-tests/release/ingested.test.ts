import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { INGEST_ARGUMENTS, RELOCATABLE_SILVER } from "./arguments.mjs";
import { jsonOf, makeUnreadable, RELEASES, readJson, unpack } from "./fixtures.js";
import { onDuckDb } from "./sql.mjs";
import { expectSameGold, expectUntouched, readExport, readSchema } from "./stored-tables.js";

const RUN = ["run", "report.mda", "--data", RELOCATABLE_SILVER];
const TABLES = ["container_metrics", "container_tags", "channel_metrics", "channel_tags", "channels/*"];

/** The rows of the two recordings that the release ingested. */
const readOldSilver = (folder) =>
  onDuckDb(":memory:", async (sql) => {
    const tables = {};
    for (const name of TABLES)
      tables[name] = await sql(`FROM '${join(folder, "silver", name)}.parquet' WHERE container_id <> 'wednesday'`);
    return tables;
  });

function makeSamplesUnreadable(folder) {
  const samples = join(folder, "silver/channels");
  for (const name of readdirSync(samples)) makeUnreadable(join(samples, name));
}

// Only Linux has the path by which the folder's state can be moved.
describe.runIf(process.platform === "linux").each(RELEASES)("the silver that the release %s ingested", (release) => {
  it("is not read by an incremental run on its gold, though a full run needs it", async () => {
    const folder = unpack(release, "logs");
    const recorded = await readSchema(folder, "mda_gold");
    makeSamplesUnreadable(folder);
    const report = await jsonOf(folder, [...RUN, "--incremental", "--export", "again"]);
    expect(report.summary).toMatchObject({ containers: 2, records_in: 0, records_out: 0 });
    expectUntouched(await readSchema(folder, "mda_gold"), recorded);
    expectUntouched(readExport(join(folder, "again")), readExport(join(folder, "exported")));
    expect((await jsonOf(folder, [...RUN, "--full"], 2)).status).not.toBe("succeeded");
  });

  it("gives the same gold in a full run", async () => {
    const folder = unpack(release, "logs");
    const recorded = await readSchema(folder, "mda_gold");
    expect((await jsonOf(folder, [...RUN, "--full"])).summary.records_in).toBe(11);
    expectSameGold(await readSchema(folder, "mda_gold"), recorded);
  });

  it("takes a further log, which is all that the next run reads", async () => {
    const folder = unpack(release, "logs");
    const [silver, manifest] = [await readOldSilver(folder), readJson(folder, "silver/mda.ingest.json")];
    const log = "time,Speed [km/h],RPM\n2024-03-07 08:00:00,80,3000\n2024-03-07 08:00:04,80,3000\n";
    writeFileSync(join(folder, "logs/wednesday.csv"), log);

    const { files } = await jsonOf(folder, INGEST_ARGUMENTS);
    expect(files.map(({ status }) => status)).toEqual(["unchanged", "unchanged", "new"]);
    // The small tables are written anew from the manifest, so they show that all of it was understood.
    expectUntouched(await readOldSilver(folder), silver);
    const { recordings } = readJson(folder, "silver/mda.ingest.json");
    // Today's readers have read the logs again, and found the same samples.
    const kept = manifest.recordings.map(({ reading_hash, samples_hash, ...rest }) => rest);
    expect(recordings).toMatchObject([...kept, { id: "wednesday" }]);
    expect(recordings[0].reading_hash).not.toBe(manifest.recordings[0].reading_hash);
    expect((await jsonOf(folder, [...RUN, "--incremental"])).summary).toMatchObject({ containers: 3, records_in: 2 });
  });
});
