import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Silver } from "../../src/compiler/signals/silver/tables.js";
import { DuckDbEngine } from "../../src/engines/duckdb.js";
import { settingsFor } from "../../src/language/project.js";
import { probeSilver } from "../../src/runtime/snapshot/probe-silver.js";
import * as S from "../../src/sql/build.js";
import { folderWith, onSpark } from "../support/environment.js";
import { Workspace } from "../support/reports.js";
import { table } from "../support/silver.js";
import { copyWithPyarrow, describeWithPyarrow, writeWithPyarrow } from "../support/writers.js";

const SECOND = 1e6;
const IDS = "container_id BIGINT, channel_id INT";
/** One sample a second. */
const samples = (values, first = 0, column = "value DOUBLE") =>
  table(
    `${IDS}, tstart BIGINT, tend BIGINT, ${column}`,
    values.map((value, index) => [1, 1, (first + index) * SECOND, (first + index + 1) * SECOND, value]),
  );
const containers = (more = "", rows = [[1]]) =>
  table(
    `container_id BIGINT, start_ts BIGINT, stop_ts BIGINT${more && `, ${more}`}`,
    rows.map(([id, ...rest]) => [id, 0, 4 * SECOND, ...rest]),
  );
const CHANNEL_METRICS = { "channel_metrics.parquet": table(`${IDS}, channel_name VARCHAR`, [[1, 1, "x"]]) };
const SMALL_TABLES = { "container_metrics.parquet": containers(), ...CHANNEL_METRICS };
const MEAN = 'stats s of channel("x") { statistics: [mean] }';

const statisticsOf = ({ stats_aggregator_fact }) =>
  Object.fromEntries(stats_aggregator_fact.map((row) => [row.aggregation_label, row.statistic_value]));

/** These columns of the table `channels`, as a run reads them, in the order of the first. Quicker than a run. */
function readChannels(data, ...names) {
  const workspace = new Workspace({ data });
  return workspace.withSession(async (session) => {
    const { source } = await settingsFor(workspace.file, workspace.options);
    const channels = new Silver(await probeSilver(session, source), source).open("channels", "s");
    const columns = names.map((name, index) => ({ [`c${index}`]: channels.text(name) }));
    return (await session.rows(S.select(columns, { from: channels.from, orderBy: ["c0"] }))).map(Object.values);
  });
}
const numbered = (...numbers) =>
  table(
    "n INT",
    numbers.map((n) => [n]),
  );

describeWithPyarrow("silver that pyarrow wrote", () => {
  it("has no data where it has NaN, and is not changed by a key=value folder above it", async () => {
    const data = await writeWithPyarrow(
      {
        "container_metrics.parquet": containers("mass DOUBLE", [
          [1, "NaN"],
          [2, 5],
        ]),
        "channel_metrics.parquet": table(`${IDS}, channel_name VARCHAR`, [
          [1, 1, "x"],
          [1, 2, "p"],
        ]),
        "channels/a.parquet": samples([1, 2, "NaN", 3]),
        "poi_channels.parquet": table(`${IDS}, "timestamp" BIGINT, value_double DOUBLE`, [
          [1, 2, 0, 7],
          [1, 2, 1, "NaN"],
        ]),
      },
      join(folderWith(), "value=9", "mass=1", "value_double=2", "container_id=3"),
    );
    const facts = await new Workspace({ data }).facts(`signal x = channel("x")
      containers where metric.container_id == 1
      event high = x > 100
      stats s of x {
        statistics: [mean, max]
        measures: { seconds: duration(x), mass: coalesce(metric.mass, -1), points: count(point_channel("p")) }
      }`);
    expect(statisticsOf(facts)).toEqual({ mean: 2, max: 3, seconds: 3, mass: -1, points: 1 });
    expect(facts.event_instance_fact).toEqual([]);
  });

  it.skipIf(onSpark)("has no data where a view of it has NaN", async () => {
    const data = await writeWithPyarrow({ ...SMALL_TABLES, "channels.parquet": samples([1, 2, "NaN", 3]) });
    const database = join(data, "views.duckdb");
    const engine = await DuckDbEngine.open(database);
    const views = ["container_metrics", "channel_metrics", "channels"].map(
      (name) => `CREATE VIEW silver.${name} AS FROM '${join(data, name)}.parquet'`,
    );
    for await (const _ of engine.stream(["CREATE SCHEMA silver", ...views].join(";")));
    await engine.close();
    const workspace = new Workspace({ config: { engine: { type: "duckdb", database } } });
    await workspace.succeed(MEAN);
    expect(statisticsOf(await workspace.gold(["stats_aggregator_fact"]))).toEqual({ mean: 2 });
  });

  it.skipIf(onSpark)("is recomputed when it changes below a folder named like the last-modified column", async () => {
    const data = join(folderWith(), "timestamp=1");
    const write = (modified, values) =>
      writeWithPyarrow(
        {
          ...CHANNEL_METRICS,
          "container_metrics.parquet": containers('"timestamp" BIGINT', [[1, modified]]),
          "channels.parquet": samples(values),
        },
        data,
      );
    const workspace = new Workspace({ data, incremental: true });
    await write(5, [1, 2]);
    await workspace.succeed(MEAN);
    await write(6, [3, 4]);
    await workspace.succeed(MEAN);
    expect(statisticsOf(await workspace.gold(["stats_aggregator_fact"]))).toEqual({ mean: 3.5 });
  });
});

