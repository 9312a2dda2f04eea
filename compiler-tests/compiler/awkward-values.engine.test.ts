import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { compile } from "../../src/index.js";
import { describeOnDuckDb, describeOnEngine } from "../support/environment.js";
import { Workspace } from "../support/reports.js";
import { recording, referenceLayout, writeFleet, writeSilver } from "../support/silver.js";

const LARGE_ID = 2n ** 64n - 1n;

/** A fleet whose ids are unsigned. */
function writeUnsigned(fleet) {
  const tables = referenceLayout(fleet);
  for (const each of Object.values(tables)) each.columns = each.columns.replace(/_id (BIGINT|INT)/g, "_id UBIGINT");
  return writeSilver(tables);
}

const messagesOf = ({ diagnostics }, wanted) =>
  diagnostics.filter(({ code }) => code === wanted).map(({ message }) => message);

describeOnEngine("a run on large ids, huge values and untidy tags", () => {
  it("stores what can be known, and warns of the rest", async () => {
    const data = await writeUnsigned([
      recording(
        LARGE_ID,
        {
          x: [
            [0, 1, 1e308],
            [1, 4, 0.6e308],
          ],
        },
        { tags: { condition: "Stau", load: "12,5", site: "north", version: "1.10" } },
      ),
      recording(
        LARGE_ID - 1n,
        {
          x: [
            [0, 1, 1],
            [1, 2, 3],
          ],
        },
        { tags: { condition: "Frei", load: "2", Site: "north", version: "2.5" } },
      ),
    ]);
    const workspace = new Workspace({ data });
    const report = await workspace.succeed(`signal x = channel("x")
      stats s of x {
        statistics: [mean, std, integral]
        measures: {
          condition: tag.condition, version: tag.version, car: metric.vehicle_key, id: metric.container_id
          twice: 2 * tag.load, misspelt: tag.conditon, north: if(tag.site == "north", 1, 0)
        }
      }
      histogram h of x { bins: [0, inf], weight: integral(x) }`);
    const { stats_aggregator_fact: rows } = await workspace.gold(["stats_aggregator_fact"]);
    const resultsOf = (id) =>
      Object.fromEntries(
        rows
          .filter((row) => row.container_id === String(id))
          .map((row) => [row.aggregation_label, [row.statistic_value, row.string_value]]),
      );

    const { mean, std, ...large } = resultsOf(LARGE_ID);
    // A quarter of the time at 1 and the rest at 0.6: the mean is 0.7, and the variance (0.3² + 3 × 0.1²) / 4.
    expect(mean[0] / 1e308).toBeCloseTo(0.7, 12);
    expect(std[0] / 1e308).toBeCloseTo(Math.sqrt(0.03), 12);
    expect(large).toEqual({
      integral: [null, null],
      condition: [null, "Stau"],
      version: [1.1, "1.10"],
      car: [null, `car ${LARGE_ID}`],
      id: [2 ** 64, String(LARGE_ID)],
      twice: [null, null],
      misspelt: [null, null],
      north: [1, null],
    });
    expect(resultsOf(LARGE_ID - 1n)).toMatchObject({
      mean: [2, null],
      std: [1, null],
      integral: [4, null],
      condition: [null, "Frei"],
      version: [2.5, null],
      twice: [4, null],
    });

    expect(messagesOf(report, "MDA422")).toEqual([
      "No container has the tag `conditon`, so it is no data everywhere. The nearest is `condition`.",
      `The tag \`site\` is missing in 1 of the containers, such as ${LARGE_ID - 1n}, which has \`Site\` instead.`,
    ]);
    expect(messagesOf(report, "MDA423")).toEqual([
      `tag.load counts as no data in 1 of the containers, such as ${LARGE_ID}, since its text there is not a plain decimal, such as 12.5.`,
    ]);
    expect(messagesOf(report, "MDA424")).toEqual(
      ["have values beyond ±1e", "stats:s is too large", "histogram:h is too large"].map((cause) =>
        expect.stringMatching(`${cause}.* 1 of the containers, such as ${LARGE_ID}`),
      ),
    );
    expect(report.diagnostics.find(({ code }) => code === "MDA422").position.line).toBe(6);
  });
});

