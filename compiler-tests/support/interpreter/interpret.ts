// A second opinion on what a report means: slow, direct, and sharing nothing with the compiler but the parser.
// It assumes a valid report in one file.
import { SourceFile, textOf } from "../../../src/base/diagnostics/source.js";
import { parse } from "../../../src/language/syntax/parse.js";
import { Evaluator } from "./evaluator.js";
import { histogram, rainflow } from "./histograms.js";
import { combinationsAt } from "./pointwise.js";
import { inUnit } from "./quantities.js";
import { ALL_TIME, TESTS } from "./reducers.js";
import { ticksIn } from "./series.js";
import { summary } from "./summaries.js";
import { asCondition, compare, distinct, instancesOf, scalar, steps } from "./values.js";

const STATISTIC_ALIASES = { start: "first_value", end: "last_value" };

/** The declarations with loops unrolled and pages opened. */
function flatten(evaluator, declarations, scope) {
  return declarations.flatMap((declaration) => {
    if (declaration.kind === "page") return flatten(evaluator, declaration.body, scope);
    if (declaration.kind === "for") {
      const variable = evaluator.text(declaration.variable, scope);
      const { value: items } = evaluator.evaluate(declaration.items, scope);
      return items.flatMap((item) => flatten(evaluator, declaration.body, new Map([...scope, [variable, () => item]])));
    }
    const name = declaration.name && evaluator.text(declaration.name, scope);
    if (["param", "signal", "event", "fn"].includes(declaration.kind)) evaluator.declare(name, declaration, scope);
    const properties = (declaration.properties ?? []).map(({ key, value }) => [evaluator.text(key, scope), value]);
    return [{ ...declaration, name, scope, properties: Object.fromEntries(properties) }];
  });
}

/** An event's instances: their bounds as gold shows them, and the time that each covers. */
function occurrences(event, span) {
  if (!event || event.isContainer) return [{ ...span, covers: ALL_TIME }];
  if (event.instants) return event.instants.map((at) => ({ start: at, end: at }));
  return instancesOf(event).map(({ start, end }) => ({ start, end, covers: { start, end } }));
}

const labelOf = (evaluator, input, scope) =>
  input.kind === "name" ? evaluator.text(input.name, scope) : textOf(input.span);

/** A tag that stands alone is its text, unless that is just how its number prints. */
function storedMeasure(evaluator, node, scope, covers) {
  const number = evaluator.measure(node, scope, covers);
  const { type, value } = evaluator.evaluate(node, scope, covers);
  return type === "stored" && typeof value === "string" && (number === null || String(number) !== value)
    ? value
    : number;
}

function stats(evaluator, { inputs, event, properties, scope }) {
  const labels = (properties.statistics?.items ?? []).map(({ name, text }) => evaluator.text(name ?? text, scope));
  const statistic = (label, x, covers) => {
    const share = /^p([\d.]+)$/.exec(label)?.[1];
    if (share) return evaluator.apply("percentile", [x, scalar("percentage", Number(share))], {}, covers).value;
    return evaluator.apply(STATISTIC_ALIASES[label] ?? label, [x], {}, covers).value;
  };
  const signals = inputs.map((input) => [labelOf(evaluator, input, scope), evaluator.evaluate(input, scope)]);
  return occurrences(event, evaluator.span).flatMap(({ start, end, covers }) => [
    ...signals.flatMap(([input, x]) =>
      labels.map((label) => ({ start, end, input, label, value: statistic(label, x, covers) })),
    ),
    ...(properties.measures?.entries ?? []).map(({ key, value }) => {
      const label = evaluator.text(key, scope);
      return { start, end, input: label, label, value: storedMeasure(evaluator, value, scope, covers) };
    }),
  ]);
}

function values(evaluator, { inputs, event, scope }) {
  return inputs.flatMap((input) => {
    const x = evaluator.evaluate(input, scope);
    return event.instants.flatMap((at) => {
      const found = distinct(combinationsAt([x], at).flatMap(([value]) => value ?? []));
      if (found.length === 0) return [];
      const value = typeof found[0] === "string" ? found.join(", ") : found[0];
      return [{ start: at, end: at, input: labelOf(evaluator, input, scope), label: "value", value }];
    });
  });
}

function check(evaluator, { value, scope }) {
  const { span, seconds } = evaluator;
  const { samples } = steps(asCondition(evaluator.evaluate(value, scope), span), span);
  return [true, false].map((truth) => seconds(ticksIn(samples.filter((sample) => sample.value === truth))));
}

const COMPARISONS = [">", ">=", "<", "<=", "==", "!="];

/** What ranks a failed instance, the highest first. It is undefined where the test may be a comparison in disguise. */
function badness(evaluator, test, scope, covers, otherwise) {
  if (test.kind === "call" && evaluator.text(test.name, scope) in TESTS) return otherwise;
  if (!COMPARISONS.includes(test.operator)) return undefined;
  const [left, right] = [test.left, test.right].map((side) => evaluator.evaluate(side, scope, covers));
  if (left.type !== "number" || right.type !== "number") return undefined;
  return Math.abs(left.value - inUnit(right, left.unit).value);
}

