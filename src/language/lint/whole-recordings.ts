import { contains, type Span } from "../../base/diagnostics/source.js";
import { at, groupBy } from "../../base/support/collections.js";
import type { Analysis } from "../analysis/analyse.js";
import type { Application } from "../analysis/evaluator.js";
import type { Placed } from "../analysis/scope.js";
import { type Definition, definitionsOf, type Event } from "../ir/report.js";
import { varyingKeysOf } from "../ir/summary.js";
import type { Term } from "../ir/term.js";
import { BUILTINS } from "../library/library.js";
import { plainText } from "../syntax/tree.js";
import { type Finding, foundAt } from "./finding.js";

// Lints for figures of a whole recording that stand where only a part of its time is meant.

/** A measure, or the test of an instance. */
interface Measure {
  readonly term: Term;
  readonly span: Span;
}

const cutsTime = (event: Event | undefined): boolean => event !== undefined && event.eventType !== "CONTAINER_EVENT";
const placeOf = ({ call, span }: Application): Span => call?.span ?? span;
const isReducer = ({ operator }: Term): boolean => BUILTINS.get(operator)?.isReducer === true;

export const wholeRecordings = (analysis: Analysis): Finding[] => [
  ...countedStarts(analysis),
  ...wholeDamages(analysis),
];

function countedStarts(analysis: Analysis): Finding[] {
  const counts = analysis.applications.filter(
    ({ name, args }) => name === "count" && args[0]?.operator === "container",
  );
  if (counts.length === 0) return [];
  const measures = definitionsOf(analysis.report.definitions, "summary")
    .filter((summary) => cutsTime(summary.event) || varyingKeysOf(summary).length > 0)
    .flatMap((summary) => measuresOf(analysis, summary));
  const message = "This counts a recording only in the group in which its first instant lies, if there is one.";
  const text = "count(metric.container_id)";
  return standingIn(measures, counts, (term) => !isReducer(term)).map((application) => ({
    ...foundAt(application, "countsStarts", message, `Use \`${text}\` for the recordings that have time in a group.`),
    repair: application.call ? undefined : { title: `Change to ${text}`, span: application.span, text },
  }));
}

function wholeDamages(analysis: Analysis): Finding[] {
  const damages = analysis.applications.filter(({ name }) => name === "damage");
  if (damages.length === 0) return [];
  const { definitions } = analysis.report;
  const ofInstances = [
    ...definitionsOf(definitions, "stats", "instance_check")
      .filter(({ event }) => cutsTime(event))
      .flatMap((definition) => measuresOf(analysis, definition)),
    ...analysis.applications
      .filter(({ name, args }) => (name === "keep" || name === "per") && args[0]?.operator !== "container")
      .map((application) => ({ term: at(application.args, 1), span: placeOf(application) })),
  ];
  const inGroups = definitionsOf(definitions, "summary").flatMap((summary) => {
    const isCutByKeys = varyingKeysOf(summary).length > 0;
    if (!isCutByKeys && !cutsTime(summary.event)) return [];
    // `damage(x.where(e), …)` is the right figure for all of the time of `during e`.
    const unfit = damages.filter(({ args }) => isCutByKeys || args[0]?.operator !== "where");
    return standingIn(measuresOf(analysis, summary), unfit, () => true);
  });
  const fix =
    "`damage(x.where(e), …)` in a `stats` without `during` covers all instances of `e`, joined end to end. " +
    "If you mean the whole recording, give the value a name with `signal`.";
  const found = (part: string) => (application: Application) =>
    foundAt(application, "wholeDamage", `\`damage\` is the value of the whole recording, not of ${part}.`, fix);
  return [
    ...standingIn(ofInstances, damages, (term) => !isReducer(term)).map(found("one instance")),
    ...inGroups.map(found("a group's time")),
  ];
}

/** The measures of a definition, and the test of a check. */
function measuresOf({ origins, context: { evaluator } }: Analysis, definition: Definition): Measure[] {
  const { declaration, scope } = origins.get(definition) as Placed<"stats" | "summary" | "check">;
  const record = declaration.properties.find(({ key }) => plainText(key) === "measures")?.value;
  const written = [
    ...(declaration.kind === "check" ? [declaration.value] : []),
    ...(record?.kind === "record" ? record.entries.map(({ value }) => value) : []),
  ];
  return written.flatMap((expression) => {
    const evaluate = (): Term => evaluator.evaluate(expression, scope);
    const term = evaluator.peek(() => evaluator.inSummary(evaluate, declaration.kind === "summary"));
    return term ? { term, span: expression.span } : [];
  });
}

/**
 * Those of the applications that are written in one of the measures, and reached through single values that `isOpen`
 * lets through. A value with a name of its own is known to cover the whole recording, so it is not looked into.
 */
function standingIn(
  measures: readonly Measure[],
  applications: readonly Application[],
  isOpen: (term: Term) => boolean,
): Application[] {
  const byKey = groupBy(applications, ({ result }) => result.key);
  return measures.flatMap(({ term, span }) => {
    const reached = new Set([term]);
    for (const each of reached)
      if (!each.sealed && each.type.shape === "single" && isOpen(each)) for (const arg of each.args) reached.add(arg);
    return [...reached].flatMap(({ key }) => byKey.get(key) ?? []).filter((each) => contains(span, placeOf(each)));
  });
}
