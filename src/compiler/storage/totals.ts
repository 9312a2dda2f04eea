import { definitionKey } from "../../language/definitions/kinds.js";
import type { Definition } from "../../language/ir/report.js";
import * as S from "../../sql/build.js";
import type { Expr, Query } from "../../sql/tree.js";
import type { Lowering } from "../signals/context.js";
import { keyOfRow, writtenRows } from "./columns.js";
import { entityOf } from "./entities.js";
import { partsFor } from "./kinds/index.js";
import { TOTAL_COLUMNS, type Total, type TotalFields } from "./kinds/total.js";
import { definitionRows, listedWork } from "./work-list.js";

const allColumns = (fields: TotalFields): S.Columns => [
  S.mapRecord(TOTAL_COLUMNS, (type, name) => S.cast(fields[name as keyof TotalFields] ?? S.NULL, type)),
];

/**
 * One query for the totals of these definitions over all containers. Each definition also gets one row without a
 * `row_count`, whose `container_count` says how many containers it has been computed for.
 *
 * It reads only the rows of gold that the state table lists under the definition's present hashes, so the rows of an
 * earlier definition with the same name stay out. `areAllNew` says that this run has computed exactly those rows, and
 * still has its scratch tables. The state table is then not needed, which is quicker.
 */
export function totalsOverContainers(
  lowering: Lowering,
  definitions: readonly Definition[],
  areAllNew: boolean,
): Query {
  const { layout, report } = lowering;
  const current = definitionRows({ ...lowering, report: { ...report, definitions } });
  const isShown = (key: S.In): Expr => S.isIn(key, definitions.map(definitionKey));
  const computed = S.select(["s.container_id", "s.definition_key"], {
    from: [areAllNew ? listedWork(lowering) : layout.state, "s"],
    joins: areAllNew
      ? []
      : [S.semiJoin(current, "d", S.matching("d", "s", "definition_key", "definition_hash", "layout_hash"))],
    where: !areAllNew || isShown("s.definition_key"),
  });
  const containerCounts = S.select(
    allColumns({ definition_key: "definition_key", container_count: S.call("count", "*") }),
    { from: computed, groupBy: ["definition_key"] },
  );

  const queryOf = ({ table, groupBy = {}, aggregates, join, having }: Total): Query => {
    const key = keyOfRow(entityOf(table), "f");
    const onlyComputed = S.semiJoin(computed, "c", S.matching("c", "f", "container_id"), S.eq("c.definition_key", key));
    return S.select(allColumns({ definition_key: key, row_count: S.call("count", "*"), ...groupBy, ...aggregates }), {
      from: [areAllNew ? writtenRows(lowering, table) : layout.gold(table.name), "f"],
      joins: [areAllNew ? undefined : onlyComputed, join?.(key)],
      where: !areAllNew || isShown(key),
      groupBy: [key, ...Object.values(groupBy)],
      having,
    });
  };
  const totals = partsFor(definitions, ({ drawing }) => (drawing ? [drawing.totals] : [])).flatMap(([totalsOf, own]) =>
    totalsOf(lowering, own),
  );
  return S.unionAll([containerCounts, ...totals.map(queryOf)]);
}
