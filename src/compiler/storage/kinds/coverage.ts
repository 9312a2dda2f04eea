import * as S from "../../../sql/build.js";
import type { Query } from "../../../sql/tree.js";
import type { Lowering } from "../../signals/context.js";
import { stagedSchema, writtenRows } from "../columns.js";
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

/** The rows of all selected containers: those just staged, and the stored rows of containers that had no work. */
export function currentCoverage(lowering: Lowering): Query {
  const { layout, mode } = lowering;
  const staged = S.selectAll(writtenRows(lowering, COVERAGE));
  if (mode.kind === "full") return staged;
  const stored = S.select(
    Object.keys(stagedSchema(lowering, COVERAGE)).map((name) => `g.${name}`),
    {
      from: [layout.gold(COVERAGE.name), "g"],
      joins: [S.antiJoin(layout.scratch("work"), "w", S.matching("w", "g", "container_id", "definition_key"))],
    },
  );
  return S.select(["t.*"], {
    from: [mode.kind === "refresh" ? staged : S.unionAll([staged, stored]), "t"],
    joins: [S.semiJoin(layout.scratch("containers"), "c", S.matching("c", "t", "container_id"))],
  });
}

/** The sums of the two amounts, as fields of a log row. */
export const COVERAGE_SUMS = { amount: S.call("sum", "valid_amount"), other_amount: S.call("sum", "invalid_amount") };

export function logCoverage(lowering: Lowering): Query[] {
  const fields = { subject: "definition_key", ...COVERAGE_SUMS };
  return [logRows("coverage", fields, { from: currentCoverage(lowering), groupBy: ["definition_key"] })];
}
