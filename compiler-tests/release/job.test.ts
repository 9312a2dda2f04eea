import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scriptedBackend } from "../engines/databricks/warehouse.js";
import { idleSessions } from "../runtime/jobs/sessions.js";
import { DEPLOYED, runBundle } from "./bundle.js";
import { RELEASES, readJson, unpack } from "./fixtures.js";

describe.each(RELEASES)("the job that the release %s compiled", (release) => {
  it("is reported from its description alone, with every unit, step and hash", async () => {
    const bundle = join(unpack(release, "job"), "bundle");
    const [manifest, description] = [readJson(bundle, "manifest.json"), readJson(bundle, "job.json")];
    const emptyWarehouse = scriptedBackend(() => undefined);
    const { server, fetch } = await runBundle(bundle, idleSessions, emptyWarehouse);

    const report = JSON.parse((await fetch()).stdout);
    // The tasks ran no SQL, so there are no verdicts. delta.long.spark.test.ts runs them on Spark.
    expect(report.diagnostics.map(({ code }) => code)).toEqual(["MDA555"]);
    expect(report.units).toMatchObject(
      [...description.units, ...description.reconciliation_units].map(
        ({ id, phase, strategy, step_ids, depends_on }) => ({
          unit_id: id,
          phase,
          strategy,
          step_ids,
          depends_on,
          status: "succeeded",
        }),
      ),
    );
    // The job was compiled with another value of a param, which only its description holds.
    const hashes = ({ steps }) => steps.map(({ step_id, definition_hash }) => [step_id, definition_hash]);
    expect(hashes(report)).toEqual(hashes(manifest));

    server.files.set(`${DEPLOYED}/job.json`, Buffer.from(JSON.stringify({ ...description, schema: "mda.job/0" })));
    expect((await fetch()).stderr).toContain("MDA557");
  });
});
