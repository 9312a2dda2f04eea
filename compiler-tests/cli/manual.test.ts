import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { loadConfig } from "../../src/base/config/load.js";
import { configJsonSchema } from "../../src/base/config/schema.js";
import { CATALOGUE } from "../../src/base/diagnostics/catalogue.js";
import { LIMITS } from "../../src/base/support/limits.js";
import { check, test } from "../../src/index.js";
import { signatureOf } from "../../src/language/analysis/arguments.js";
import { EXAMPLE_DATA } from "../../src/language/library/builtin.js";
import { BUILTIN_GROUPS } from "../../src/language/library/library.js";
import { folderWith, ROOT } from "../support/environment.js";
import { Workspace } from "../support/reports.js";

const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const listings = (language) =>
  PAGES.flatMap((page) =>
    [...read(page).matchAll(new RegExp(`\`\`\`${language}\\n([\\s\\S]*?)\`\`\``, "g"))].map(([, text]) => [page, text]),
  );

const FUNCTIONS_INTRODUCTION = `This page lists every built-in function and operator. \`x.f(a)\` is another way to write \`f(x, a)\`. An argument with \`?\`
may be left out, and one followed by \`…\` may be repeated. Each function works on one recording at a time, which mda calls
a *container*. [The language](language.md) has the full rules; these are the words that you need here:

| Word | Meaning | Written in the examples as |
|---|---|---|
| signal | A value that changes over time. It is made of *samples*, each of which holds one value from its start until its end. In a *gap* between samples it has *no data*. | \`[(start, end, value), …]\` |
| block | Samples that follow each other without a gap. | |
| condition | A signal that is true or false, such as \`x > 2\`. | its instances, or \`[(start, end, true), …]\` |
| intervals | Spans of time. They may touch or overlap. | \`[(start, end), …]\` |
| instance | One of the intervals, or one unbroken stretch of time in which a condition is true. | \`(start, end)\` |
| points | Instants in time. | \`[instant, …]\` |
| point signal | A number or a text at each of some instants, such as fault codes. | \`[(instant, value), …]\` |
| event | A condition, intervals or points. | |

The examples use one recording from 0s to 10s, with these signals. \`x\` has a gap from 6s to 8s, so it has two blocks.`;

const GROUP_INTRODUCTIONS = {
  Sources: "These read recorded data, or give the time that a recording covers.",
  Operators: "These work on constants and on signals. On signals, they combine the values at each moment.",
  "Pointwise functions": "The result at each moment depends only on the arguments at that same moment.",
  "Functions of a signal over time": "These look at neighbouring samples, or change where samples start and end.",
  "Functions of events": "These select, move, join and combine instances.",
  Reducers:
    "A reducer turns a signal into one number. In `statistics`, `measures`, `keep` and `per`, it gives a number for each\ninstance. Elsewhere, it gives one for the whole recording. Each value of a point signal has the same weight.\nIn a [summary](fleet.md#measures), it pools the data of a whole group.",
  "Units and states": "[Units, states and lists](units.md) has the rules, and says which unit each function gives.",
  "Functions of lists": "These take any number of values, or a [list](units.md#lists) of them.",
  Durability: "These see a signal as the series of its values. [Durability](fleet.md#durability) has the rules.",
  Calendar: "These name the period in which a time lies, mostly as a key of a [summary](fleet.md#keys).",
  "Functions for summaries":
    "These stand only in a [summary](fleet.md#summaries). Each example shows a summary's properties, and its rows.",
};

function functionReference() {
  const row = (builtin, group) => {
    const [expression, result] = builtin.example;
    const name = group === "Operators" ? builtin.name : builtin.isBareWord ? builtin.name : signatureOf(builtin);
    return `| \`${name}\` | ${builtin.summary} | \`${expression}\`<br>= \`${result}\` |`;
  };
  const sections = Object.entries(BUILTIN_GROUPS).map(([group, builtins]) =>
    [
      `## ${group}`,
      "",
      GROUP_INTRODUCTIONS[group],
      "",
      "| Name | Result | Example |",
      "|---|---|---|",
      ...builtins.map((builtin) => row(builtin, group)),
    ].join("\n"),
  );
  const head = [
    "# Functions",
    "<!-- Made from src/language/library by `npm run docs`. -->",
    FUNCTIONS_INTRODUCTION,
    Object.entries(EXAMPLE_DATA)
      .map(([name, samples]) => `- \`${name} = ${samples}\``)
      .join("\n"),
  ];
  return `${[...head, ...sections].join("\n\n")}\n`;
}

