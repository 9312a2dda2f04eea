import { join } from "node:path";
import { expect, it } from "vitest";
import { sparkBackend } from "../engines/databricks/warehouse.js";
import { sparkSessions } from "../runtime/jobs/sessions.js";
import { describeOnEngine, remote } from "../support/environment.js";
import { runBundle } from "./bundle.js";
import { openDelta } from "./delta.js";
import { jsonOf, RELEASES, storedReports, unpack } from "./fixtures.js";
import { onSpark } from "./sql.mjs";
import { expectSameGold } from "./stored-tables.js";

describeOnEngine("Delta tables", () => {
  it.each(RELEASES)("of the release %s get the same rows from a full run", async (release) => {
    const { folder, readSchema } = await openDelta(release);
    const [first] = storedReports(folder);
    const recorded = await readSchema("release_gold");
    const report = await jsonOf(folder, ["run", "report.mda", "--full", "--remote", remote]);
    expect(report.summary.records_out).toBe(first.summary.records_out);
    expectSameGold(await readSchema("release_gold"), recorded);
  });

  it.each(RELEASES)("are updated by the job of the release %s, whose run is reported", async (release) => {
    const { folder } = await openDelta(release);
    // The job has the same definitions under another report's name, which the lease would refuse.
    await onSpark(remote, (sql) => sql("UPDATE release_gold.fleet_mda_lease SET report_name = 'orders'"));
    const verdicts = ({ validations }) => validations.map(({ name, passed, metrics }) => ({ name, passed, metrics }));
    const bundle = join(unpack(release, "job"), "bundle");
    const { fetch } = await runBundle(bundle, sparkSessions(remote), sparkBackend(remote));
    const report = JSON.parse((await fetch()).stdout);
    expect(verdicts(report)).toMatchObject(storedReports(folder).flatMap(verdicts));
    // The job's other value of the param `limit` changes just these.
    const written = report.steps.filter(({ records_out }) => records_out > 0).map(({ step_name }) => step_name);
    expect(written).toEqual(["fast", "slowing", "load", "stretches"]);
  });
});
