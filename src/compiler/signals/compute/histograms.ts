import { at } from "../../../base/support/collections.js";
import { definitionKey } from "../../../language/definitions/kinds.js";
import type { Formula } from "../../../language/ir/formula.js";
import { formulasOf } from "../../../language/ir/report.js";
import * as S from "../../../sql/build.js";
import type { Expr, Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import type { Binning, OperatorOf } from "../optimizer/operators.js";
import type { Pipeline } from "../rows/pipeline.js";
import { Relations } from "../rows/relations.js";
import { RowProgram } from "../rows/row-program.js";
import { search } from "../rows/search.js";
import { LENGTH } from "./statistics.js";
import { timelines } from "./timeline.js";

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

/** Turns each member's formula into one expression over the rows that are binned. */
export type Evaluate = (
  name: string,
  program: RowProgram,
  formulaOf: (member: HistogramMember) => Formula | undefined,
) => Expr;

/**
 * Rows of `(definition_key, container_id, x_bin, y_bin, amount)` for the bins that are not empty. What lies outside
 * the edges is in bin -1 or in the one past the last. The members have the same number of axes.
 */
export function binTotals<Member extends HistogramMember>(
  pipeline: Pipeline<Member>,
  rows: Table,
  evaluate: Evaluate,
  amountOf: (weight: Expr) => Expr,
): Query {
  const { relations, name } = pipeline;
  const values = new RowProgram();
  const axes = at(pipeline.members, 0).histogram.axes.map((_, index) => {
    const axis = index === 0 ? "x" : "y";
    return {
      axis,
      index,
      value: values.bind(
        `${axis}_value`,
        evaluate(axis, values, ({ histogram }) => at(histogram.axes, index).value),
      ),
    };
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
  const closedRight = pipeline.parameter("closed_right", ({ histogram }) => histogram.closed === "right");
  const [x, y] = axes.map(({ axis, index, value }) => {
    const edgesOf = ({ histogram }: HistogramMember): readonly number[] => at(histogram.axes, index).edges;
    const { passed, onEdge, count } = search(pipeline, `${axis}_edges`, searches, value, edgesOf);
    // A value on an edge belongs to the bin below if that edge is the last, or if bins are closed on the right.
    const [onRight, onLeft] = [S.gt(passed, 1), S.eq(passed, count)];
    const goesBelow =
      closedRight.kind === "literal" ? (closedRight.value ? onRight : onLeft) : S.when(closedRight, onRight, onLeft);
    return searches.bind(`${axis}_bin`, S.subtract(S.subtract(passed, 1), S.when(goesBelow, onEdge, 0)));
  });
  const key = pipeline.column("definition_key", ({ histogram }) => definitionKey(histogram));
  const totals = S.select(
    ["definition_key", "container_id", { x_bin: x, y_bin: y ?? 0, amount: S.call("sum", amountOf(weight)) }],
    {
      from: searches.apply(relations, `${name}_search`, counted),
      groupBy: [key, "container_id", ...[x, y].filter((bin) => bin !== undefined)],
    },
  );
  return S.selectAll(relations.add(name, totals));
}

export function timelineHistograms(lowering: Lowering, operator: OperatorOf<"timeline_histograms">): Query {
  const relations = new Relations();
  const members = operator.histograms.map(({ consumer, stretched }) => ({ ...histogramMember(consumer), stretched }));
  const kindOf = ({ histogram }: HistogramMember): string => histogram.kind + histogram.weight.per;
  const queries = timelines(lowering, operator, relations, members, kindOf).map((pipeline) => {
    const isPerTick = at(pipeline.members, 0).histogram.weight.per === "tick";
    const amountOf = (weight: Expr): Expr => (isPerTick ? S.multiply(weight, S.cast(LENGTH, "double")) : weight);
    return binTotals(pipeline, pipeline.pieces(), (...args) => pipeline.value(...args), amountOf);
  });
  return relations.finish(S.unionAll(queries));
}
