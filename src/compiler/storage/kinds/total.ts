import type { Spread } from "../../../run-report/results.js";
import * as S from "../../../sql/build.js";
import type { Expr, Join } from "../../../sql/tree.js";
import type { GoldTable } from "../entity.js";

// How a kind asks for totals over containers, and reads them back.

/** One query reads all totals, so they share these columns. Each total leaves those that it does not need NULL. */
export const TOTAL_COLUMNS = {
  definition_key: "bigint",
  x_bin: "int",
  y_bin: "int",
  channel_name: "string",
  aggregation_label: "string",
  text_value: "string",
  row_count: "bigint",
  value_count: "bigint",
  container_count: "bigint",
  value_sum: "double",
  value_min: "double",
  value_max: "double",
  weight_sum: "double",
  inside_bins: "double",
  outside_bins: "double",
} as const;

export type TotalFields = Partial<Record<keyof typeof TOTAL_COLUMNS, S.In>>;

/** An aggregation of a fact table, whose alias is `f`. Each of its rows also gets `definition_key` and `row_count`. */
export interface Total {
  readonly table: GoldTable;
  /** What it is grouped by, besides the definition. */
  readonly groupBy?: TotalFields;
  readonly aggregates: TotalFields;
  /** Takes the definition key of the fact row. */
  readonly join?: (definitionKey: Expr) => Join;
  readonly having?: Expr;
  /** Of the rows that differ only in `text_value`, only this many are kept: those with the highest `row_count`. */
  readonly mostTexts?: number;
}

/** The aggregates that `readSpread` needs. */
export const spreadOf = (value: S.In): TotalFields => ({
  value_count: S.call("count", value),
  value_sum: S.call("sum", value),
  value_min: S.call("min", value),
  value_max: S.call("max", value),
});

export const readSpread = (row: Partial<Record<keyof TotalFields, unknown>> | undefined): Spread => ({
  count: Number(row?.value_count ?? 0),
  min: finiteOrNull(row?.value_min),
  mean: ratio(row?.value_sum, row?.value_count),
  max: finiteOrNull(row?.value_max),
});

export const finiteOrNull = (cell: unknown): number | null =>
  cell === null || cell === undefined || !Number.isFinite(Number(cell)) ? null : Number(cell);

export function ratio(sum: unknown, weight: unknown): number | null {
  const [total, divisor] = [finiteOrNull(sum), finiteOrNull(weight)];
  return total !== null && divisor ? total / divisor : null;
}
