import { fail } from "../../base/diagnostics/diagnostic.js";
import type { Span } from "../../base/diagnostics/source.js";
import { at, present, unique } from "../../base/support/collections.js";
import { didYouMean } from "../../base/support/text.js";
import { type Formula, input } from "../ir/formula.js";
import { storedHash } from "../ir/hash.js";
import type { Event, Output, Statistics } from "../ir/report.js";
import { NO_OPTIONS, type Term } from "../ir/term.js";
import { attribute, reduce } from "../ir/track.js";
import { TYPE, type ValueType } from "../ir/value-type.js";
import { EVENTS, STRETCHES } from "../library/builtin.js";
import { BUILTINS } from "../library/library.js";
import { isSignalOfValues } from "../library/views.js";
import type { Expression } from "../syntax/tree.js";
import { expectType } from "./arguments.js";
import type { Context, Input, Naming } from "./context.js";
import { locating } from "./problems.js";
import type { Properties } from "./properties.js";
import { propertyNames } from "./property-names.js";
import type { Placed, Scope } from "./scope.js";

const ALIASES = new Map([
  ["start", "first_value"],
  ["end", "last_value"],
]);
const REDUCERS = [...BUILTINS.values()].filter(({ isReducer, name }) => isReducer && name !== "percentile");
export const STATISTICS = [...REDUCERS.map(({ name }) => name), ...ALIASES.keys()];
const PERCENTILE = /^p(\d+(?:\.\d+)?)$/;

export function buildStats(context: Context, placed: Placed<"stats">, naming: Naming): Statistics {
  const { declaration, scope } = placed;
  const properties = context.properties(scope, declaration.properties, propertyNames("stats"));
  const inputs = labelled(context, placed, [TYPE.signal, TYPE.pointSignal, TYPE.textPointSignal, ...EVENTS]);
  const event = context.event(declaration, scope, STRETCHES);
  const written = properties.expression("statistics");
  const statistics = written ? statisticNames(context, written, scope) : [];
  const output = (channelName: string, label: string, measure: Term): Output => {
    const { formula, hash } = context.evaluator.library.perInstance(measure, event?.term);
    return { channelName, label, value: formula, hash: context.memo.of(["output", hash], () => storedHash(hash)) };
  };

  const outputs = [
    ...inputs.flatMap(({ term, label }, index) => {
      const { span } = at(declaration.inputs, index);
      return statistics.map((name) =>
        output(
          label,
          name,
          locating(span, () => statistic(context, name, term, span)),
        ),
      );
    }),
    ...measures(context, properties, scope).map(([name, term]) => ({
      ...output(name, name, term),
      text: labelOf(term),
    })),
  ];
  if (inputs.length === 0 && statistics.length > 0)
    fail("wrongArguments", "`statistics` need inputs: `stats name of x`.");
  if (outputs.length === 0) {
    fail("wrongProperty", "This computes nothing.", undefined, "Add { statistics: [min, mean, max] }, or `measures`.");
  }
  if (unique(outputs.map(({ channelName, label }) => JSON.stringify([channelName, label]))).length < outputs.length) {
    fail("duplicateName", "A measure has the same name and label as a statistic.", properties.spanOf("measures"));
  }
  return assemble(context, placed, naming, { inputs, event, outputs, statistics, properties });
}

export function buildValues(context: Context, placed: Placed<"values">, naming: Naming): Statistics {
  const { declaration, scope } = placed;
  const properties = context.properties(scope, declaration.properties, propertyNames("values"));
  const inputs = labelled(context, placed, [TYPE.signal, TYPE.pointSignal, TYPE.textPointSignal]);
  const event = context.event(declaration, scope, [TYPE.points]);
  if (!event || inputs.length === 0) fail("wrongArguments", "Write `values name of x at e`, with a points event `e`.");
  const outputs = inputs.map(({ term, label }): Output => {
    const computed = context.memo.of(["value", term.key, event.instances.key], () => ({
      value: input(reduce(term.formula, event.instances, term.formula.type === "text" ? "texts" : "min")),
      hash: storedHash(term.hash),
    }));
    return { channelName: label, label: "value", ...computed };
  });
  return assemble(context, placed, naming, { inputs, event, outputs, statistics: ["value"], properties });
}

interface Contents extends Pick<Statistics, "outputs" | "statistics"> {
  readonly inputs: readonly Input[];
  readonly event: Event | undefined;
  readonly properties: Properties;
}

