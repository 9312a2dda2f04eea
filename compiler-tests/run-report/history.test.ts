import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { renderHtml, renderText } from "../../src/index.js";
import { listRuns, readRun } from "../../src/run-report/store.js";
import { mda } from "../support/cli.js";
import { folderWith } from "../support/environment.js";
import { Workspace } from "../support/reports.js";
import { writeFleet } from "../support/silver.js";
import { codesOf, FLEET, SMALL_REPORT } from "./support.js";

describe("the history of runs", () => {
  const cwd = folderWith();
  const out = join(cwd, "mda-out");
  const report = (...args) => mda(["report", ...args], { cwd });
  let [first, second] = [];
  beforeAll(async () => {
    const data = await writeFleet(FLEET);
    first = await new Workspace({ data, out, config: { name: "one" } }).succeed(SMALL_REPORT);
    second = await new Workspace({ data: cwd, out, config: { name: "two" } }).run(SMALL_REPORT);
  });

  it("is listed in another process, the newest first", async () => {
    const [text, json] = await Promise.all([report("list"), report("list", "one", "--format", "json")]);
    expect(text.stdout).toMatch(/^ +run .*\n.* two +failed .*\n.* one +succeeded +initialize .* 3 +3\n$/);
    expect(JSON.parse(json.stdout)).toMatchObject([{ run_id: first.run_id, summary: first.summary }]);
  });

  it("shows the latest run, or one by either end of its id", async () => {
    expect(await report("show")).toEqual({
      status: 0,
      stdout: renderText(second),
      stderr: expect.stringContaining("MDA401"),
    });
    for (const id of [first.run_id, first.run_id.slice(-8), first.run_id.slice(0, -1)])
      expect(await readRun(id, { out })).toEqual(first);
  });

  it("exports in the format that the file's name asks for", async () => {
    const [json] = await Promise.all([report("export", first.run_id), report("export", "--to", "new/run.html")]);
    expect(JSON.parse(json.stdout)).toEqual(first);
    expect(readFileSync(join(cwd, "new/run.html"), "utf8")).toBe(renderHtml(second));
  });

  it("says so if no run matches, or several do", async () => {
    expect(await report("show", "../report")).toMatchObject({ status: 2, stderr: expect.stringContaining("MDA510") });
    await expect(readRun("2", { out })).rejects.toThrow("More than one run");
    await expect(readRun(undefined, { out: join(cwd, "nowhere") })).rejects.toThrow("There is no run");
    await expect(listRuns({ out, limit: 0.5 })).rejects.toThrow("MDA301");
  });

  it("passes over files that are no reports, and keeps a later version's fields", async () => {
    const later = { ...first, run_id: "1", started_at: "2000-01-01T00:00:00.000Z", added: true };
    const files = { "1.json": later, "8.json": { ...first, status: "fine" }, "9.json": "{", "9.json.7.partial": "{" };
    const other = folderWith(Object.fromEntries(Object.entries(files).map(([name, text]) => [`runs/${name}`, text])));
    const { runs, warnings } = await listRuns({ out: other });
    expect([runs, codesOf(warnings)]).toEqual([[later], ["MDA511", "MDA511"]]);
    await expect(readRun(undefined, { out: other })).rejects.toThrow("it is not JSON");
  });
});
