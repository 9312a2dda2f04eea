import { appendFileSync, cpSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { ingest } from "../../src/ingest/ingest.js";
import { folderWith } from "../support/environment.js";
import { Workspace } from "../support/reports.js";
import { mdf4, series } from "./mdf/builders.js";
import { rowsOf, stored } from "./support.js";

function project(files) {
  const [logs, out] = [folderWith(files), folderWith()];
  const run = (options, names = [""]) =>
    ingest(
      names.map((name) => join(logs, name)),
      { out, ...options },
    );
  return {
    logs,
    out,
    run,
    write: (name, text) => writeFileSync(join(logs, name), text),
    statuses: async (...given) =>
      (await run(...given)).files.map(({ status, recording }) => `${recording?.container_id} ${status}`),
    table: (name, columns) =>
      rowsOf(`SELECT ${columns} FROM read_parquet($1) ORDER BY ALL`, [join(out, `${name}.parquet`)]),
    /** As `from-until=value`, by recording and channel. */
    async samples() {
      const all = Object.entries(await stored(out)).flatMap(([id, { channels }]) =>
        Object.entries(channels).map(
          ([name, samples]) => `${id} ${name}: ${samples.map(([a, b, value]) => `${a}-${b}=${value}`)}`,
        ),
      );
      return all.sort();
    },
  };
}

const messagesOf = ({ files }) =>
  files.flatMap(({ diagnostics }) => diagnostics.map(({ code, message }) => `${code} ${message}`)).join("\n");
const JOIN = { pattern: "{drive}_{part}", joinBy: "drive" };
const PARTS = { "a_9.csv": "t,v\n0,1\n1,2\n", "a_10.csv": "t,v\n2,2\n3,3\n4,3\n", "b_1.csv": "t,v\n0,7\n1,7\n" };
const JOINED = ["a v: 0-1=1,1-3=2,3-4=3", "b v: 0-1=7"];

describe("--join-by", () => {
  it("lets a channel go on from part to part, and reads only the recordings that have changed", async () => {
    const { statuses, samples, write, table } = project(PARTS);
    expect([await statuses(JOIN), await samples()]).toEqual([["a new", "a new", "b new"], JOINED]);
    expect(await table("container_tags", "*")).toEqual([
      ["a", "drive", "a"],
      ["b", "drive", "b"],
      ["b", "part", "1"],
    ]);
    const before = await table("container_metrics", "container_id, timestamp");
    expect(await statuses(JOIN)).toEqual(["a unchanged", "a unchanged", "b unchanged"]);
    write("a_11.csv", "t,v\n5,4\n6,4\n");
    expect(await statuses(JOIN, ["a_11.csv"])).toEqual(["a updated"]);
    expect(await samples()).toEqual(["a v: 0-1=1,1-3=2,3-5=3,5-6=4", JOINED[1]]);
    const after = await table("container_metrics", "container_id, timestamp");
    expect([after[0][1] > before[0][1], after[1]]).toEqual([true, before[1]]);
  });

  it("is remembered, follows a move, and is undone by a pattern without it", async () => {
    const { logs, out, run, statuses, samples } = project(PARTS);
    await statuses();
    expect((await run(JOIN)).removed).toEqual(["a_10", "a_9", "b_1"]);
    expect(await statuses()).toEqual(["a unchanged", "a unchanged", "b unchanged"]);
    renameSync(join(logs, "a_9.csv"), join(logs, "first.csv"));
    expect([await statuses(), await samples()]).toEqual([["a unchanged", "b unchanged", "a unchanged"], JOINED]);
    await run({ pattern: "{name}" });
    expect(await samples()).toEqual(["a_10 v: 0-1=2,1-2=3", "b_1 v: 0-1=7", "first v: 0-1=1"]);
    expect(readdirSync(join(out, "channels"))).toHaveLength(3);
  });

  it("loses a part only by --prune, and nothing when a part cannot be read", async () => {
    const { logs, run, statuses, samples, write } = project(PARTS);
    await run(JOIN);
    write("a_10.csv", "t,v\n2,2\n3,3,3\n4,3\n");
    expect(await statuses(JOIN)).toEqual(["undefined failed", "undefined failed", "b unchanged"]);
    expect(await statuses({ pattern: "{name}" }, ["a_9.csv", "a_10.csv"])).toEqual([
      "undefined failed",
      "undefined failed",
    ]);
    rmSync(join(logs, "a_10.csv"));
    expect(await statuses(JOIN)).toEqual(["a unchanged", "b unchanged"]);
    appendFileSync(join(logs, "a_9.csv"), "1.5,2\n");
    expect([messagesOf(await run(JOIN)), await samples()]).toEqual([
      expect.stringMatching(/MDA720.*a_10.csv is gone/),
      JOINED,
    ]);
    rmSync(join(logs, "b_1.csv"));
    await run({ ...JOIN, prune: true });
    expect(await samples()).toEqual(["a v: 0-1=1,1-1.5=2"]);
  });

  it("keeps groups in step that count from one start, and their namesakes apart", async () => {
    const [first, second] = ["2024-03-05T100000_x.csv", "2024-03-05T100000_y.csv"];
    const { out, run } = project({ [first]: "t,a,n\n100,1,5\n104,1,5\n", [second]: "t,b,n\n101,2,6\n103,2,6\n" });
    expect(messagesOf(await run(JOIN))).toMatch(/MDA716.*`n`/);
    expect(Object.values(await stored(out))).toMatchObject([
      { start: "2024-03-05T10:00:00Z", channels: { a: [[0, 4, 1]], b: [[1, 4, 2]] } },
    ]);
    const { stats_aggregator_fact } = await new Workspace({ data: out }).facts(`stats s { measures: {
      x: integral(channel(channel_name: "n", part: "x")), y: integral(channel(channel_name: "n", file: "${second}")) } }`);
    expect(stats_aggregator_fact.map((row) => row.statistic_value).sort()).toEqual([18, 20]);
  });

  it("joins MDF parts that bear one start time, and logs of other formats", async () => {
    const part = (...rows) => mdf4([series(rows)], { start: 1709632800n * 10n ** 9n });
    const { logs, run, samples } = project({
      "a_1.mf4": part([0, 1], [1, 2]),
      "a_2.mf4": part([2, 3], [4, 3]),
      "a_gps.csv": "time,v\n2024-03-05T10:00:01Z,7\n2024-03-05T10:00:02Z,7\n",
      "a_bus.log": "(1709632803.000000) can0 001#05\n",
      "car.dbc": 'VERSION ""\n\nBO_ 1 M: 1 X\n SG_ S : 0|8@1+ (1,0) [0|0] "" X\n',
    });
    const options = { ...JOIN, dbc: [join(logs, "car.dbc")] };
    await run(options);
    expect(await samples()).toEqual(["a S: 3-4=5", "a v: 1-4=7", "a x: 0-1=1,1-2=2,2-4=3"]);
    writeFileSync(options.dbc[0], readFileSync(options.dbc[0], "utf8").replace("(1,0)", "(2,0)"));
    await run(options);
    expect((await samples())[0]).toBe("a S: 3-4=10");
    expect(messagesOf(await run({ splitBy: ["x"] }, ["a_1.mf4"]))).toMatch(/MDA703.*has no columns/);
  });

  it("does not let states go on as numbers", async () => {
    const { run, table } = project({ "a_1.csv": "t,g\n0,P\n1,D\n", "a_2.csv": "t,g\n2,1\n3,2\n" });
    expect(messagesOf(await run(JOIN))).toMatch(/MDA716.*`g`/);
    expect(await table("channel_metrics", "channel_name")).toEqual([["g"], ["g"]]);
  });

  it("keeps the numbers and the yes/no words among joined states", async () => {
    const { run, samples, table } = project({
      "a_1.csv": "t,g,s\n0,P,ON\n1,D,ON\n",
      "a_2.csv": "t,g,s\n2,N,Auto\n3,1,on\n",
      "a_3.csv": "t,g,s\n4,0,off\n5,0,off\n",
    });
    await run(JOIN);
    expect(await samples()).toEqual(["a g: 0-1=-1,1-2=-2,2-3=-3,3-4=1,4-5=0", "a s: 0-2=1,2-3=-1,3-4=1,4-5=0"]);
    expect((await table("channel_states", "label")).flat()).toEqual(["Auto", "D", "N", "ON", "P", "off"]);
  });

  it("joins states by their labels", async () => {
    const { run, samples, table } = project({ "a_1.csv": "t,g\n0,P\n1,D\n", "a_2.csv": "t,g\n2,D\n3,R\n4,P\n5,P\n" });
    await run(JOIN);
    expect(await samples()).toEqual(["a g: 0-1=0,1-3=1,3-4=2,4-5=0"]);
    expect(await table("channel_states", "value, label")).toEqual([
      [0, "P"],
      [1, "D"],
      [2, "R"],
    ]);
  });

  it.each([
    [{ "a_1.csv": "t,v\n0,1\n2,1\n", "a_2.csv": "t,v\n0,5\n1,5\n" }, JOIN, /MDA720.*the same channels/],
    [{ "a_1.csv": "t,v\n0,1\n2,1\n", "a_2.csv": "t,w\n1709632800,5\n1709632801,5\n" }, JOIN, /MDA720.*has no date/],
    [{ "a_1.csv": "t,v\n0,1\n2,1\n" }, { joinBy: "drive" }, /MDA707.*no tag `drive`/],
  ])("refuses %j", async (files, options, message) => {
    expect(messagesOf(await project(files).run(options))).toMatch(message);
  });
});

describe("--split-by", () => {
  const SPLIT = { splitBy: ["car"] };
  const MIXED = "time,car,v\n0,x,1\n0,y,5\n1,x,2\n# a remark\ntime,car,v\n2,y,5\n3,x,2\n";

  it("takes rows that are mixed, and changes only the parts that a longer file changes", async () => {
    const { logs, run, statuses, samples, table } = project({ "fleet.csv.gz": gzipSync(MIXED) });
    expect(await statuses({ ...SPLIT, tags: { site: "north" } })).toEqual(["fleet/car=x new", "fleet/car=y new"]);
    expect(await samples()).toEqual(["fleet/car=x v: 0-1=1,1-3=2", "fleet/car=y v: 0-2=5"]);
    expect(await statuses(SPLIT)).toEqual(["fleet/car=x unchanged", "fleet/car=y unchanged"]);
    appendFileSync(join(logs, "fleet.csv.gz"), gzipSync("4,y,6\n4,z,1\n5,z,1\n5,once,1\n"));
    const result = await run(SPLIT);
    expect(result.files.map(({ status }) => status)).toEqual(["unchanged", "updated", "new"]);
    expect(messagesOf(result)).toMatch(/MDA714.*left out 1 part.*car=once/);
    expect((await table("container_tags", "*")).slice(-2)).toEqual([
      ["fleet/car=z", "car", "z"],
      ["fleet/car=z", "site", "north"],
    ]);
  });

  it("replaces the whole file's recording, is remembered, and gives it back under its id", async () => {
    const { run, samples } = project({ "2024-03-05T100000.csv": "t,lap,v\n0,1,1\n1,1,1\n2,2,5\n4,2,5\n" });
    await run();
    const { removed, files } = await run({ splitBy: ["LAP"] });
    expect([removed, files.map(({ recording }) => recording.start_ts / 1e6 - 1709632800)]).toEqual([
      ["2024-03-05T100000"],
      [0, 2],
    ]);
    expect(await run()).toMatchObject({ removed: [], files: [{ status: "unchanged" }, { status: "unchanged" }] });
    await run({ splitBy: [] });
    expect(await samples()).toEqual(["2024-03-05T100000 lap: 0-2=1,2-4=2", "2024-03-05T100000 v: 0-2=1,2-4=5"]);
  });

  it.each([
    ["time,cars,v\n0,x,1\n1,x,1\n", /MDA703.*no column `car`/],
    ["time,car,v\n0,x,1\n1,,1\n2,x,1\n", /MDA702.*:3: this row has no value to split by/],
    ["time,car,v\n0,x,1\n1,x,1\n0,y,1\nsoon,y,1\n1,y,1\n", /MDA702.*:5: .*`soon`/],
    ["time,car,v\n0,x,1\n1,x,1\ntime,v,car\n2,1,x\n", /MDA702.*:4: the columns change/],
  ])("refuses %j, and stores none of it", async (content, message) => {
    const result = await project({ "a.csv": content }).run(SPLIT);
    expect([messagesOf(result), result.containers]).toEqual([expect.stringMatching(message), 0]);
  });
});

it("a file's tags stay until others are given", async () => {
  const { statuses, table, write } = project({ "van_1.csv": "t,v\n0,1\n1,1\n" });
  await statuses({ pattern: "{car}_*" });
  write("van_1.csv", "t,v\n0,1\n2,1\n");
  expect([await statuses(), await table("container_tags", "key, value")]).toEqual([
    ["van_1 updated"],
    [["car", "van"]],
  ]);
  await statuses({ tags: { site: "north" } });
  expect(await table("container_tags", "key, value")).toEqual([["site", "north"]]);
});

it("a CSV file keeps its id beside logs of other formats, and other files that end in .log are passed over", async () => {
  const { logs, run } = project({ "a.csv": "t,v\n0,1\n1,1\n", "build.log": "All done\n" });
  cpSync(join(logs, "a.csv"), join(logs, "a.blf"));
  const { files, passed_over } = await run();
  expect(messagesOf({ files })).toMatch(/MDA717.*a.csv looks like a copy of the recording `a.blf`/);
  expect([files.map(({ recording }) => recording.container_id), passed_over]).toEqual([
    ["a.blf", "a"],
    [join(logs, "build.log")],
  ]);
});
