import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { describeWithShared, SHARED } from "../support/environment.js";
import { available, succeeds } from "../support/needs.js";
import { Workspace } from "../support/reports.js";
import { withDuckDb, writeFleet } from "../support/silver.js";
import { FLEET, pageOf, rowsOf } from "./support.js";

const executablePath =
  process.env.MDA_CHROMIUM ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
    .find((path) => existsSync(path));
// Ubuntu has a chromium-browser that only says how to install the real one.
const hasChromium = available("Chromium", executablePath !== undefined && succeeds(executablePath, "--version"));

describe.runIf(hasChromium)("in a browser, the page", () => {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  });
  afterAll(() => browser?.close());

  /** Opens it, and expects no complaint, no request but for the file, and nothing that sticks out. */
  async function open({ options }) {
    const url = pathToFileURL(join(options.out, "report.html")).href;
    const page = await browser.newPage({ offline: true });
    const happenings = [];
    page.on("request", (request) => happenings.push(request.url()));
    page.on("console", (message) => happenings.push(message.text()));
    page.on("pageerror", (error) => happenings.push(error.message));
    await page.goto(url);
    for (const width of [400, 1280]) {
      await page.setViewportSize({ width, height: 800 });
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width);
    }
    expect(happenings).toEqual([url]);
    return page;
  }

  describeWithShared("of the 77 drives", () => {
    it("shows its results, units and timeline", async () => {
      const workspace = new Workspace({ data: join(SHARED, "data/kit-obd2/silver") });
      const report = await workspace.succeed(readFileSync(join(SHARED, "examples/seat-leon.mda"), "utf8"));
      const page = await open(workspace);
      expect(await page.locator("[id^=page-] h2").allTextContents()).toEqual(["Engine load", "Statistics"]);
      expect(await page.locator("h3").allTextContents()).toEqual([
        ...["rpm_distribution", "rpm_vs_speed"],
        ...["trip_stats", "window_stats", "at_slow_down"],
      ]);
      expect(await page.locator(".chart text").allTextContents()).toEqual(
        expect.arrayContaining(["Engine RPM (rpm)", "Vehicle Speed Sensor (km/h)", "duration (h)"]),
      );
      expect(await page.locator(".graph .unit").count()).toBe(report.units.length);
      expect(await page.locator("#timeline tbody tr").count()).toBe(report.units.length);
      const [{ instances }] = await workspace.sql(`SELECT count(*) AS instances FROM gold_event_instance_fact
        JOIN gold_event_dimension USING (event_id) WHERE event_name = 'high_rpm'`);
      expect(await page.locator("#events td").nth(1).textContent()).toBe(instances.toLocaleString("en-US"));
    });
  });

  it("keeps names, labels, units and descriptions as text", async () => {
    const markup = `</text></svg><img src=x class='a'><style>"&lt;`;
    const literal = JSON.stringify(markup);
    const workspace = new Workspace({ data: await writeFleet(FLEET), config: { name: markup } });
    const report = await workspace.run(`param p = ${literal}
      signal rpm = channel("rpm") { label: ${literal} }
      signal speed = channel("speed") { label: "s", unit: ${literal} }
      /// ${markup}
      event \`${markup}\` = rpm > 1
      histogram \`1${markup}\` of rpm during \`${markup}\` { bins: 0..6, values_unit: ${literal} }
      histogram \`2${markup}\` of rpm, speed { x_bins: 0..6, y_bins: [-inf, 20, inf] }
      stats \`3${markup}\` of rpm { statistics: [max] }
      check \`4${markup}\` = rpm > 1`);
    expect(report.status).toBe("failed");
    const page = await open(workspace);
    expect(await page.locator("body :is(img, style, script)").count()).toBe(0);
    expect(await page.title()).toBe(`${markup}: failed`);
    expect(await page.locator("h3").allTextContents()).toEqual([1, 2, 3].map((number) => number + markup));
    expect(await page.locator(".chart text").allTextContents()).toEqual(
      expect.arrayContaining([markup, `s (${markup})`, `duration (${markup})`]),
    );
  });
});

it("the page of 100,000 containers is as small as that of a few", async () => {
  const data = await writeFleet(FLEET);
  const workspace = new Workspace({ data });
  const source = `signal rpm = channel("rpm")
    event high = rpm > 1
    histogram h of rpm { bins: 0..4 }
    stats s of rpm { statistics: [max] }
    check low = rpm < 3 { threshold: 50% }`;
  await workspace.succeed(source);
  const small = pageOf(workspace).length;
  const tables = {
    container_metrics: "0 AS start_ts, 1000000 AS stop_ts",
    channel_metrics: "1 AS channel_id, 'rpm' AS channel_name",
    channels: "1 AS channel_id, 0 AS tstart, 1000000 AS tend, i % 4 AS value",
  };
  await withDuckDb(async (sql) => {
    for (const [name, columns] of Object.entries(tables))
      await sql(`COPY (SELECT i AS container_id, ${columns} FROM range(100000) t(i)) TO '${data}/${name}.parquet'`);
  });
  const report = await workspace.succeed(source);
  expect(report.validations).toMatchObject([{ worst_containers: ["3", "7", "11", "15", "19"] }]);
  expect(rowsOf(pageOf(workspace))).toEqual(expect.arrayContaining(["3 to 4|25,000", "rpm|max|100,000|0|1.5|3"]));
  expect(pageOf(workspace).length).toBeLessThan(1.2 * small);
});
