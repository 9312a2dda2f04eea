import { fail } from "../../base/diagnostics/diagnostic.js";
import { at } from "../../base/support/collections.js";
import type { Unit } from "../../base/units/unit.js";
import { type Context, sourceText } from "../analysis/context.js";
import type { Properties } from "../analysis/properties.js";
import { type Scope, withBindings } from "../analysis/scope.js";
import { constant, type Formula } from "../ir/formula.js";
import { type Canonical, canonicalNumbers } from "../ir/hash.js";
import type { Weight } from "../ir/report.js";
import type { Term } from "../ir/term.js";
import { incrementsOf, unitScale } from "../library/reducers.js";
import { isPointSignal, samplesOf } from "../library/views.js";

const ONE = constant(1);

/** Reads a histogram's `weight`. Gives the weight, the form in which it enters the hash, and its unit. */
export function weightOf(
  context: Context,
  scope: Scope,
  properties: Properties,
  countsInstants: boolean,
): [Weight, Canonical, Unit | undefined] {
  const { library } = context.evaluator;
  const written = properties.expression("weight");
  const seconds = library.call("duration");
  const whole = written ? context.evaluator.evaluate(written, withBindings(scope, [["duration", seconds]])) : seconds;
  const [term, times, over] = splitFactors(whole);
  const describe = (
    weight: Pick<Weight, "type" | "per"> & { value: Formula },
    scale = [1, 1],
  ): ReturnType<typeof weightOf> => {
    const expression = written && term.operator !== "duration" ? sourceText(written) : null;
    const factors = { times: times * at(scale, 0), over: over * at(scale, 1) };
    const label = expression && (/\(([^()]*)\)/.exec(expression)?.[1] ?? expression);
    const form = [term.operator, term.args.map(({ hash }) => hash), canonicalNumbers([factors.times, factors.over])];
    return [
      { label, expression, written: written ? sourceText(written) : null, countsInstants, ...weight, ...factors },
      form,
      whole.type.unit,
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

/** Takes constant factors off a term: `integral(w) * 2 / 3600` gives `integral(w)`, 2 and 3600. */
function splitFactors(term: Term): [term: Term, times: number, over: number] {
  const [a, b] = term.args;
  if (!a || !b || (term.operator !== "*" && term.operator !== "/")) return [term, 1, 1];
  const [rest, factor] = term.operator === "*" && a.constant !== undefined ? [b, a.constant] : [a, b.constant];
  if (typeof factor !== "number" || (factor === 0 && term.operator === "/")) return [term, 1, 1];
  const [inner, times, over] = splitFactors(rest);
  return term.operator === "*" ? [inner, times * factor, over] : [inner, times, over * factor];
}
