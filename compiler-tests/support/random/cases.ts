import fc from "fast-check";
import { FACTS } from "../../../src/compiler/storage/entities.js";
import { interpret } from "../interpreter/interpret.js";
import { Workspace } from "../reports.js";
import { AVAILABLE_WRITERS } from "../writers.js";
import { disagreements, fleetDisagreements, show } from "./comparison.js";
import { rolled } from "./dice.js";
import { fleetOf, writeTables } from "./fleets.js";
import { ALL_FORMS, programOf } from "./programs.js";

const MOST_SHOWN = 4;
const CHECK_FAILED = "MDA415";

const SWITCHES = ["groupedScan", "runsFirst", "foldedJoins", "combinedScan", "sharedStates", "pruning", "inlining"];
const off = (...names) => Object.fromEntries(names.map((name) => [name, false]));
export const ALL_INLINED = { inlining: "wherever possible" };
/** All on, all off, each off by itself, and with as few scratch tables as can be. */
export const OPTIMISATIONS = [{}, off(...SWITCHES), ...SWITCHES.map((name) => off(name)), ALL_INLINED];
export const optimisationsOf = (seed) => OPTIMISATIONS[seed % OPTIMISATIONS.length];

/**
 * A program and a fleet with the interpreter's results. The program shows every `stride`th form of `among`, from
 * where the seed says, so `stride` consecutive seeds show them all.
 */
export function caseOf(seed, { stride, aggregations, depth, containers, among = ALL_FORMS, kinds }) {
  const forms = among.filter((_, index) => index % stride === seed % stride);
  const cases = rolled((dice) => ({
    fleet: fleetOf(dice, containers),
    source: programOf(dice, { forms, aggregations, depth, kinds }),
  }));
  const [{ fleet, source }] = fc.sample(cases, { seed, numRuns: 1 });
  return {
    seed,
    fleet,
    source,
    optimisations: optimisationsOf(seed),
    commits: true,
    writer: AVAILABLE_WRITERS[Math.floor(seed / 2) % AVAILABLE_WRITERS.length],
    ...interpret(source, fleet),
  };
}

/** A definition after the generated ones that it names. */
function withDependencies(text, source) {
  const lines = source.split("\n");
  const needed = new Set([text]);
  for (const each of needed) {
    for (const [name] of each.matchAll(/\w+_\d+(_twin|_\$\{n\})?/g)) {
      const declares = (line) => /^(?:signal|event) `?([\w${}]+)/.exec(line)?.[1] === name;
      for (const line of lines.filter(declares)) needed.add(line);
    }
  }
  return [...needed].reverse().join("\n");
}

const FACT_TABLES = Object.values(FACTS).map(({ name }) => name);

async function wholeRun(workspace, source, optimisations) {
  const report = await workspace.run(source, {}, { optimisations, drawPage: async () => "" });
  const errors = report.diagnostics.filter(({ severity, code }) => severity === "error" && code !== CHECK_FAILED);
  if (errors.length > 0) throw new Error(errors.map(({ message }) => message).join("\n"));
  return { report, tables: await workspace.gold(FACT_TABLES, { withSummaries: true }) };
}

/** Only a case that `commits` shows gold itself and the verdicts of whole checks. The others are quicker on Spark. */
async function compare(workspace, { source, optimisations, commits, results, summaries = [], validations = [] }) {
  const { definitions } = (await workspace.project(source)).report;
  const { report, tables } = commits
    ? await wholeRun(workspace, source, optimisations)
    : { tables: await workspace.facts(source, { optimisations }) };
  return [
    ...disagreements(results, Object.fromEntries(FACT_TABLES.map((name) => [name, tables[name]])), definitions),
    ...fleetDisagreements({ summaries, validations: commits ? validations : [] }, tables, report),
  ];
}

/** Runs a case, and describes the first few definitions on which the engine and the interpreter disagree. */
export async function faultsOf(each, options = {}) {
  const { seed, fleet, source, optimisations, writer } = each;
  const config = { query_engine: { time_unit: fleet.timeUnit } };
  const workspace = new Workspace({ ...options, data: await writeTables(fleet, writer), config });
  const heading = `Seed ${seed}, ${show(optimisations)}, times in ${fleet.timeUnit}, written by ${writer}`;
  const found = await compare(workspace, each).catch((error) => {
    throw new Error(`${heading}: ${error.message}\n${source}`, { cause: error });
  });
  const onePerDefinition = found.filter(
    ({ result }, index) => index === found.findIndex((other) => other.result.name === result.name),
  );
  return onePerDefinition.slice(0, MOST_SHOWN).map(({ result, differences }) => {
    const container = fleet.containers.find(({ id }) => id === result.container);
    return [
      `${heading}: ${result.name} differs${container ? ` in container ${container.id}` : ""}.`,
      withDependencies(result.text, source),
      ...differences.slice(0, MOST_SHOWN),
      ...(container ? [`The container: ${show(container)}`] : []),
    ].join("\n");
  });
}
