import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { listRuns, renderHtml, renderText } from "../../dist/src/index.js";
import { jsonOf, outputOf, RELEASES, readJson, storedReports, unpack } from "./fixtures.js";

const STATUSES = {
  logs: ["succeeded", "succeeded", "failed", "failed"],
  duckdb: ["succeeded", "failed"],
  delta: ["succeeded", "failed"],
};

describe.each(RELEASES)("the run reports of the release %s", (release) => {
  it.each(Object.keys(STATUSES))("in `%s` are listed and shown with every field", async (fixture) => {
    const folder = unpack(release, fixture);
    const recorded = storedReports(folder).reverse();
    const listed = await jsonOf(folder, ["report", "list"]);
    expect(listed.map(({ status }) => status)).toEqual(STATUSES[fixture].toReversed());
    expect(listed).toMatchObject(recorded.map(({ run_id, summary }) => ({ run_id, summary })));
    expect(await listRuns({ out: join(folder, "mda-out") })).toMatchObject({ runs: recorded, warnings: [] });

    for (const report of recorded) {
      expect(await jsonOf(folder, ["report", "show", report.run_id])).toMatchObject(report);
      expect(renderText(report)).toContain(`${report.pipeline_id}: ${report.status}`);
      const page = renderHtml(report);
      expect(report.steps.filter(({ step_name }) => !page.includes(step_name))).toEqual([]);
    }
  });

  it("are exported in each format", async () => {
    const folder = unpack(release, "duckdb");
    const latest = storedReports(folder).at(-1);
    for (const name of ["run.json", "run.txt", "run.html"]) await outputOf(folder, ["report", "export", "--to", name]);
    expect(readJson(folder, "run.json")).toMatchObject(latest);
    for (const name of ["run.txt", "run.html"])
      expect(readFileSync(join(folder, name), "utf8")).toMatch(/MDA801[\s\S]*sum\(price\) by region/);
  });
});
