import { readFileSync, writeFileSync } from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { mda } from "../../support/cli.js";
import { describeOnEngine } from "../../support/environment.js";
import { Workspace } from "../../support/reports.js";
import { startSpark } from "../../support/spark/server.mjs";
import { expectSameRows, mixedRates, REPORT } from "./support.js";

describeOnEngine("on a standalone Spark of two executor processes", () => {
  it("a report gives the gold that it gives on DuckDB, also where nothing may be broadcast", async () => {
    const overrides = {
      "spark.sql.autoBroadcastJoinThreshold": -1,
      "spark.sql.adaptive.coalescePartitions.enabled": false,
      "spark.scheduler.minRegisteredResourcesRatio": 1,
      "spark.cores.max": 2,
    };
    const server = await startSpark({ executors: 2, memory: "2g", smallData: true, overrides });
    onTestFinished(() => server.stop());
    const data = await mixedRates(4);
    const [embedded, cluster] = [undefined, server.remote].map((remote) => new Workspace({ data, remote }));
    await embedded.succeed(REPORT);
    writeFileSync(cluster.file, readFileSync(embedded.file));
    const { status, stderr } = await mda(["run", cluster.file, "--data", data, "--remote", server.remote], {
      cwd: cluster.folder,
    });
    expect(status, stderr).toBe(0);
    expectSameRows(await cluster.gold(), await embedded.gold());

    const tasks = "SELECT DISTINCT java_method('java.lang.System', 'getProperty', 'sun.java.command') AS process";
    const processes = await cluster.sql(`${tasks} FROM range(0, 64, 1, 64)`);
    expect(processes.filter(({ process }) => process.includes("ExecutorBackend"))).toHaveLength(2);
  });
});
