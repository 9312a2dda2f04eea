import { at } from "../../../base/support/collections.js";
import type { Formula } from "../../../language/ir/formula.js";
import { formulasOf } from "../../../language/ir/report.js";
import * as S from "../../../sql/build.js";
import type { Expr, Table } from "../../../sql/tree.js";
import type { Binning } from "../optimizer/operators.js";
import type { Pipeline } from "../rows/pipeline.js";
import { RowProgram } from "../rows/row-program.js";
import { binNumber } from "../rows/search.js";

// The first step of histograms and pools: each row's weight, and its bin on each axis.

export interface HistogramMember {
  readonly label: string;
  readonly histogram: Binning;
  readonly formulas: readonly Formula[];
}

export const histogramMember = (histogram: Binning): HistogramMember => ({
  label: histogram.name,
  histogram,
  formulas: formulasOf(histogram),
});

/** Only members for which this is equal can share a pipeline. */
export const shapeOf = ({ kind, axes }: Binning): string => `${kind} ${axes.length}`;

/** Turns each member's formula into one expression over the rows that are binned. */
export type Evaluate = (
  name: string,
  program: RowProgram,
  formulaOf: (member: HistogramMember) => Formula | undefined,
) => Expr;

export interface BinnedRows {
  /** The rows in which the weight and all axes have data. */
  readonly from: Table;
  /** What lies outside the edges is in bin -1, or in the one past the last. */
  readonly bins: readonly Expr[];
  readonly values: readonly Expr[];
  readonly weight: Expr;
}

export function binnedRows<Member extends HistogramMember>(
  pipeline: Pipeline<Member>,
  rows: Table,
  evaluate: Evaluate,
): BinnedRows {
  const { relations, name } = pipeline;
  const values = new RowProgram();
  const axes = at(pipeline.members, 0).histogram.axes.map((_, index) => {
    const axis = ["x", "y"][index] ?? `axis_${index + 1}`;
    const value = evaluate(axis, values, ({ histogram }) => at(histogram.axes, index).value);
    return { axis, value: values.bind(`${axis}_value`, value) };
  });
  const weight = values.bind(
    "weight",
    evaluate("weight", values, ({ histogram }) => histogram.weight.value),
  );
  const hasData = S.and(
    ...[...axes.map(({ value }) => value), weight].filter(({ kind }) => kind === "column").map(S.isNotNull),
  );
  const counted = pipeline.add("values", S.selectAll(values.apply(relations, name, rows), hasData));
  const searches = new RowProgram("edges_");
  const bins = axes.map(({ axis, value }, index) =>
    binNumber(pipeline, axis, searches, value, ({ histogram }) => at(histogram.axes, index)),
  );
  pipeline.column("definition_key", ({ histogram }) => histogram.definitionKey);
  return {
    from: searches.apply(relations, `${name}_search`, counted),
    bins,
    values: axes.map(({ value }) => value),
    weight,
  };
}