describeWithPyarrow("a table's folder", () => {
  it.each([
    ["plain", "", ["k=1", "k=2"], ["1", "2"]],
    ["below a partition's name", "k=9/n=9", ["k=1", "k=2"], ["1", "2"]],
    ["with numbers as they are spelled", "", ["k=007", "k=7", "k=1.10", "k=12e4"], ["007", "7", "1.10", "12e4"]],
    [
      "with escapes and NULL",
      "a b+%41/k=9",
      ["k=a%2Fb+c é", "more/k=__HIVE_DEFAULT_PARTITION__", "k="],
      ["a/b+c é", null, ""],
    ],
    ["with whole numbers beside others", "", ["k=2", "k=1.5"], ["2", "1.5"]],
    ["with what looks like a date", "", ["k=2024-1-5", "k=2024-01-06"], ["2024-1-5", "2024-01-06"]],
    ["with its key in two cases", "", ["k=1", "K=2"], ["1", "2"]],
    ["at several depths", "", ["day=2024-01-31/k=1", "k=2/late"], ["1", "2"]],
  ])("has the partitions below it: %s", async (_, above, folders, values) => {
    const files = folders.map((folder, index) => [`channels/${folder}/a.parquet`, numbered(index)]);
    const data = await writeWithPyarrow(Object.fromEntries(files), join(folderWith(), above));
    expect(await readChannels(data, "n", "k")).toEqual(values.map((value, index) => [String(index), value]));
  });

  it("is read with its subfolders and links, and without what is hidden", async () => {
    const data = await writeWithPyarrow({
      "channels.parquet/a.parquet": numbered(1),
      "channels.parquet/k=1/a.parquet": numbered(2),
      "channels.parquet/plain/a.parquet": numbered(3),
      "channels.parquet/_temporary/a.parquet": numbered(0),
      "channels.parquet/empty.parquet": table("other INT", []),
      "elsewhere/deep/a.parquet": numbered(4),
      "further/a.parquet": numbered(5),
      "single.parquet": numbered(6),
    });
    writeFileSync(join(data, "channels.parquet/._a.parquet"), "what macOS leaves on a memory stick");
    mkdirSync(join(data, "nothing"));
    symlinkSync(join(data, "elsewhere"), join(data, "channels.parquet/more"));
    symlinkSync(join(data, "nothing"), join(data, "channels.parquet/none"));
    symlinkSync("../further", join(data, "elsewhere/again"));
    symlinkSync("../single.parquet", join(data, "channels.parquet/b.parquet"));
    expect((await readChannels(data, "n")).join()).toBe("1,2,3,4,5,6");
  });

  it("may have links for partitions, and nothing else", async () => {
    const data = await writeWithPyarrow({ "one/a.parquet": numbered(1), "two/a.parquet": numbered(2) });
    mkdirSync(join(data, "channels"));
    symlinkSync("../one", join(data, "channels/k=x"));
    symlinkSync("../two", join(data, "channels/k=y"));
    expect(await readChannels(data, "n", "k")).toEqual([
      ["1", "x"],
      ["2", "y"],
    ]);
  });

  it("may repeat a partition's value in its files, as Polars writes them", async () => {
    const data = await writeWithPyarrow({
      "channels/n=1/a.parquet": numbered(1),
      "channels/n=2/a.parquet": numbered(2),
    });
    expect((await readChannels(data, "n")).join()).toBe("1,2");
  });

  it.skipIf(onSpark)("is refused if a file has a needed column twice, in two cases", async () => {
    const data = await writeWithPyarrow({ "a.parquet": table("a INT, b INT", [[1, 2]]) });
    copyWithPyarrow([{ from: join(data, "a.parquet"), to: join(data, "channels.parquet"), names: ["N", "n"] }]);
    await expect(readChannels(data, "n")).rejects.toThrow(/channels.parquet has the columns `N` and `n`/);
  });

  it("does not override a column that its files have", async () => {
    const times = table("n INT, day TIMESTAMP", [[1, "2024-01-05 10:00:00"]]);
    const data = await writeWithPyarrow({ "channels/day=2024-01-05/a.parquet": times });
    expect(await readChannels(data, "day")).toEqual([["2024-01-05 10:00:00"]]);
  });

  it.each([
    [
      "two folders for one key",
      (folder) => cpSync(join(folder, "a.parquet"), join(folder, "n=1/n=2/b.parquet")),
      /b.parquet lies in two folders/,
    ],
    [
      "a link to nowhere",
      (folder) => symlinkSync("/no/such/disk", join(folder, "more")),
      /more is a link to something that does not exist/,
    ],
    [
      "a link in a circle",
      (folder) => symlinkSync(".", join(folder, "more")),
      /more is the same as .*channels, so its rows would count twice/,
    ],
    [
      "a link to one of its files",
      (folder) => symlinkSync("a.parquet", join(folder, "latest.parquet")),
      /latest.parquet is the same as .*a.parquet/,
    ],
    [
      "a Delta table",
      (folder) => mkdirSync(join(folder, "old/_delta_log"), { recursive: true }),
      /old is a Delta table/,
    ],
    [
      "a file that was cut short",
      (folder) => writeFileSync(join(folder, "b.parquet"), "PAR1 and no more"),
      /cannot be read.*b\.parquet/,
    ],
    [
      "a folder that contradicts its file",
      (folder) => cpSync(join(folder, "a.parquet"), join(folder, "n=9/b.parquet")),
      /b.parquet lies in a folder n=9, but its own column/,
    ],
  ])("is refused if it holds %s", async (_, damage, message) => {
    const data = await writeWithPyarrow({ "channels/a.parquet": numbered(1) });
    damage(join(data, "channels"));
    await expect(readChannels(data, "n")).rejects.toThrow(message);
  });
});

