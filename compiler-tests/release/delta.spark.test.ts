import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { describeOnEngine, remote } from "../support/environment.js";
import { openDelta } from "./delta.js";
import { jsonOf, makeUnreadable, RELEASES, storedReports } from "./fixtures.js";
import { expectAppended, expectUntouched, readExport } from "./stored-tables.js";

describeOnEngine("Delta tables", () => {
  it.each(RELEASES)("of the release %s need no sample, keep every row, and take further results", async (release) => {
    const { folder, warehouse, readSchema } = await openDelta(release);
    const [signals, reconciled] = storedReports(folder);
    for (const name of ["channels", "poi_channels"])
      makeUnreadable(join(warehouse, "release_silver", name, "rows.parquet"));
    // Each commit adds a file to its table's log.
    const commitsOfState = () => readdirSync(join(warehouse, "release_gold/fleet_mda_state/_delta_log"));
    const commits = commitsOfState();

    const report = await jsonOf(folder, [
      "run",
      "report.mda",
      "--incremental",
      "--export",
      "again",
      "--remote",
      remote,
    ]);
    expect(report.summary).toMatchObject({ containers: 2, records_in: 0, records_out: 0 });
    expect(report.validations).toMatchObject(signals.validations);
    expectUntouched(readExport(join(folder, "again")), readExport(join(folder, "exported")));
    expect(commitsOfState()).toEqual(commits);

    const results = await readSchema("release_results");
    const { validations } = await jsonOf(folder, ["run", "orders.mda", "--remote", remote], 1);
    expect(validations).toMatchObject(reconciled.validations);
    expectAppended(await readSchema("release_results"), results);
  });
});
