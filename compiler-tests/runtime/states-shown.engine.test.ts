import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { catalog } from "../../src/runtime/snapshot/catalog.js";
import { describeOnDuckDb, describeOnEngine } from "../support/environment.js";
import { Workspace } from "../support/reports.js";
import { recording, referenceLayout, table, writeSilver } from "../support/silver.js";

const IDS = "container_id BIGINT, channel_id INT";

/** The gear is each of these values for a second. Both 0 and 1 are labelled P. */
function silverOf(values, more = {}) {
  return writeSilver({
    ...referenceLayout([recording(1, { Gear: values.map((value, second) => [second, second + 1, value]) })]),
    channel_metrics: table(`${IDS}, channel_name VARCHAR, unit VARCHAR`, [[1, 1, "Gear", "count"]]),
    channel_states: table(`${IDS}, value DOUBLE, label VARCHAR`, [
      [1, 1, 0, "P"],
      [1, 1, 1, "P"],
      [1, 1, 2, "<D>"],
    ]),
    ...more,
  });
}

describeOnEngine("a run's page", () => {
  it("shows the commonest labels, and how often they occur", async () => {
    const workspace = new Workspace({
      data: await silverOf([0, 2, 0, 2, 0, 2, 0, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19]),
    });
    await workspace.succeed(
      'signal gear = states(channel("Gear"))\nevent shift = changes(gear)\nvalues v of gear at shift',
    );
    const { out } = workspace.options;
    const page = readdirSync(out, { recursive: true }).find((name) => name.endsWith(".html"));
    expect(readFileSync(join(out, page), "utf8")).toMatch(/D\S+ \(3\), P \(3\), 10 \(1\), .*, 17 \(1\), …/);
  });
});

describeOnDuckDb("a channel with labels", () => {
  it("has its samples counted once, with and without `states`", async () => {
    const values = [0, 1, 2, 0, 1];
    const channels = table(
      `${IDS}, timestamp BIGINT, value DOUBLE`,
      values.map((value, second) => [1, 1, second * 1e6, value]),
    );
    const config = { "mda.config.json": JSON.stringify({ query_engine: { data_type: "RAW" } }) };
    const workspace = new Workspace({ data: await silverOf(values, { channels }) }, config);
    const read = async (measures) => {
      const report = await workspace.succeed(`stats s { measures: { ${measures} } }`);
      return report.steps.find(({ step_id }) => step_id.endsWith(":s")).records_in;
    };
    const alone = await read('top: max(channel("Gear"))');
    expect(alone).toBeGreaterThan(3);
    expect(await read('low: min(channel("Gear")), first: first_value(states(channel("Gear")))')).toBe(alone);
  });

  it("is in the catalog with the unit that `to` reads", async () => {
    const { file, options } = new Workspace({ data: await silverOf([0]) });
    expect((await catalog(file, options)).catalog).toMatchObject({
      channels: [{ name: "Gear", unit: "count" }],
      states: { Gear: ["<D>", "P"] },
    });
  });
});
