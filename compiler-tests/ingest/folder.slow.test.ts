import { appendFileSync, cpSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { ingest } from "../../src/ingest/ingest.js";
import { Store } from "../../src/ingest/store/store.js";
import { mda } from "../support/cli.js";
import { folderWith, ROOT } from "../support/environment.js";
import { Workspace } from "../support/reports.js";
import { DRIVE, rowsOf, stored } from "./support.js";

const log = (value, day = 5) => `time,v\n2024-03-0${day} 10:00:00,${value}\n2024-03-0${day} 10:00:02,${value}\n`;
const MEAN = 'stats s of channel("v") { statistics: [mean] }';

function project(files) {
  const folder = folderWith(Object.fromEntries(Object.entries(files).map(([name, text]) => [`my logs/${name}`, text])));
  const [logs, out] = [join(folder, "my logs"), join(folder, "silver é")];
  const statuses = async (options, paths = [logs]) =>
    (await ingest(paths, { out, ...options })).files.map(
      ({ status, recording }) => `${recording?.container_id} ${status}`,
    );
  const values = async () => Object.entries(await stored(out)).map(([id, { channels }]) => `${id}=${channels.v[0][2]}`);
  return { folder, logs, out, statuses, values };
}

describe("a folder of logs", () => {
  it("gives the same samples for one recording saved in five ways", async () => {
    const out = folderWith();
    const { files } = await ingest([join(ROOT, "compiler-tests/ingest/logs")], { out });
    expect(files.flatMap(({ diagnostics }) => diagnostics)).toEqual([]);
    expect(Object.values(await stored(out))).toEqual(new Array(5).fill(DRIVE));
  });

  it("that has grown or changed is computed again only there", async () => {
    const { logs, out, statuses } = project({ "b.csv": log(1), "c.csv": log(2), "d.csv": log(3) });
    const workspace = new Workspace({ data: out, incremental: true });
    await statuses();
    await workspace.succeed(MEAN);
    writeFileSync(join(logs, "a.csv"), log(4));
    writeFileSync(join(logs, "c.csv"), log(5));
    appendFileSync(join(logs, "d.csv"), "\n");
    expect(await statuses()).toEqual(["a new", "b unchanged", "c updated", "d unchanged"]);
    expect((await workspace.succeed(MEAN)).summary.records_in).toBe(2);
    const { stats_aggregator_fact } = await workspace.gold(["stats_aggregator_fact"]);
    expect(stats_aggregator_fact.map((row) => `${row.container_id}=${row.statistic_value}`)).toEqual([
      "a=4",
      "b=1",
      "c=5",
      "d=3",
    ]);
    await statuses({ decimal: "point" });
    expect((await workspace.succeed(MEAN)).summary.records_in).toBe(0);
    await statuses({ maxGapSeconds: 1 });
    expect((await workspace.succeed(MEAN)).summary.records_in).toBe(4);
  });

  it("keeps files of one name apart, and knows a file however it is reached", async () => {
    const { folder, logs, statuses, values } = project({ "mon/log.csv": log(1, 4), "tue/log.csv": log(2) });
    await statuses({}, [join(logs, "mon")]);
    await statuses({}, [join(logs, "tue")]);
    expect(await statuses({}, [logs, join(logs, "mon/log.csv")])).toEqual(["log unchanged", "tue/log unchanged"]);
    cpSync(logs, join(folder, "copy"), { recursive: true });
    expect(await statuses({}, [join(folder, "copy")])).toEqual(["log unchanged", "tue/log unchanged"]);
    renameSync(join(folder, "copy/mon/log.csv"), join(folder, "copy/it's.csv"));
    expect(await statuses({}, [join(folder, "copy")])).toEqual(["log unchanged", "tue/log unchanged"]);
    expect(await values()).toEqual(["log=1", "tue/log=2"]);
  });

  it("loses a recording only by --prune", async () => {
    const { logs, out, statuses, values } = project({ "a.csv": log(1), "b.csv": log(2) });
    await statuses();
    rmSync(join(logs, "a.csv"));
    await statuses();
    expect(await values()).toEqual(["a=1", "b=2"]);
    await statuses({ prune: true });
    expect([await values(), readdirSync(join(out, "channels")).length]).toEqual([["b=2"], 1]);
  });

  it("prunes no recording whose file is there", async () => {
    const { folder, logs, out, statuses } = project({ "may/a_1.csv": log(1), "june/b_1.csv": log(2) });
    await statuses();
    renameSync(join(logs, "june/b_1.csv"), join(logs, "june/b.csv"));
    expect(await ingest([logs], { out, prune: true, pattern: "*_{n}" })).toMatchObject({ removed: [], containers: 2 });
    const moved = join(folder, "deeper/silver");
    cpSync(out, moved, { recursive: true });
    expect(await ingest([join(logs, "june")], { out: moved, prune: true })).toMatchObject({
      removed: [],
      containers: 2,
    });
    rmSync(join(logs, "may"), { recursive: true });
    expect((await ingest([logs], { out, prune: true })).removed).toEqual(["may/a_1"]);
  });

  it("tells a log that has grown from another of its name, also after a rename", async () => {
    const drive = (value, ...times) => `time [s],v\n${times.map((time) => `${time},${value}\n`).join("")}`;
    const { logs, out } = project({ "log.csv": drive(1, 0, 1) });
    const after = async (files) => {
      for (const [name, text] of Object.entries(files))
        text ? writeFileSync(join(logs, name), text) : rmSync(join(logs, name));
      const result = await ingest([logs], { out, start: "2024-03-05" });
      return result.files.flatMap(({ diagnostics }) => diagnostics.map(({ message }) => message));
    };
    await after({});
    expect(await after({ "log.csv": drive(1, 0, 1, 2) })).toEqual([]);
    const replaced = [expect.stringContaining("replaces that recording")];
    expect(await after({ "log.csv": drive(9, 0, 3) })).toEqual(replaced);
    expect(await after({ "a.csv": drive(9, 0, 3), "log.csv": drive(5, 0, 4) })).toEqual(replaced);
    expect(await after({ "b.csv": drive(5, 0, 4, 5), "log.csv": null })).toEqual([
      expect.stringContaining("copy of the recording `log`"),
    ]);
  });

  it("is tagged by flag and by name", async () => {
    const { logs, out } = project({ "van/2024_o'hare_1.10.csv": log(1), "odd.csv": log(2) });
    const { files } = await ingest([logs], { out, pattern: "{vehicle_key}/*_{site}_{sw}", tags: { by: "me" } });
    expect(files[0].diagnostics).toMatchObject([{ code: "MDA707" }]);
    expect(await rowsOf("SELECT key, value FROM read_parquet($1)", [join(out, "container_tags.parquet")])).toEqual([
      ["by", "me"],
      ["site", "o'hare"],
      ["sw", "1.10"],
      ["vehicle_key", "van"],
    ]);
  });

  it("is warned of copies, and of a channel in two units", async () => {
    const { logs, out } = project({
      "a.csv": log(1).replace(",v", ",v [mW]"),
      "b.csv": log(1).replace(",v", ",v [MW]"),
    });
    cpSync(join(logs, "a.csv"), join(logs, "c.csv"));
    const { files, diagnostics } = await ingest([logs], { out });
    expect(files[2].diagnostics[0].message).toContain("copy of the recording `a`");
    expect(diagnostics[0].message).toBe("`v` has several units: mW in `a`, MW in `b`.");
  });

  it("with an unreadable file fails, names it, and keeps what that file gave before", async () => {
    const { folder, logs, statuses, values } = project({ "a.csv": log(1) });
    await statuses();
    writeFileSync(join(logs, "a.csv"), `${log(7)}soon,7\n`);
    writeFileSync(join(logs, "b.csv"), log(2));
    const { status, stdout, stderr } = await mda(["ingest", "my logs", "gone.csv", "--out", "silver é"], {
      cwd: folder,
    });
    expect(stderr).toMatch(/MDA702\]: my logs.a\.csv:4[\s\S]*Cannot read gone\.csv/);
    expect([status, stdout]).toEqual([1, expect.stringContaining("3 files: 1 new, 2 failed")]);
    expect(await values()).toEqual(["a=1", "b=2"]);
  });

  it("keeps the files before an interruption", async () => {
    const { statuses, values } = project({ "a.csv": log(1), "b.csv": log(2) });
    const stop = new AbortController();
    await statuses({ signal: stop.signal, onProgress: ({ number }) => number === 2 && stop.abort() });
    expect(await values()).toEqual(["a=1"]);
  });
});

