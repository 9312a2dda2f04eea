import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { compile } from "../../src/index.js";
import { folderWith } from "../support/environment.js";
import { Workspace } from "../support/reports.js";
import { recording, table, writeFleet, writeSilver } from "../support/silver.js";

const selected = async (workspace, source, options) =>
  (await workspace.facts(`${source}\nevent e = container`, options)).event_instance_fact
    .map((row) => row.container_id)
    .sort();

describe("a folder of Parquet files", () => {
  it("is read in the widest type of its files, without what a writer left unfinished", async () => {
    const data = await writeFleet([recording(1, { v: [[0, 2, 0]] })]);
    rmSync(join(data, "channels.parquet"));
    const part = (type, row) =>
      table(`container_id BIGINT, channel_id INT, tstart BIGINT, tend BIGINT, value ${type}`, [[1, 1, ...row]]);
    await writeSilver({ a: part("BIGINT", [0, 1e6, 1]), b: part("DOUBLE", [1e6, 2e6, 0.25]) }, join(data, "channels"));
    cpSync(join(data, "channels", "a.parquet"), join(data, "channels", "_temporary", "0", "a.parquet"));
    const facts = await new Workspace({ data }).facts('stats s of channel("v") { statistics: [integral] }');
    expect(facts.stats_aggregator_fact).toMatchObject([{ statistic_value: 1.25 }]);
  });
});

describe("CSV tables", () => {
  const workspace = new Workspace({
    data: folderWith({
      "container_metrics.csv":
        "container_id,start_ts,stop_ts,ok,day,size,version\n20250427052054001,0,9,yes,03/04/2025,80,1.10\n20250427052054002,0,9,no,04/04/2025,1000,1.1\n",
      "container_tags.csv": "container_id,key,value\n20250427052054001,sw,1.10\n20250427052054002,sw,1.1\n",
      "channels.csv": "container_id,channel_id,tstart,tend,value\n1,1,0,1,1\n",
    }),
  });
  const [first, second] = [20250427052054001n, 20250427052054002n];

  it.each([
    ['tag.sw == "1.1"', [second]],
    ['metric.ok != "no"', [first]],
    ['metric.day == "03/04/2025"', [first]],
    ['metric.container_id == "20250427052054002"', [second]],
  ])("keep text as it is written: %s", async (filter, ids) => {
    expect(await selected(workspace, `containers where ${filter}`)).toEqual(ids);
  });

  it("are filtered by a quoted number as by a number", async () => {
    const config = {
      container_filters: { metric_filters: [[{ column_name: "size", comparator: ">", value: "500" }]] },
    };
    expect(await selected(workspace, "", { config })).toEqual([second]);
  });

  it("refuse comparisons that could not be exact", async () => {
    await expect(selected(workspace, 'containers where metric.version == "1.10"')).rejects.toThrow("MDA403");
    await expect(selected(workspace, "containers where metric.container_id == 20250427052054001")).rejects.toThrow(
      /MDA207.*too many digits/,
    );
  });
});

describe("CSV tables as people save them", () => {
  const STATS = 'stats s of channel("Öl") { statistics: [integral] }';
  const samples = (...values) =>
    `Export\r\n\r\ncontainer_id;channel_id;tstart;tend;value\n${values.map((value, index) => `007;1;${index * 1e6};${(index + 1) * 1e6};${value}\r\n`).join("")};;;;\n`;
  const folder = () =>
    folderWith({
      "container_metrics.csv": Buffer.from(
        "\ufeffcontainer_id\tstart_ts\tstop_ts\ttimestamp\n007\t01.01.1970 00:00\t01.01.1970 00:01\t1\n",
        "utf16le",
      ),
      "channel_metrics.csv": Buffer.from("container_id, channel_id, channel_name\n007, 1, Öl\n", "latin1"),
      "channels.csv": samples("0,5", "N/A", "1.000,25"),
    });

  it("are read, and read again when they change", async () => {
    const data = folder();
    const workspace = new Workspace({ data });
    expect((await workspace.facts(STATS)).stats_aggregator_fact).toMatchObject([
      { container_id: "007", statistic_value: 1000.75 },
    ]);
    writeFileSync(join(data, "channels.csv"), samples("0,5", "N/A", "2.000,25"));
    expect((await workspace.facts(STATS)).stats_aggregator_fact).toMatchObject([{ statistic_value: 2000.75 }]);
    expect(readdirSync(join(data, ".mda")).filter((name) => name.startsWith("channels"))).toHaveLength(1);
  });

  it("do not look changed for being copied anew", async () => {
    const data = folder();
    const workspace = new Workspace({ data, incremental: true });
    await workspace.succeed(STATS);
    rmSync(join(data, ".mda"), { recursive: true });
    writeFileSync(join(data, "channels.csv"), samples("0,50", "", "1000,25"));
    expect((await workspace.succeed(STATS)).summary.records_in).toBe(0);
  });

  it.each([
    [["1", "high"], /MDA403.*channels.csv:5: `high` in the column `value`/],
    [["800", "1.500"], /MDA403.*could be a decimal one or set off thousands/],
  ])("are refused with the values %j", async (values, message) => {
    const data = folder();
    writeFileSync(join(data, "channels.csv"), samples(...values));
    await expect(new Workspace({ data }).facts(STATS)).rejects.toThrow(message);
  });
});

describe("a script that is compiled without a snapshot", () => {
  it("does not pass over the project's column", async () => {
    const file = join(folderWith({ "r.mda": 'event e = alias("v") > 1' }), "r.mda");
    const { script } = await compile(file, {
      config: { query_engine: { solver: "KeyValueStoreSolver", project_id: "A" } },
    });
    for (const alias of ["m", "p"]) expect(script).toContain(`CAST(${alias}.project_id AS STRING) = 'A'`);
  });
});