describeWithPyarrow("files of one table that differ", () => {
  const points = (column) => table(`${IDS}, "timestamp" BIGINT, ${column} DOUBLE`, [[1, 1, 0, 1]]);
  const BASE = {
    ...CHANNEL_METRICS,
    "container_metrics/a.parquet": containers("mass DOUBLE, vehicle_key VARCHAR", [[1, 5, "car"]]),
    "channels/a.parquet": samples([1, 2]),
  };

  it.each([
    [
      { "channels/b.parquet": samples([3], 2, "val DOUBLE") },
      MEAN,
      /MDA402.*channels.b.parquet lacks the column `value`/,
    ],
    [
      { "container_metrics/b.parquet": containers("", [[2]]) },
      "stats s { measures: { m: metric.mass } }",
      /MDA402.*b.parquet lacks the column `mass`/,
    ],
    [
      { "container_metrics/b.parquet": table("container_id BIGINT, stop_ts BIGINT", [[2, 9]]) },
      MEAN,
      /MDA402.*b.parquet lacks the column `start_ts`/,
    ],
    [
      { "poi_channels/a.parquet": points("value_double"), "poi_channels/b.parquet": points("v") },
      'event e = points(point_channel("x"))',
      /MDA402.*b.parquet lacks the column `value_double`/,
    ],
    [
      {
        "container_tags/container_id=1/a.parquet": table("key VARCHAR, value VARCHAR", [["k", "v"]]),
        "container_tags/b.parquet": table("key VARCHAR, value VARCHAR", [["k", "w"]]),
      },
      `containers where tag.k == "v"\n${MEAN}`,
      /MDA402.*b.parquet lacks the column `container_id`/,
    ],
  ])("are refused by name if one lacks a needed column (%#)", async (files, source, message) => {
    const data = await writeWithPyarrow({ ...BASE, ...files });
    await expect(new Workspace({ data }).facts(source)).rejects.toThrow(message);
  });

  // Spark refuses any two types that differ.
  it.skipIf(onSpark).each([
    ["BIGINT", [2 ** 24 + 1], "FLOAT", [0.5]],
    ["BIGINT", [2 ** 24 + 1], "FLOAT", []],
    ["DECIMAL(12, 3)", [1234567.891], "FLOAT", [0.5]],
    ["DECIMAL(38, 18)", [0.4], "DECIMAL(38, 0)", [0]],
  ])("are refused if a %s %j would lose digits beside a %s %j", async (type, values, otherType, others) => {
    const data = await writeWithPyarrow({
      ...BASE,
      "channels/a.parquet": samples(values, 0, `value ${type}`),
      "channels/b.parquet": samples(others, 1, `value ${otherType}`),
    });
    await expect(new Workspace({ data }).facts(MEAN)).rejects.toThrow(
      /MDA403.*`value` is .*a.parquet, but .*b.parquet/,
    );
  });

  it.skipIf(onSpark)("are refused if whole numbers that are read as text would gain a decimal point", async () => {
    const tags = (type, id, value) => table(`container_id BIGINT, key VARCHAR, value ${type}`, [[id, "gear", value]]);
    const data = await writeWithPyarrow({
      ...BASE,
      "container_tags/a.parquet": tags("INT", 1, 7),
      "container_tags/b.parquet": tags("DOUBLE", 2, 7.5),
    });
    await expect(new Workspace({ data }).facts(`containers where tag.gear == "7"\n${MEAN}`)).rejects.toThrow(
      /MDA403.*7\.0/,
    );
  });

  it.skipIf(onSpark)("are read where that changes no result, and NaN is no text", async () => {
    const data = await writeWithPyarrow({
      ...BASE,
      "channels/a.parquet": samples([2 ** 60], 0, "value BIGINT"),
      "channels/b.parquet": samples([0], 1),
      "poi_channels/numbers.parquet": points("value_double"),
      "poi_channels/texts.parquet": table(`${IDS}, "timestamp" BIGINT, value_string VARCHAR`, [[1, 2, 0, "P1"]]),
      "container_tags.parquet": table("container_id BIGINT, key VARCHAR, value DOUBLE", [[1, "site", "NaN"]]),
    });
    symlinkSync("/no/such/disk", join(data, "channel_mapping"));
    const facts = await new Workspace({ data }).facts(`stats s of channel("x") {
      statistics: [mean], measures: { points: count(point_channel("x")), other: if(tag.site != "north", 1, 0) }
    }`);
    expect(statisticsOf(facts)).toEqual({ mean: 2 ** 59, points: 1, other: null });
  });

  it.skipIf(onSpark)("may lack what the report does not need", async () => {
    const data = await writeWithPyarrow({ ...BASE, "container_metrics/b.parquet": containers("", [[2]]) });
    const workspace = new Workspace({ data });
    await workspace.succeed(MEAN);
    const { measurement_dimension } = await workspace.gold(["measurement_dimension"]);
    expect(measurement_dimension.map((row) => row.vehicle_key)).toEqual(["car", null]);
  });
});