describe("the manual", () => {
  const data = folderWith();
  beforeAll(() => {
    execFileSync(process.execPath, [join(ROOT, "examples/generate-data.mjs"), data]);
  });

  it("has the function reference and the config's schema that the code gives", async () => {
    await expect(functionReference()).toMatchFileSnapshot("../../docs/functions.md");
    await expect(`${JSON.stringify(configJsonSchema(), null, 2)}\n`).toMatchFileSnapshot(
      "../../docs/config.schema.json",
    );
  });

  const reconciles = ([, source]) => /^ *reconcile /m.test(source);

  it.each(listings("mda").filter(reconciles))("has reconciliations in %s without a mistake", async (_, source) => {
    expect(await check(join(folderWith({ "a.mda": source }), "a.mda"))).toEqual([]);
  });

  it("has a recipe that tells old gold from new", async () => {
    const [[, recipe]] = listings("mda").filter(([page]) => page === "docs/moving.md");
    const workspace = new Workspace({ data });
    const report = read("examples/demo.mda").replace(/"\.\/(\w+\.mda)"/g, (_, name) =>
      JSON.stringify(join(ROOT, "examples", name)),
    );
    for (const table_prefix of ["impulse", "mda"])
      await workspace.succeed(report, { config: { data, unity_sink: { catalog: "c", schema: "gold", table_prefix } } });
    for (const table of ["stats_aggregator_fact", "event_instance_fact"])
      await workspace.sql(`UPDATE gold.impulse_${table} SET event_instance_id = event_instance_id // 2`);
    const verdicts = async () =>
      (await workspace.run(recipe)).validations.map(({ passed, metrics }) => passed && metrics.source_rows > 0);
    expect(await verdicts()).toEqual([true, true, true]);
    await workspace.sql("UPDATE gold.mda_stats_aggregator_fact SET statistic_value = statistic_value + 0.01");
    expect(await verdicts()).toEqual([true, true, false]);
  });

  // The test of the package runs this one, on the tutorial's own recording.
  const needsCanLog = ([page, source]) => page === "docs/tutorial.md" && source.includes("message:");

  it.each(listings("mda").filter((listing) => !reconciles(listing) && !needsCanLog(listing)))(
    "has a report in %s that runs, and passes its tests",
    async (_, source) => {
      const workspace = new Workspace({ data, dryRun: true });
      expect((await workspace.succeed(source)).summary.records_out).toBeGreaterThan(0);
      expect((await test(workspace.file)).flatMap(({ failures }) => failures)).toEqual([]);
    },
  );

  it.each(listings("json"))("has a config in %s that loads, with each profile", async (_, text) => {
    const config = JSON.parse(text);
    for (const profile of [undefined, ...Object.keys(config.profiles ?? {})]) {
      expect((await loadConfig(config, profile)).config.source).toEqual(config.source);
    }
  });

  it.each(listings("js"))("has a program in %s that runs", (_, program) => {
    const report = 'param min_rpm = 1\nevent e = channel("Engine RPM") > min_rpm';
    const entry = JSON.stringify(join(ROOT, "dist/src/index.js"));
    const cwd = folderWith({
      "report.mda": report,
      "main.mjs": program.replace('"mda"', entry).replace('"silver"', JSON.stringify(data)),
    });
    expect(execFileSync(process.execPath, ["main.mjs"], { cwd, encoding: "utf8" })).toMatch(/^succeeded report: /);
  });

  it("lists every diagnostic and limit", () => {
    const listed = [
      ...PAGES.map(read)
        .join("\n")
        .matchAll(/^\| (MDA\d+) \| (warning)?/gm),
    ].map(([, code, severity = "error"]) => [code, severity]);
    expect(listed.sort()).toEqual(
      Object.values(CATALOGUE)
        .map(({ code, severity }) => [code, severity])
        .sort(),
    );
    for (const limit of Object.values(LIMITS))
      expect(read("docs/language.md")).toContain(`| ${limit.toLocaleString("en-US")} |`);
  });
});
