import { fail } from "../../base/diagnostics/diagnostic.js";
import { at } from "../../base/support/collections.js";
import { LIMITS } from "../../base/support/limits.js";
import { plural } from "../../base/support/text.js";
import { constant, type Formula, inputsOf, when } from "../ir/formula.js";
import { type Canonical, canonicalNumbers } from "../ir/hash.js";
import type { Axis, Histogram, Weight } from "../ir/report.js";
import type { Term } from "../ir/term.js";
import { hasType, TYPE } from "../ir/value-type.js";
import { STRETCHES } from "../library/builtin.js";
import { incrementsOf, unitScale } from "../library/reducers.js";
import { during, inside, instancesOf, isPointSignal, samplesOf, union } from "../library/views.js";
import { type Context, type Naming, sourceText } from "./context.js";
import type { Properties } from "./properties.js";
import { propertyNames } from "./property-names.js";
import { type Placed, type Scope, withBindings } from "./scope.js";

const ONE = constant(1);

export function buildHistogram(
  context: Context,
  { declaration, scope }: Placed<"histogram">,
  naming: Naming,
): Histogram {
  const count = declaration.inputs.length;
  if (count !== 1 && count !== 2) fail("wrongArguments", "A histogram is `of` one signal or two.");
  const prefixes = count === 1 ? [""] : ["x_", "y_"];
  const properties = context.properties(
    scope,
    declaration.properties,
    propertyNames(count === 1 ? "histogram" : "histogram2d"),
  );
  const inputs = declaration.inputs.map((input) =>
    context.input(input, scope, [TYPE.signal, TYPE.pointSignal], "A histogram's input"),
  );
  const named = context.event(declaration, scope, STRETCHES);
  const clip = named?.eventType === "CONTAINER_EVENT" ? undefined : named?.term;
  const closed = properties.word("closed", ["left", "right"]);
  const countsInstants = inputs.some(({ term }) => isPointSignal(term));
  const [weight, weightForm] = weightOf(context, scope, properties, countsInstants);

  // Adding once per piece makes the bounds of samples visible.
  const seesBounds = weight.per === "piece";
  const axes = inputs.map(({ term, label, unit, expression }, index): Axis => {
    const prefix = at(prefixes, index);
    return {
      value: seesBounds ? samplesOf(term) : term.formula,
      edges: edgesOf(properties, `${prefix}bins`),
      label: properties.text(`${prefix}label`) ?? label,
      unit: properties.text(`${prefix}bins_unit`) ?? unit,
      expression,
    };
  });
  if (axes.reduce((cells, { edges }) => cells * (edges.length - 1), 1) > LIMITS.bins) {
    fail("tooLarge", `A histogram may have at most ${plural(LIMITS.bins, "bin")}.`);
  }
  const from = ["weight", weight.value.key, seesBounds, clip?.key, ...inputs.map(({ term }) => term.key)];
  const value = context.memo.of(from, () => {
    const clipped = clip
      ? when(seesBounds ? inside(union(instancesOf(clip))) : during(clip), weight.value)
      : weight.value;
    if (inputsOf(clipped, ...axes.map((axis) => axis.value)).filter(({ mayOverlap }) => mayOverlap).length > 1) {
      fail("wrongType", "These point signals can each hold several values at one instant, so they cannot be paired.");
    }
    return clipped;
  });

  const kind = count === 1 ? "histogram" : "histogram2d";
  const parts = {
    signals: inputs.map(({ term }) => term.hash),
    bins: [closed, ...axes.map(({ edges }) => canonicalNumbers(edges))],
    weight: weightForm,
    event: clip?.hash ?? null,
  };
  const isSeconds = !countsInstants && !properties.expression("weight");
  return {
    kind,
    ...context.identify(kind, naming, parts, named?.name ?? null),
    page: scope.page,
    pageTitle: scope.pageTitle,
    event: named,
    axes,
    closed,
    weight: { ...weight, value },
    valuesUnit: properties.text("values_unit") ?? (isSeconds ? "s" : null),
  };
}