describe("a folder of silver", () => {
  it("is refused if it is another's, newer, or in use", async () => {
    const { logs, out, statuses } = project({ "a.csv": log(1) });
    await expect(ingest([logs], { out: folderWith({ "channels.csv": "" }) })).rejects.toThrow("MDA708");
    await expect(
      ingest([logs], { out: folderWith({ "mda.ingest.json": { schema: "mda.ingest/3" } }) }),
    ).rejects.toThrow(/MDA708.*not mda.ingest\/3/);
    const held = await Store.open(out);
    await expect(statuses()).rejects.toThrow("Another mda ingest");
    await held.close();
  });

  it("of version 1 opens, and keeps its recordings", async () => {
    const { out, statuses, values } = project({ "a.csv": log(1) });
    await statuses();
    const recording = {
      id: "a",
      source: "../card/a.csv",
      content_hash: "",
      reading_hash: "",
      samples_hash: "",
      modified: 1,
      start: 1709632800e6,
      stop: 1709632802e6,
      tags: [["k", "x"]],
      channels: [{ id: 1, name: "v", unit: null, samples: 1 }],
    };
    expect(readdirSync(join(out, "channels"))).toEqual(["ca978112ca1bbdcafac231b3.parquet"]);
    writeFileSync(join(out, "mda.ingest.json"), JSON.stringify({ schema: "mda.ingest/1", recordings: [recording] }));
    await statuses({}, [folderWith({ "b.csv": log(2) })]);
    expect(await values()).toEqual(["a=1", "b=2"]);
  });
});
