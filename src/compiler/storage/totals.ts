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
 * Which rows the totals cover:
 * - `computed`: those that this run has computed, while it still has its scratch tables.
 * - `all`: all of gold, which is known to hold nothing but the present definitions' complete results.
 * - `listed`: those that the state table lists under the definitions' present hashes, so that the rows of an earlier
 *   definition with the same name stay out. This takes longest.
 */
export type TotalsScope = "computed" | "all" | "listed";

/**
 * One query for the totals of these definitions over all containers. Each definition also gets one row without a
 * `row_count`, whose `container_count` says how many containers it has been computed for.
 */
export function totalsOverContainers(
  lowering: Lowering,
  definitions: readonly Definition[],
  scope: TotalsScope,
): Query {
  const { layout, report } = lowering;
  const isListed = scope === "listed";
  const current = definitionRows({ ...lowering, report: { ...report, definitions } });
  const isShown = (key: S.In): Expr => S.isIn(key, definitions.map(definitionKey));
  const computed = S.select(["s.container_id", "s.definition_key"], {
    from: [scope === "computed" ? listedWork(lowering) : layout.state, "s"],
    joins: isListed
      ? [S.semiJoin(current, "d", S.matching("d", "s", "definition_key", "definition_hash", "layout_hash"))]
      : [],
    where: isListed || isShown("s.definition_key"),
  });
  const containerCounts = S.select(
    allColumns({ definition_key: "definition_key", container_count: S.call("count", "*") }),
    { from: computed, groupBy: ["definition_key"] },
  );

  const queryOf = ({ table, groupBy = {}, aggregates, join, having, mostTexts }: Total): Query => {
    const key = keyOfRow(entityOf(table), "f");
    const onlyComputed = S.semiJoin(computed, "c", S.matching("c", "f", "container_id"), S.eq("c.definition_key", key));
    const all = S.select(
      allColumns({ definition_key: key, row_count: S.call("count", "*"), ...groupBy, ...aggregates }),
      {
        from: [scope === "computed" ? writtenRows(lowering, table) : layout.gold(table.name), "f"],
        joins: [isListed ? onlyComputed : undefined, join?.(key)],
        where: isListed || isShown(key),
        groupBy: [key, ...Object.values(groupBy)],
        having,
      },
    );
    return mostTexts === undefined ? all : commonestTexts(all, mostTexts);
  };
  const totals = partsFor(definitions, ({ drawing }) => (drawing ? [drawing.totals] : [])).flatMap(([totalsOf, own]) =>
    totalsOf(lowering, own),
  );
  // Spark is slow to read a Delta table first after a commit. A run's counts are asked for at the same time, and take the
  // tables in the other order, so that neither query waits for the other.
  return S.unionAll([containerCounts, ...totals.map(queryOf).reverse()]);
}

function commonestTexts(totals: Query, most: number): Query {
  const order = S.window(
    ["definition_key", "channel_name", "aggregation_label"],
    [S.subtract(0, "row_count"), "text_value"],
  );
  const ranked = S.select(["*", { text_rank: S.over(order, "row_number") }], { from: [totals, "t"] });
  return S.select(Object.keys(TOTAL_COLUMNS), { from: [ranked, "t"], where: S.le("text_rank", most) });
}
