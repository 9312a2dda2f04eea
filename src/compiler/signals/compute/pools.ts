import { at, present } from "../../../base/support/collections.js";
import type { Pool } from "../../../language/ir/summary.js";
import * as S from "../../../sql/build.js";
import type { Expr, Query, Table, Window } from "../../../sql/tree.js";
import type { Pipeline } from "../rows/pipeline.js";
import { finite } from "../silver/conversions.js";
import { binnedRows, type Evaluate, type HistogramMember } from "./binned-rows.js";
import { LENGTH, meanOf, mergedParts, PARTS, scaleForSquares } from "./statistics.js";

// The mergeable parts of a summary's pools, for each container and cell.

export const POOL_PARTS = ["ticks", "area", "low_value", "high_value"] as const;
export type PoolParts = Readonly<Record<(typeof POOL_PARTS)[number], Expr>>;

/** Pools share a result with histograms. A pool's `x_bin` is its cell, and its `amount` is its area. */
export const FURTHER_POOL_COLUMNS = {
  part_hash: "bigint",
  cell_states: "string",
  level_value: "double",
  ticks: "bigint",
  low_value: "double",
  high_value: "double",
  deviation: "double",
} as const;

export function poolPartsOfPieces(value: Expr): PoolParts {
  return Object.fromEntries(POOL_PARTS.map((part) => [part, PARTS[part].of(value, LENGTH)])) as PoolParts;
}

/** A cell is numbered as if its bins were digits, of which the last key's is the lowest. */
export function poolTotals<Member extends HistogramMember>(
  pipeline: Pipeline<Member>,
  rows: Table,
  evaluate: Evaluate,
  partsOf: (value: Expr) => PoolParts,
): Query {
  const { from, bins, values, weight } = binnedRows(pipeline, rows, evaluate);
  const poolOf = ({ histogram }: Member): Pick<Pool, "hash" | "keeps"> => present(histogram.pool);
  pipeline.column("part_hash", (member) => S.cast(poolOf(member).hash, "bigint"));
  const counts = bins.map((_, index) =>
    pipeline.parameter(`bin_count_${index + 1}`, ({ histogram }) => at(histogram.axes, index).edges.length - 1),
  );
  const cell = bins.reduce((higher, bin, index) => S.add(S.multiply(higher, at(counts, index)), bin), S.expr(0));
  const isInside = S.and(...bins.flatMap((bin, index) => [S.ge(bin, 0), S.lt(bin, at(counts, index))]));
  const keeps = (...kinds: Pool["keeps"][]): Expr =>
    pipeline.parameter(`keeps_${kinds.join("_or_")}`, (member) => kinds.includes(poolOf(member).keeps));
  // Adding 0 turns -0 into 0.
  const level = S.when(keeps("levels", "deviation"), S.add(weight, S.double(0)), S.double(0));
  const hasStates = pipeline.members.some(({ histogram }) => histogram.axes.some(({ isExact }) => isExact));
  const states = Object.fromEntries(
    (hasStates ? values : []).map((value, index) => {
      const isExact = pipeline.parameter(`is_exact_${index + 1}`, ({ histogram }) =>
        Boolean(at(histogram.axes, index).isExact),
      );
      return [`state_${index + 1}`, S.when(isExact, S.add(value, S.double(0)))];
    }),
  );
  const placed = pipeline.add(
    "placed",
    S.select(["*", { cell_number: S.cast(cell, "int"), level_value: level, has_levels: keeps("levels") }, states], {
      from,
      where: isInside,
    }),
  );
  const owner = ["definition_key", "container_id", "part_hash", "cell_number", "has_levels", ...Object.keys(states)];
  const totals = pipeline.add(
    "totals",
    S.select([...owner, "level_value", partsOf(weight), { deviation: S.double(0) }], {
      from: placed,
      groupBy: [...owner, "level_value"],
    }),
  );
  const needsDeviations = pipeline.members.some((member) => poolOf(member).keeps === "deviation");
  const merged = needsDeviations ? withDeviations(pipeline, totals, owner) : totals;
  const asBins = { x_bin: "cell_number", y_bin: 0, amount: "area" };
  const further = S.mapRecord(FURTHER_POOL_COLUMNS, (_, name) =>
    name === "cell_states" ? statesText(Object.keys(states)) : name,
  );
  return S.select(["definition_key", "container_id", asBins, further], { from: merged });
}

/** It is empty for a summary without a text signal among its keys, whatever others share its statement. */
function statesText(states: readonly string[]): Expr {
  if (states.length === 0) return S.text("");
  const items = states.flatMap((state) => [S.shown(state, ""), S.text(",")]);
  return S.when(S.or(...states.map(S.isNotNull)), S.concat(...items), S.text(""));
}

/** Merges the rows of each value into one, except for the pools that keep their levels. */
function withDeviations<Member>(pipeline: Pipeline<Member>, totals: Table, owner: readonly string[]): Table {
  const keys = [...owner, "kept_level"];
  const levelled = S.select(["*", { kept_level: S.when("has_levels", "level_value", S.double(0)) }], { from: totals });
  const centred = pipeline.add("centred", S.select(["*", centreOf(S.window(keys))], { from: levelled }));
  const deviation = mergedDeviation(S.expr(true));
  return pipeline.add(
    "deviations",
    S.select([...owner, { level_value: "kept_level" }, mergedParts(POOL_PARTS), { deviation }], {
      from: centred,
      groupBy: keys,
    }),
  );
}

const TICKS = S.cast("ticks", "double");

/** The columns that `mergedDeviation` reads, for the rows of parts that are to be merged. */
export function centreOf(merged: Window): Record<string, Expr> {
  const [low, high] = [S.over(merged, "min", "low_value"), S.over(merged, "max", "high_value")];
  return {
    mean_value: meanOf(S.over(merged, "sum", "area"), S.over(merged, "sum", TICKS), low, high),
    value_scale: scaleForSquares(S.call("greatest", S.call("abs", low), S.call("abs", high))),
  };
}

/** An aggregate. The variance of a whole is the mean of its parts' variances, plus the variance of their means. */
export function mergedDeviation(isPart: Expr): Expr {
  const scaled = (value: S.In): Expr => S.multiply(value, "value_scale");
  const square = (value: Expr): Expr => S.multiply(value, value);
  const offset = S.subtract(scaled(meanOf("area", TICKS, "low_value", "high_value")), scaled("mean_value"));
  const squares = S.multiply(S.add(square(scaled("deviation")), square(offset)), TICKS);
  const variance = S.divide(S.call("sum", S.when(isPart, squares)), S.call("sum", S.when(isPart, TICKS)));
  return finite(S.divide(S.call("sqrt", variance), S.call("min", S.when(isPart, "value_scale"))));
}
