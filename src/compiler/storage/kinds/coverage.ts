import * as S from "../../../sql/build.js";
import type { Query } from "../../../sql/tree.js";
import type { Lowering } from "../../signals/context.js";
import { currentRows } from "../columns.js";
import type { GoldTable } from "../entity.js";
import { logRows } from "../run-log.js";

/**
 * Two amounts for each container and definition. For a check they are the seconds for which it is true and false.
 * For a histogram they are the weight inside and outside its bins.
 */
export const COVERAGE: GoldTable = {
  name: "mda_totals",
  idColumn: "definition_key",
  keys: ["container_id", "definition_key"],
  columns: { container_id: "id", definition_key: "bigint", valid_amount: "double", invalid_amount: "double" },
};

/** The sums of the two amounts, as fields of a log row. */
export const COVERAGE_SUMS = { amount: S.call("sum", "valid_amount"), other_amount: S.call("sum", "invalid_amount") };

export function logCoverage(lowering: Lowering): Query[] {
  const fields = { subject: "definition_key", ...COVERAGE_SUMS };
  return [logRows("coverage", fields, { from: currentRows(lowering, COVERAGE), groupBy: ["definition_key"] })];
}
