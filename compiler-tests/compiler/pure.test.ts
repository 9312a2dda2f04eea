import { mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it } from "vitest";
import { mda } from "../support/cli.js";
import { folderWith } from "../support/environment.js";
import { Workspace } from "../support/reports.js";

const REPORT = 'stats s of channel("v") { statistics: [integral] }';
const OFFLINE_COMMANDS = [
  ["check", "r.mda"],
  ["explain", "r.mda"],
  ["types", "r.mda"],
  ["compile", "r.mda"],
  ["compile", "r.mda", "--target", "databricks", "--out", "bundle"],
];

// The channel is 3 for two seconds, and then 5 for one. So its integral is 11.
const csvSilver = () =>
  folderWith({
    "container_metrics.csv": "container_id,start_ts,stop_ts\n1,0,3000000\n",
    "channel_metrics.csv": "container_id,channel_id,channel_name\n1,1,v\n",
    "channels.csv": "container_id,channel_id,tstart,tend,value\n1,1,0,2000000,3\n1,1,2000000,3000000,5\n",
  });
const filesIn = (folder) => readdirSync(folder, { recursive: true }).sort();

describe("from text to SQL", () => {
  it("needs no engine's driver", async () => {
    const cwd = folderWith({
      "r.mda": REPORT,
      "mda.config.json": {
        source: { container_metrics_table: "c.s.m", channel_metrics_table: "c.s.n", channels_uri: "c.s.v" },
      },
      "hooks.mjs": `export const resolve = (name, context, next) => {
        if (/^@(duckdb|databricks|grpc)/.test(name)) throw new Error("no driver is installed");
        return next(name, context);
      };`,
      "no-drivers.mjs": `import Module, { register } from "node:module";
        import { resolve } from "./hooks.mjs";
        register("./hooks.mjs", import.meta.url);
        // The hook does not see what is loaded with require(), such as DuckDB's native code.
        const load = Module._load;
        Module._load = (name, ...rest) => resolve(name, {}, () => load(name, ...rest));`,
    });
    const env = { NODE_OPTIONS: `--import=${pathToFileURL(join(cwd, "no-drivers.mjs"))}` };
    for (const command of OFFLINE_COMMANDS) expect(await mda(command, { cwd, env })).toMatchObject({ status: 0 });
    expect((await mda(["catalog", "r.mda"], { cwd, env })).stderr).toContain("no driver is installed");
  });

  it("writes nothing into a folder of CSV tables, and gives a script that reads them", async () => {
    const [data, cwd] = [csvSilver(), folderWith({ "r.mda": REPORT })];
    const before = filesIn(data);
    const options = { cwd, env: { XDG_CACHE_HOME: folderWith() } };
    for (const command of OFFLINE_COMMANDS.slice(1))
      expect(await mda([...command, "--data", data], options)).toMatchObject({ status: 0 });
    const { stdout: script } = await mda(["compile", "r.mda", "--target", "duckdb", "--data", data], options);
    expect(filesIn(data)).toEqual(before);

    const workspace = new Workspace({ data });
    await workspace.sql(script);
    expect(await workspace.sql("SELECT statistic_value FROM mda_gold.r_stats_aggregator_fact")).toEqual([
      { statistic_value: 11 },
    ]);
  });

  it("reads the copies beside CSV tables, once `mda catalog` has made them", async () => {
    const [data, cwd, cache] = [csvSilver(), folderWith({ "r.mda": REPORT }), folderWith()];
    const options = { cwd, env: { XDG_CACHE_HOME: cache } };
    await mda(["catalog", "r.mda", "--data", data], options);
    const { stdout } = await mda(["compile", "r.mda", "--data", data], options);
    expect(stdout).toContain(join(data, ".mda", "channels-"));
    expect(filesIn(cache)).toEqual([]);
  });

  it("refuses a folder in which an ingest was cut short, until a command that may write has completed it", async () => {
    const [data, cwd] = [csvSilver(), folderWith({ "r.mda": REPORT })];
    mkdirSync(join(data, ".mda/committed"), { recursive: true });
    renameSync(join(data, "channels.csv"), join(data, ".mda/committed/channels.csv"));
    const before = filesIn(data);
    const compile = () => mda(["compile", "r.mda", "--data", data], { cwd });
    expect(await compile()).toMatchObject({ status: 2, stderr: expect.stringContaining("has not finished") });
    expect(filesIn(data)).toEqual(before);

    await mda(["catalog", "r.mda", "--data", data], { cwd });
    expect(await compile()).toMatchObject({ status: 0 });
  });
});
