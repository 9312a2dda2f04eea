import { type Diagnostic, diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import type { Span } from "../../base/diagnostics/source.js";
import { at } from "../../base/support/collections.js";
import { plainDecimal } from "../../base/support/decimal.js";
import type { Analysis } from "../analysis/analyse.js";
import { besideQuantity, isConstantValue } from "../analysis/arguments.js";
import { sourceText } from "../analysis/context.js";
import type { Scope } from "../analysis/scope.js";
import type { ExpectedResults } from "../definitions/definition-kind.js";
import { eventOfTerm } from "../definitions/event.js";
import { kindOf } from "../definitions/kinds.js";
import { asNumber } from "../ir/formula.js";
import { codeOf, isCoded, labelsIfCoded } from "../ir/labels.js";
import type { Definition } from "../ir/report.js";
import { isReducible, type Term } from "../ir/term.js";
import { ALWAYS, measure, reduce, stored, type Track } from "../ir/track.js";
import { describeType, hasType, TYPE } from "../ir/value-type.js";
import { parameter } from "../library/builtin.js";
import { instancesOf } from "../library/views.js";
import type { TestClause } from "../syntax/tree.js";
import { agree, type Plain } from "./compare.js";
import { expectedIn, readSamples, type Sample, sampleFormOf, type Value } from "./given.js";

export interface Expectation {
  readonly clause: TestClause;
  /** The definitions that must be computed to get the actual result. */
  readonly definitions: readonly Definition[];
  readonly expected: Plain;
  /** Warnings about expected values that are compared with nothing. */
  readonly warnings: readonly Diagnostic[];
  readonly subject: Subject;
}

/** What an expectation is about. The runtime reads its result, and gives it the form of `expected`. */
export type Subject =
  | { readonly kind: "aggregation"; readonly definition: ExpectedResults["definition"] }
  | { readonly kind: "track"; readonly track: Track; readonly resultOf: (rows: readonly Sample[]) => Plain };

function plainOf(term: Term, span: Span): Plain {
  if (term.type.shape === "record")
    return Object.fromEntries([...term.options].map(([key, item]) => [key, plainOf(item, span)]));
  if (term.type.shape === "list" || term.type.shape === "tuple") return term.args.map((item) => plainOf(item, span));
  if (term.type.unit)
    fail(
      "wrongUnit",
      "The results of an aggregation are expected as plain numbers.",
      span,
      "Write each in its result's own unit.",
    );
  // Read as its bare number, `1%` would agree with a share of 1, which is 100%.
  if (term.type.element === "percentage")
    fail(
      "wrongType",
      "A result is never a percentage.",
      span,
      "Write the number itself, such as 0.05 for a share of 5%.",
    );
  if (term.type.element === "time")
    fail("wrongType", "A result is never a date.", span, "Write the number itself: a time is seconds since 1970.");
  return term.type.element === "duration" ? Number(term.constant) / 1e9 : (term.constant as Value);
}

export function expectationOf(analysis: Analysis, clause: TestClause, scope: Scope, index: number): Expectation {
  const { evaluator } = analysis.context;
  const { subject, value } = clause;
  const expected = evaluator.evaluate(value, scope);
  if (!isConstantValue(expected)) fail("wrongType", "What is expected must be a constant.", value.span);
  const name = subject.kind === "name" ? evaluator.text(subject.name, scope) : undefined;
  const named = name === undefined ? undefined : analysis.testableByName.get(name);
  const test = named && kindOf(named).test;
  // A signal and an aggregation may have the same name. Only the samples of a signal are written with times.
  const hasTimes = expected.args.some(({ type }) => type.shape === "tuple" || type.element === "duration");
  if (!test || (hasTimes && evaluator.entryOf(subject, scope)))
    return valueExpectation(analysis, clause, evaluator.evaluate(subject, scope), expected, index);
  const plain = plainOf(expected, value.span);
  const { definition, needs, warnings } = test.expect(named, expected, value.span);
  return {
    clause,
    definitions: [definition, ...needs],
    expected: plain,
    warnings,
    subject: { kind: "aggregation", definition },
  };
}

function zeroLengthWarnings(samples: readonly Sample[], span: Span): Diagnostic[] {
  const index = samples.findIndex(({ start, end }) => start === end);
  if (index < 0) return [];
  const message = `Expected sample ${index + 1} ends where it starts, so its value is not compared.`;
  return [diagnostic("notCompared", message, span, "Give it a later end, or remove it.")];
}

function valueExpectation(
  { context }: Analysis,
  clause: TestClause,
  term: Term,
  expected: Term,
  index: number,
): Expectation {
  const { library } = context.evaluator;
  const listsValues = hasType(term, TYPE.condition) && expected.args.some(({ args }) => args.length === 3);
  const type = hasType(term, TYPE.condition) && !listsValues ? TYPE.intervals : term.type;
  const isSingle = isReducible(term);
  const form = sampleFormOf(type);
  const trackOf = (): Track => {
    if (type.shape === "intervals" || type.shape === "points") return instancesOf(term);
    if (isSingle) return measure(asNumber(term.formula), ALWAYS);
    if (hasType(term, TYPE.textPointSignal) && !isCoded(term))
      return reduce(term.formula, instancesOf(library.call("points", term)), "texts");
    if (form.value) return stored(term.formula);
    return fail("wrongType", `A test cannot expect ${describeType(type)}.`, clause.subject.span);
  };
  const track = trackOf();
  // The track is wrapped in an event of its own, so that the compiler computes it like any other.
  const naming = { name: `expectation ${index + 1}`, span: clause.span };
  const carrier = {
    ...eventOfTerm(context, library.call("container"), naming, {
      expression: sourceText(clause.subject),
      attributes: new Map(),
    }),
    instances: track,
  };

  const isStepFunction = form.times === 2 && form.value !== undefined;
  const show = (samples: Sample[]): Plain => {
    const ordered = inOrder(samples);
    const present = form.value ? ordered.filter(({ value }) => value !== null) : ordered;
    // A double cannot tell late times apart that differ by a tick.
    const time = (ticks: bigint): string => `${plainDecimal(`${ticks}e-${Math.log10(library.ticksPerSecond)}`)}s`;
    return (isStepFunction ? joinEqualSamples(present) : present).map(({ start, end, value }) => {
      const parts = [
        ...[start, end].slice(0, form.times).map((ticks) => ({ time: time(ticks) })),
        ...(form.value ? [value] : []),
      ];
      return parts.length === 1 ? at(parts, 0) : { tuple: parts };
    });
  };
  const resultOf = (rows: readonly Sample[]): Plain => {
    const isTruth = type.element === "boolean";
    const labels = new Map(labelsIfCoded(term)?.map((label) => [codeOf(label), label]));
    const decoded = (value: Value): Value => {
      if (typeof value !== "number") return value;
      return isTruth ? value === 1 : isCoded(term) ? (labels.get(value) ?? String(value)) : value;
    };
    const samples = rows.map((row) => ({ ...row, value: decoded(row.value) }));
    return isSingle ? (samples[0]?.value ?? null) : show(samples);
  };
  const { span } = clause.value;
  const expectedSamples = isSingle ? [] : readSamples(expected, form, library.ticksPerSecond, span);
  if (isStepFunction) checkSteps(expectedSamples, span);
  return {
    clause,
    definitions: [carrier],
    expected: isSingle
      ? plainOf(
          expectedIn(type.unit ? besideQuantity(parameter("x", TYPE.number), expected) : expected, type.unit, span),
          span,
        )
      : show(expectedSamples),
    warnings: isStepFunction ? zeroLengthWarnings(expectedSamples, span) : [],
    subject: { kind: "track", track, resultOf },
  };
}

const inOrder = (samples: readonly Sample[]): Sample[] =>
  samples.toSorted((a, b) => Number(a.start - b.start) || Number(a.end - b.end) || Number(a.value) - Number(b.value));

/** A backward sample, or a `null` over another sample, would vanish from the step function, and never be compared. */
function checkSteps(samples: readonly Sample[], span: Span): void {
  if (samples.some(({ start, end }) => end < start))
    fail("invalidValue", "An expected sample ends before it starts.", span, "Write each as (start, end, value).");
  const lasting = inOrder(samples).filter(({ start, end }) => end > start);
  if (lasting.some(({ start }, index) => index > 0 && start < at(lasting, index - 1).end))
    fail("invalidValue", "Expected samples must not overlap.", span, "A signal has one value at a time.");
}

/** Joins touching samples of equal value, so that it does not matter where a signal was cut into samples. */
function joinEqualSamples(samples: readonly Sample[]): Sample[] {
  const steps: Sample[] = [];
  for (const sample of samples.filter(({ start, end }) => end > start)) {
    const last = steps.at(-1);
    if (last && last.end === sample.start && agree(last.value, sample.value))
      steps[steps.length - 1] = { ...last, end: sample.end };
    else steps.push(sample);
  }
  return steps;
}