function edgesOf(properties: Properties, key: string): number[] {
  const span = properties.spanOf(key);
  const list = properties.constant(key, TYPE.list);
  if (!list) fail("wrongProperty", `This histogram needs \`${key}\`.`, undefined, `Add { ${key}: 0..100 by 10 }.`);
  if (list.args.some((edge) => !hasType(edge, TYPE.number))) fail("wrongType", "Bin edges are plain numbers.", span);
  const edges = list.args.map((edge) => Number(edge.constant));
  if (edges.length < 2) fail("invalidBins", "Bins need at least two edges.", span);
  const fault = edges.findIndex((edge, index) => index > 0 && edge <= at(edges, index - 1));
  if (fault > 0) {
    const message = `Bin edges must rise, but ${edges[fault]} follows ${edges[fault - 1]}.`;
    fail("invalidBins", message, span, "Sort the edges, and give each once.");
  }
  return edges;
}

function weightOf(
  context: Context,
  scope: Scope,
  properties: Properties,
  countsInstants: boolean,
): [Weight, Canonical] {
  const { library } = context.evaluator;
  const written = properties.expression("weight");
  const seconds = library.call("duration");
  const whole = written ? context.evaluator.evaluate(written, withBindings(scope, [["duration", seconds]])) : seconds;
  const [term, times, over] = splitFactors(whole);
  const describe = (weight: Pick<Weight, "type" | "per"> & { value: Formula }, scale = [1, 1]): [Weight, Canonical] => {
    const expression = written && term.operator !== "duration" ? sourceText(written) : null;
    const factors = { times: times * at(scale, 0), over: over * at(scale, 1) };
    const label = expression && (/\(([^()]*)\)/.exec(expression)?.[1] ?? expression);
    const form = [term.operator, term.args.map(({ hash }) => hash), canonicalNumbers([factors.times, factors.over])];
    return [
      { label, expression, written: written ? sourceText(written) : null, countsInstants, ...weight, ...factors },
      form,
    ];
  };

  if (term.operator === "duration" && !term.options.has("c")) {
    const scale = countsInstants ? [1, 1] : unitScale(term, library.ticksPerSecond);
    return describe({ type: "histogram_duration", per: "tick", value: ONE }, scale);
  }
  const [w] = term.args;
  if (w && term.operator === "sum")
    return describe({ type: "histogram_custom_weights", per: "piece", value: samplesOf(w) });
  if (w && countsInstants && ["integral", "increase"].includes(term.operator)) {
    fail("wrongType", "Instants have no length to weigh by.", written?.span, "Use `sum(w)`, or no weight.");
  }
  if (w && term.operator === "increase")
    return describe({ type: "histogram_distance", per: "tick", value: incrementsOf(w) });
  if (w && term.operator === "integral") {
    const scale = [1, isPointSignal(w) ? 1 : library.ticksPerSecond];
    return describe({ type: "histogram_custom_weights", per: "tick", value: w.formula }, scale);
  }
  const fix =
    "Use duration, duration(unit: ms), integral(w), increase(w) or sum(w), optionally times or over a constant.";
  return fail("wrongType", "This is not a weight.", written?.span, fix);
}

function splitFactors(term: Term): [term: Term, times: number, over: number] {
  const [a, b] = term.args;
  if (!a || !b || (term.operator !== "*" && term.operator !== "/")) return [term, 1, 1];
  const [rest, factor] = term.operator === "*" && a.constant !== undefined ? [b, a.constant] : [a, b.constant];
  if (typeof factor !== "number" || (factor === 0 && term.operator === "/")) return [term, 1, 1];
  const [inner, times, over] = splitFactors(rest);
  return term.operator === "*" ? [inner, times * factor, over] : [inner, times, over * factor];
}