function assemble(
  context: Context,
  placed: Placed<"stats" | "values">,
  naming: Naming,
  contents: Contents,
): Statistics {
  const { kind } = placed.declaration;
  const { inputs, event, outputs, statistics, properties } = contents;
  const covered = event?.term ?? context.evaluator.library.call("container");
  const parts = {
    "signals or statistics": unique(outputs.map(({ hash }) => String(hash))).sort(),
    event: covered.hash,
  };
  const labels = outputs
    .map(({ channelName, label, hash }) => JSON.stringify([channelName, label, String(hash)]))
    .sort();
  return {
    kind,
    ...context.identify(kind, naming, parts, [event?.name ?? null, labels]),
    page: placed.scope.page,
    pageTitle: placed.scope.pageTitle,
    event,
    over: context.coverageOf(covered),
    eventHash: context.hashOf("event", covered),
    outputs,
    statistics,
    inputs: inputs.map(({ label, expression }) => ({ label, expression })),
    valuesUnit: properties.text("values_unit") ?? null,
  };
}

function labelled(context: Context, { declaration, scope }: Placed<"stats" | "values">, accepts: ValueType[]): Input[] {
  const seen = new Set<string>();
  return declaration.inputs.map((expression) => {
    const found = context.input(expression, scope, accepts, `An input of \`${declaration.kind}\``);
    if (seen.has(found.label)) {
      fail(
        "duplicateName",
        `Two inputs are labelled \`${found.label}\`.`,
        expression.span,
        "Give one signal another `label`.",
      );
    }
    seen.add(found.label);
    return found;
  });
}

function statisticNames(context: Context, written: Expression, scope: Scope): string[] {
  const known = (name: string, span: Span): string => {
    if (STATISTICS.includes(name) || PERCENTILE.test(name)) return name;
    const fix = didYouMean(name, STATISTICS) ?? `There are ${STATISTICS.join(", ")}, and percentiles such as p95.`;
    return fail("unknownName", `Unknown statistic \`${name}\`.`, span, fix);
  };
  const textOf = (term: Term, span: Span): string =>
    String(expectType(term, { accepts: [TYPE.text], constant: true }, "A statistic", span).constant);
  const itemName = (item: Expression): string => {
    const word = item.kind === "name" ? context.evaluator.text(item.name, scope) : undefined;
    return word !== undefined && !scope.bindings.has(word)
      ? word
      : textOf(context.evaluator.evaluate(item, scope), item.span);
  };
  if (written.kind === "list") return unique(written.items.map((item) => known(itemName(item), item.span)));
  const { args } = context.typed(written, scope, [TYPE.list], "`statistics`");
  return unique(args.map((term) => known(textOf(term, written.span), written.span)));
}

function statistic(context: Context, name: string, subject: Term, span: Span): Term {
  const share = PERCENTILE.exec(name)?.[1];
  const reducer = present(BUILTINS.get(share ? "percentile" : (ALIASES.get(name) ?? name)));
  const parameter = at(reducer.parameters, 0);
  const term = expectType(subject, parameter, `For the statistic \`${name}\`, an input`, span);
  const { library } = context.evaluator;
  if (parameter.optional) return library.apply(reducer, [], new Map([[parameter.name, term]]));
  const args = share ? [term, library.constant("percentage", Number(share))] : [term];
  const result = library.apply(reducer, args, NO_OPTIONS);
  context.evaluator.record(reducer.name, args, result, span);
  return result;
}

/** A tag or metric that stands alone may hold text. */
function labelOf({ formula }: Term): Formula | undefined {
  if (formula.kind !== "input" || formula.track.kind !== "attribute") return undefined;
  return input(attribute({ ...formula.track.attribute, as: "label" }));
}

function measures(context: Context, properties: Properties, scope: Scope): [string, Term][] {
  const written = properties.expression("measures");
  if (!written) return [];
  if (written.kind !== "record")
    fail("wrongType", "`measures` is a record: { km: integral(speed) / 3600 }.", written.span);
  return [...context.evaluator.entries(written.entries, scope)].map(([name, { value }]) => {
    const term = context.evaluator.evaluate(value, scope);
    if (isSignalOfValues(term)) {
      fail(
        "wrongType",
        "A measure is one number per instance, but this is a signal.",
        value.span,
        "Reduce it, as in `mean(…)`.",
      );
    }
    return [name, expectType(term, { accepts: [TYPE.number] }, "A measure", value.span)];
  });
}