describeOnDuckDb("tags", () => {
  const fleet = (condition) => [recording(1, { x: [[0, 1, 1]] }, { tags: { condition } })];

  it.each([
    ['containers where tag.conditon == "Stau"', undefined],
    ["", { container_filters: { tag_filters: [[{ tag_name: "conditon", comparator: "==", value: "Stau" }]] } }],
  ])("that are misspelt in a filter are named as the cause (%#)", async (filter, config) => {
    const report = await new Workspace({ data: await writeFleet(fleet("Stau")), config }).run(
      `${filter}\nevent e = container`,
    );
    expect(report.diagnostics.map(({ code }) => code).sort()).toEqual(["MDA407", "MDA422"]);
    expect(messagesOf(report, "MDA422")[0]).toContain("The nearest is `condition`");
  });

  it("and text metrics are warned of where they are read as a time or a number, but are none", async () => {
    const report = await new Workspace({ data: await writeFleet(fleet("31.01.2024")) }).succeed(
      "stats s { measures: { late: if(tag.condition > @2024-01-01, 1, 0), half: metric.vehicle_key / 2 } }",
    );
    expect(messagesOf(report, "MDA423")).toEqual([
      expect.stringMatching(/^tag.condition .* not an ISO time/),
      expect.stringMatching(/^metric.vehicle_key .* not a plain decimal/),
    ]);
  });

  it("that are stored as text are stored again when they change", async () => {
    const data = await writeFleet(fleet("Stau"));
    const workspace = new Workspace({ data, incremental: true });
    const source =
      'signal named = tag.condition\nstats s during e { measures: { c: named } }\nevent e = channel("x") > 0';
    expect((await workspace.succeed(source)).diagnostics).toEqual([]);
    await writeFleet(fleet("Frei"), data);
    await workspace.succeed(source);
    expect(await workspace.sql("SELECT string_value FROM gold_stats_aggregator_fact")).toEqual([
      { string_value: "Frei" },
    ]);
  });
});

describeOnDuckDb("unsigned ids", () => {
  const MEAN = 'stats s of channel("x") { statistics: [mean] }';

  it("stay BIGINT in gold while they fit, and a larger one asks for a full run", async () => {
    const small = recording(7n, { x: [[0, 1, 1]] });
    const workspace = new Workspace({ data: await writeUnsigned([small]), incremental: true });
    await workspace.succeed(MEAN);
    const ids = async () =>
      (await workspace.sql("SELECT container_id FROM gold_stats_aggregator_fact ORDER BY 1")).map(
        (row) => row.container_id,
      );
    expect(await ids()).toEqual([7n]);

    const data = await writeUnsigned([small, recording(LARGE_ID, { x: [[0, 1, 2]] })]);
    expect(messagesOf(await workspace.run(MEAN, { data }), "MDA505")).toEqual([
      expect.stringContaining("mda run --full"),
    ]);
    await workspace.succeed(MEAN, { data, full: true });
    expect(await ids()).toEqual([String(LARGE_ID), "7"]);
  });

  it("are exported with every digit, also as a decimal among the dimensions", async () => {
    const tables = referenceLayout([recording(1, { x: [[0, 1, 1]] })]);
    tables.container_metrics.columns += ", uut_id DECIMAL(20, 0)";
    tables.container_metrics.rows[0].push(LARGE_ID);
    const workspace = new Workspace({
      data: await writeSilver(tables),
      config: { measurement_dimensions: ["uut_id"] },
    });
    await workspace.succeed(MEAN, { export: workspace.folder });
    expect(readFileSync(join(workspace.folder, "measurement_dimension.csv"), "utf8")).toContain(`\n1,${LARGE_ID},`);
  });

  it("stop a script that assumed BIGINT with a message of ours", async () => {
    const data = await writeUnsigned([recording(LARGE_ID, { x: [[0, 1, 2]] })]);
    const workspace = new Workspace({}, { "r.mda": MEAN });
    const { script } = await compile(join(workspace.folder, "r.mda"), { target: "duckdb" });
    const views = ["container_metrics", "channel_metrics", "channel_tags", "channels"].map((name) =>
      name === "channel_tags"
        ? `CREATE VIEW silver.${name} AS SELECT container_id, channel_id, 'channel_name' AS key, channel_name AS value FROM silver.channel_metrics;`
        : `CREATE VIEW silver.${name} AS FROM '${join(data, name)}.parquet';`,
    );
    await expect(workspace.sql(["CREATE SCHEMA silver;", ...views, script].join("\n"))).rejects.toThrow(
      /MDA403.*container id is too large/,
    );
  });
});
