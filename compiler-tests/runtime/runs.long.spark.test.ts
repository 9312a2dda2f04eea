import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { SparkEngine } from "../../src/engines/spark.js";
import { runProject } from "../../src/runtime/run/run.js";
import { describeOnEngine, remote } from "../support/environment.js";
import { Workspace } from "../support/reports.js";
import { recording, writeFleet } from "../support/silver.js";

const FLEET = [
  recording(1, {
    rpm: [
      [0, 1, 1],
      [1, 3, 2],
    ],
  }),
];
const REPORT = 'event e = channel("rpm") > 1';

describeOnEngine("on Spark", () => {
  it("one run holds the lease, a second is told who, and a mistake leaves gold as it was", async () => {
    const workspace = new Workspace({ data: await writeFleet(FLEET) });
    const second = REPORT.replace("> 1", "> 0");
    // The second run starts when the first is about to commit.
    let refused;
    const connect = async () => {
      const engine = await workspace.connect();
      const stream = engine.stream.bind(engine);
      engine.stream = async function* (sql, signal) {
        if (sql.includes("REPLACE WHERE")) refused ??= await workspace.run(second);
        yield* stream(sql, signal);
      };
      return engine;
    };
    const report = await workspace.run(REPORT, {}, { connect });
    expect(report.status).toBe("succeeded");
    expect(refused).toMatchObject({
      status: "failed",
      diagnostics: [{ code: "MDA503", message: expect.stringContaining(report.run_id) }],
    });

    const unknown = await workspace.run(REPORT.replace("rpm", "rmp"));
    expect(unknown.diagnostics).toMatchObject([
      { code: "MDA404", position: { line: 1 }, fix: expect.stringContaining('"rpm"') },
    ]);
    const missing = await workspace.run(REPORT, { data: join(workspace.folder, "nowhere") });
    expect(missing.diagnostics).toMatchObject([{ code: "MDA401" }]);
    expect((await workspace.gold(["event_instance_fact"])).event_instance_fact).toMatchObject([
      { start_ts: 1_000_000n, end_ts: 3_000_000n },
    ]);
    expect(await workspace.sql(`SHOW TABLES IN mda_gold LIKE '${workspace.prefix}*scratch*'`)).toEqual([]);

    // Started together, they race for the lease. Whatever gold holds afterwards is one run's, whole.
    const projects = [await workspace.project(REPORT), await workspace.project(second)];
    const reports = await Promise.all(projects.map((project) => runProject(project, workspace.options)));
    expect(reports.map(({ status }) => status).sort()).toEqual(["failed", "succeeded"]);
    const winner = reports.findIndex(({ status }) => status === "succeeded");
    const gold = await workspace.gold(["event_instance_fact", "event_dimension"]);
    expect(gold.event_instance_fact).toMatchObject([{ start_ts: [1_000_000n, 0n][winner] }]);
    expect(gold.event_dimension).toMatchObject([{ event_expression: `channel("rpm") > ${[1, 0][winner]}` }]);
  });

  it("aborting stops the statement on the server", async () => {
    const engine = new SparkEngine(remote);
    const endless = async () => {
      for await (const _ of engine.stream(
        "SELECT max(hash(id)) FROM range(1000000000000000)",
        AbortSignal.timeout(1500),
      ));
    };
    await expect(endless()).rejects.toThrow(/cancel/i);
    const rows = [];
    for await (const batch of engine.stream("SELECT count(*) AS n FROM range(10)")) rows.push(...batch);
    expect(rows).toEqual([{ n: 10n }]);
    await engine.close();
  });

  it("a token reaches no report", async () => {
    const workspace = new Workspace({ data: "/nowhere", remote: `${remote}/;token=hunter2-secret` });
    const report = await workspace.run(REPORT);
    expect(report.diagnostics).toMatchObject([{ code: "MDA401" }]);
    expect(readFileSync(join(workspace.options.out, "runs", `${report.run_id}.json`), "utf8")).not.toContain(
      "hunter2-secret",
    );
  });
});
