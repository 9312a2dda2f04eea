import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { unlock } from "../../src/index.js";
import {
  expectValidAndStored,
  FOUR_SAMPLES_GOLD,
  instancesIn,
  SMALL_REPORT,
  Stalling,
  until,
} from "../run-report/support.js";
import { describeOnEngine, folderWith } from "../support/environment.js";
import { startSpark } from "../support/spark/server.mjs";

describeOnEngine("on Spark", () => {
  it("a killed server leaves the run abandoned; after a restart and unlocking, the next run is right", async () => {
    const settings = { warehouse: folderWith(), memory: "1g", smallData: true };
    let server = await startSpark(settings);
    onTestFinished(() => server.stop());
    const workspace = new Stalling({ remote: server.remote });
    await workspace.project(SMALL_REPORT);
    await workspace.provide(true);
    let hasEnded = false;
    const scratch = join(
      settings.warehouse,
      "spark-warehouse/mda_gold.db",
      `${workspace.prefix}_mda_scratch_scan_cells`,
    );
    const running = workspace.run(SMALL_REPORT, {}, { retryDelays: [100, 100] }).finally(() => {
      hasEnded = true;
    });
    await until(async () => hasEnded || (existsSync(scratch) && (await workspace.counter())));
    const ownChild = ["-P", String(process.pid), "-f", `binding.port=${new URL(server.remote).port} `];
    process.kill(Number(execFileSync("pgrep", ownChild, { encoding: "utf8" })), "SIGKILL");
    const report = await running;
    expectValidAndStored(report, workspace.options.out);
    expect(report).toMatchObject({ status: "abandoned", steps: [{ status: "abandoned" }] });
    expect(report.units).toContainEqual(expect.objectContaining({ unit_id: "scan", status: "abandoned", attempts: 3 }));
    expect(report.diagnostics).toContainEqual(
      expect.objectContaining({ code: "MDA501", fix: expect.stringContaining("mda unlock") }),
    );

    await server.stop();
    expect(readdirSync(scratch), "what the next run has to clear").toContain("_temporary");
    server = await startSpark(settings);
    workspace.options.remote = server.remote;
    await workspace.provide(false);
    expect(await unlock(workspace.file, workspace.options)).toMatchObject({ run_id: report.run_id });
    await workspace.succeed(SMALL_REPORT);
    expect(await instancesIn(workspace)).toEqual(FOUR_SAMPLES_GOLD);
  });
});
