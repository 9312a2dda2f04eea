import { at } from "../../../base/support/collections.js";
import * as S from "../../../sql/build.js";
import type { Expr, Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import type { OperatorOf } from "../optimizer/operators.js";
import type { Pipeline } from "../rows/pipeline.js";
import { Relations } from "../rows/relations.js";
import { binnedRows, type Evaluate, type HistogramMember, histogramMember, shapeOf } from "./binned-rows.js";
import { FURTHER_POOL_COLUMNS, poolPartsOfPieces, poolTotals } from "./pools.js";
import { LENGTH } from "./statistics.js";
import { timelines } from "./timeline.js";

/**
 * Rows of `(definition_key, container_id, x_bin, y_bin, amount)` for the bins that are not empty. What lies outside
 * the edges is in bin -1 or in the one past the last. `besidePools` adds the columns that pools have, as NULL.
 */
export function binTotals<Member extends HistogramMember>(
  pipeline: Pipeline<Member>,
  rows: Table,
  evaluate: Evaluate,
  amountOf: (weight: Expr) => Expr,
  besidePools: boolean,
): Query {
  const { from, bins, weight } = binnedRows(pipeline, rows, evaluate);
  const [x, y] = bins;
  const totals = S.select(
    [
      "definition_key",
      "container_id",
      { x_bin: x, y_bin: y ?? 0, amount: S.call("sum", amountOf(weight)) },
      besidePools ? S.mapRecord(FURTHER_POOL_COLUMNS, S.nothing) : {},
    ],
    { from, groupBy: ["definition_key", "container_id", ...bins] },
  );
  return S.selectAll(pipeline.relations.add(pipeline.name, totals));
}

export function timelineHistograms(lowering: Lowering, operator: OperatorOf<"timeline_histograms">): Query {
  const relations = new Relations();
  const members = operator.histograms.map(({ consumer, stretched }) => ({ ...histogramMember(consumer), stretched }));
  const hasPools = members.some(({ histogram }) => histogram.pool);
  const kindOf = ({ histogram }: HistogramMember): string => shapeOf(histogram) + histogram.weight.per;
  const queries = timelines(lowering, operator, relations, members, kindOf).map((pipeline) => {
    const { weight, pool } = at(pipeline.members, 0).histogram;
    const evaluate: Evaluate = (...args) => pipeline.value(...args);
    if (pool) return poolTotals(pipeline, pipeline.pieces(), evaluate, poolPartsOfPieces);
    const amountOf = (value: Expr): Expr =>
      weight.per === "tick" ? S.multiply(value, S.cast(LENGTH, "double")) : value;
    return binTotals(pipeline, pipeline.pieces(), evaluate, amountOf, hasPools);
  });
  return relations.finish(S.unionAll(queries));
}