function verdicts(evaluator, { value, event, properties, scope }) {
  return occurrences(event, evaluator.span).map(({ start, end, covers }) => {
    const truth = evaluator.evaluate(value, scope, covers).value;
    const measures = (properties.measures?.entries ?? []).map((entry) => [
      evaluator.text(entry.key, scope),
      evaluator.measure(entry.value, scope, covers),
    ]);
    const verdict = truth === null ? "inconclusive" : truth ? "passed" : "failed";
    const otherwise = measures.length > 0 ? (measures[0][1] ?? -Number.MAX_VALUE) : -start;
    return {
      start,
      end,
      verdict,
      measures: Object.fromEntries(measures),
      container: evaluator.container.id,
      offset: evaluator.seconds(start - evaluator.span.start),
      badness: badness(evaluator, value, scope, covers, otherwise),
    };
  });
}

/** The verdict of a `check … for each` on all of its instances. */
function validation(evaluator, { properties, scope }, all) {
  const count = (wanted) => all.filter(({ verdict }) => verdict === wanted).length;
  const instances = { passed: count("passed"), failed: count("failed"), inconclusive: count("inconclusive") };
  const isStrict = properties.inconclusive && evaluator.text(properties.inconclusive.name, scope) === "fail";
  const decided = instances.passed + instances.failed + (isStrict ? instances.inconclusive : 0);
  const percent = properties.threshold ? evaluator.evaluate(properties.threshold, scope).value : 100;
  const isPassed = decided > 0 && instances.passed * 1e6 >= Math.round(percent * 1e4) * decided;
  const failures = all.filter(({ verdict, badness }) => verdict === "failed" && badness !== undefined);
  return { instances, isPassed, failures: failures.sort((a, b) => compare(b.badness, a.badness)) };
}

function persisted(evaluator, { value, scope }) {
  const x = evaluator.evaluate(value, scope);
  const metrics = ["duration", "min", "max", "mean"].map((name) => evaluator.apply(name, [x]).value);
  return { samples: x.samples, metrics };
}

const RESULTS = {
  event: (evaluator, { value, scope }) => {
    const event = asCondition(evaluator.evaluate(value, scope), evaluator.span);
    return { instances: occurrences(event, evaluator.span).map(({ start, end }) => ({ start, end })) };
  },
  signal: persisted,
  histogram,
  rainflow,
  stats: (evaluator, definition) => ({ rows: stats(evaluator, definition) }),
  values: (evaluator, definition) => ({ rows: values(evaluator, definition) }),
  check: (evaluator, definition) =>
    definition.event ? { verdicts: verdicts(evaluator, definition) } : { totals: check(evaluator, definition) },
};

/** The results that cover all selected containers. */
function fleetResults(evaluators, definitions, results) {
  const headOf = ({ name, span }) => ({ name, text: textOf(span) });
  const verdictsOf = ({ name }) => results.flatMap((result) => (result.name === name ? result.verdicts : []));
  return {
    summaries: definitions
      .filter(({ kind }) => kind === "summary")
      .map((each) => ({ ...headOf(each), ...summary(evaluators, each) })),
    validations: definitions
      .filter(({ kind, event }) => kind === "check" && event)
      .map((each) => ({ ...headOf(each), ...validation(evaluators[0], each, verdictsOf(each)) })),
  };
}

/**
 * One result per selected container and definition, the summaries, the validations of the checks on each instance,
 * and the names of the built-ins that were called. A fleet is
 * `{ ticksPerSecond, aliases: { alias: { name, factor } }, containers: [{ id, span: [start, end], tags, metrics,
 * channels: [{ id, name, samples: [[start, end, value]] } or { id, name, readings: [[instant, value]] }] }] }`.
 * A channel may also have a `unit`, a `taggedUnit`, and `states: [[value, label]]`.
 */
export function interpret(source, fleet) {
  const { declarations, diagnostics } = parse(new SourceFile("report.mda", source));
  if (diagnostics.length > 0)
    throw new Error(`Line ${diagnostics[0].position?.line}: ${diagnostics[0].message}\n${source}`);
  const results = [];
  const evaluators = [];
  let definitions = [];
  for (const container of fleet.containers) {
    const evaluator = new Evaluator(container, fleet);
    const all = flatten(evaluator, declarations, new Map());
    const filters = all.filter(({ kind }) => kind === "containers");
    if (!filters.every(({ value, scope }) => evaluator.evaluate(value, scope).value)) continue;
    evaluators.push(evaluator);
    definitions = all;
    for (const definition of all) {
      const { kind, name, scope, properties } = definition;
      if (!(kind in RESULTS) || (kind === "signal" && !properties.persist)) continue;
      const event = definition.event && evaluator.evaluate(definition.event, scope);
      results.push({
        container: container.id,
        kind,
        name,
        eventName: definition.event && evaluator.text(definition.event.name, scope),
        text: textOf(definition.span),
        ...RESULTS[kind](evaluator, { ...definition, event }),
      });
    }
  }
  const ofFleet = fleetResults(evaluators, definitions, results);
  return { results, ...ofFleet, called: new Set(evaluators.flatMap(({ called }) => [...called])) };
}
