import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { listRuns } from "../../src/index.js";
import { mda } from "../support/cli.js";
import { folderWith, ROOT } from "../support/environment.js";
import { programAvailable } from "../support/needs.js";

// A limit on the size of files fails a write midway, as a full disk does, and needs no privileges.
describe.runIf(programAvailable("bash"))("a command that runs out of room", () => {
  const folder = folderWith();
  const filesIn = (path) => readdirSync(join(folder, path), { recursive: true }).sort();
  const textOf = (path) => readFileSync(join(folder, path), "utf8");

  function expectRefusal(kibibytes, command) {
    const script = `ulimit -f ${kibibytes}; exec "$0" "$1" ${command}`;
    const main = join(ROOT, "dist/src/cli/main.js");
    const result = spawnSync("bash", ["-c", script, process.execPath, main], { cwd: folder, encoding: "utf8" });
    expect(result.stderr).toMatch(/error\[MDA305\]: Cannot write to .*: the file would be larger than/);
    expect(result.stdout + result.stderr).not.toMatch(/\n\s+at /);
    expect(result.status).toBe(2);
    expect(filesIn(".").filter((name) => name.endsWith(".partial"))).toEqual([]);
  }

  beforeAll(async () => {
    expect((await mda(["init"], { cwd: folder })).status).toBe(0);
  });

  it.each([
    [1, "compile report.mda > cut.sql"],
    [0, "--help > help.txt"],
    [0, "catalog"],
    [1, "types report.mda --out report.ts"],
    [1, "ingest logs --out other"],
  ])("says so, with %i KiB for `%s`", (kibibytes, command) => expectRefusal(kibibytes, command));

  it("leaves a file that it could not format", () => {
    writeFileSync(join(folder, "untidy.mda"), 'event   e = channel("a") > 1');
    expectRefusal(0, "fmt untidy.mda");
    expect(textOf("untidy.mda")).toBe('event   e = channel("a") > 1');
  });

  it("leaves an earlier compilation whole", async () => {
    writeFileSync(join(folder, "small.mda"), 'event e = channel("Speed") > 1');
    await mda(["compile", "small.mda", "--out", "sql"], { cwd: folder });
    const contents = () => filesIn("sql").map((name) => [name, textOf(join("sql", name))]);
    const before = contents();
    expect(before.length).toBeGreaterThan(2);
    expectRefusal(8, "compile report.mda --out sql");
    expect(contents()).toEqual(before);
  });

  it("leaves no half of a project", () => {
    expectRefusal(8, "init second");
    expect(filesIn("second")).toEqual([]);
  });

  it("leaves no run `running`, and nothing that stops the next one", async () => {
    // The first cannot make its database. The second has room for its first report, but not for its last.
    expectRefusal(8, "run small.mda");
    expectRefusal(16, "run report.mda --out tight");
    for (const out of ["mda-out", "tight"]) {
      const { runs, warnings } = await listRuns({ out: join(folder, out) });
      expect([runs.map(({ status }) => status), warnings]).toEqual([["failed"], []]);
    }
    expect((await mda(["run", "small.mda"], { cwd: folder })).status).toBe(0);
  });

  it("reports a page and an export that it cannot write", async () => {
    for (const path of ["blocked/report.html", "csv/event_dimension.csv"])
      mkdirSync(join(folder, path), { recursive: true });
    const args = ["run", "small.mda", "--out", "blocked", "--export", "csv", "--format", "json"];
    const { status, stdout } = await mda(args, { cwd: folder });
    const report = JSON.parse(stdout);
    expect([status, report.status]).toEqual([2, "failed"]);
    expect(report.diagnostics.filter(({ code }) => code === "MDA305").map(({ message }) => message)).toEqual([
      expect.stringContaining("event_dimension.csv"),
      expect.stringContaining("report.html"),
    ]);
    expect((await listRuns({ out: join(folder, "blocked") })).runs).toEqual([report]);
  });
});
