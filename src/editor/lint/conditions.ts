import { at, indexes } from "../../base/support/collections.js";
import type { Analysis } from "../../language/analysis/analyse.js";
import type { Placed, ValueEntry } from "../../language/analysis/scope.js";
import { HISTOGRAM } from "../../language/definitions/histogram.js";
import { HISTOGRAM_2D } from "../../language/definitions/histogram2d.js";
import { type Axis, definitionsOf } from "../../language/ir/report.js";
import { type Term, withoutUnit } from "../../language/ir/term.js";
import { hasType, TYPE } from "../../language/ir/value-type.js";
import { type Finding, foundAt } from "../../language/lint/finding.js";
import { plainText } from "../../language/syntax/tree.js";
import type { Implications } from "./implications.js";
import * as V from "./value-sets.js";

/** Finds conditions that can never hold. Only the innermost is reported, since it is the cause of those around it. */
export function impossibleConditions({ applications }: Analysis, implications: Implications): Finding[] {
  const neverHolds = (term: Term): boolean =>
    hasType(term, TYPE.condition, TYPE.boolean, TYPE.intervals) && implications.of(term) === "never";
  const fix = "Check its bounds, and whether an `and` should be an `or`.";
  return applications
    .filter(({ result, args }) => neverHolds(result) && !args.some(neverHolds))
    .map((application) => foundAt(application, "neverHolds", "This condition can never hold.", fix));
}

export function emptyBins(analysis: Analysis, implications: Implications): Finding[] {
  const { evaluator } = analysis.context;
  const histograms = [HISTOGRAM, HISTOGRAM_2D].flatMap((kind) =>
    definitionsOf(analysis.report.definitions, kind.kind).map((histogram) => ({ kind, histogram })),
  );
  return histograms.flatMap(({ kind, histogram }) => {
    const implied = histogram.event && implications.of(histogram.event.term);
    if (!implied || implied === "never") return [];
    const { declaration, scope } = analysis.origins.get(histogram) as Placed<"histogram">;
    return histogram.axes.flatMap(({ edges }, axis): Finding[] => {
      const input = evaluator.peek(() => evaluator.evaluate(at(declaration.inputs, axis), scope));
      const possible = input && implied.get(withoutUnit(input).key);
      if (!possible) return [];
      const count = edges.length - 1;
      const isEmpty = (bin: number): boolean =>
        V.intersection(possible, binOf(at(histogram.axes, axis), bin)).length === 0;
      const empty = indexes(count).filter(isEmpty);
      if (empty.length === 0) return [];
      // If a param or a loop sets the bound, it is meant to vary while the bins stay the same.
      const event = declaration.event && evaluator.entryOf(declaration.event, scope);
      if (empty.length < count && event && isAdjustable(analysis, event)) return [];
      const key = `${at(kind.axes, axis).prefix}bins`;
      const written = declaration.properties.find((property) => plainText(property.key) === key);
      return [
        {
          kind: "emptyBins",
          message: `The condition of \`${histogram.event?.name}\` leaves ${describeBins(empty, count)} empty.`,
          span: written?.value.span ?? histogram.span,
          fix: "Fit the bins to the values that the event lets through.",
        },
      ];
    });
  });
}

function binOf({ closed, edges }: Axis, bin: number): V.ValueSet {
  const [low, high] = [at(edges, bin), at(edges, bin + 1)];
  if (closed === "right") return V.between(bin === 0 ? low : V.above(low), high);
  return V.between(low, bin === edges.length - 2 ? high : V.below(high));
}

function isAdjustable({ context: { evaluator } }: Analysis, event: ValueEntry): boolean {
  const reached = new Set([event]);
  for (const entry of reached) {
    if (entry.declaration.kind === "param") return true;
    for (const used of evaluator.valueOf(entry).uses) reached.add(used);
  }
  return event.scope.bindings.size > 0;
}

function describeBins(empty: readonly number[], count: number): string {
  if (empty.length === count) return "every bin";
  const end = at(empty, -1) === empty.length - 1 ? "first" : at(empty, 0) === count - empty.length ? "last" : undefined;
  if (!end) return `${empty.length} of the ${count} bins`;
  return empty.length === 1 ? `the ${end} bin` : `the ${end} ${empty.length} of the ${count} bins`;
}
