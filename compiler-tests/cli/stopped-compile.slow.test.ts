import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { listRuns } from "../../src/index.js";
import { start } from "../support/cli.js";
import { ROOT } from "../support/environment.js";
import { Workspace } from "../support/reports.js";
import { recording, writeFleet } from "../support/silver.js";

const reportOf = (factor) => `stats s of channel("a") * ${factor} { statistics: [mean] }`;

describe("a compile that would never end", () => {
  let workspace;
  let gold;

  beforeAll(async () => {
    workspace = new Workspace({ data: await writeFleet([recording(1, { a: [[0, 10, 3]] })]) });
    await workspace.succeed(reportOf(1));
    gold = await workspace.gold();
    await workspace.project(reportOf(2));
  });

  function startStuck(stage, args) {
    const preload = pathToFileURL(join(ROOT, "compiler-tests/cli/endless-compile.mjs"));
    const started = start(args, { env: { ENDLESS_STAGE: stage, NODE_OPTIONS: `--import=${preload}` } });
    onTestFinished(() => started.child.kill("SIGKILL"));
    return started;
  }

  const runArguments = () => ["run", workspace.file, "--data", workspace.options.data, "--out", workspace.options.out];

  it.each(["run", "submit"])("is ended in the analysis by the timeout of %s", async (command) => {
    const args = command === "run" ? runArguments() : ["submit", workspace.file];
    const { status, stderr } = await startStuck("analysis", [...args, "--timeout", "200ms"]).done;
    expect([status, stderr]).toEqual([2, expect.stringContaining("took longer than 0.2 s. It was still compiling")]);
  });

  it.each([
    ["analysis", "SIGINT"],
    ["lowering", "SIGTERM"],
  ])("is ended in the %s by %s, and leaves gold and the lease alone", async (stage, signal) => {
    const { child, done } = startStuck(stage, runArguments());
    await once(child.stderr, "data");
    child.kill(signal);
    expect(await done).toMatchObject({ status: 130, stderr: expect.stringContaining("It was still compiling") });
    expect(await workspace.gold()).toEqual(gold);
    expect(await workspace.sql("SELECT run_id FROM gold_mda_lease")).toEqual([{ run_id: null }]);
    const { runs, warnings } = await listRuns({ out: workspace.options.out });
    expect(warnings).toEqual([]);
    expect(runs.map(({ status }) => status)).toEqual(stage === "analysis" ? ["succeeded"] : ["cancelled", "succeeded"]);
  });
});
