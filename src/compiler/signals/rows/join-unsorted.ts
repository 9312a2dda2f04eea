import { unique } from "../../../base/support/collections.js";
import * as S from "../../../sql/build.js";
import type { Expr, Query, Table } from "../../../sql/tree.js";
import type { Relations } from "./relations.js";
import { handedOver, lastKnown, previous } from "./streaming.js";

// Joins rows of `(node, container_id, tstart, tend, value)` without sorting them, for a dialect that `streamsWindows`.

const OWNER = ["node", "container_id"];
const COLUMNS = [...OWNER, "tstart", "tend", "value"];

/**
 * Joins each row to the one that comes before it, if they touch and their `keys` are equal. That is right in any order of
 * rows, but only rows that come in order of time are joined.
 *
 * The result also has a `batch_number`. Rows that share one came in order of time, so they do not overlap each other.
 */
export function joinAsTheyCome(relations: Relations, name: string, rows: Table, keys: readonly string[]): Query {
  const stream = relations.add(`${name}_stream`, handedOver(S.select(unique([...COLUMNS, ...keys]), { from: rows })));
  const areUnchanged = (columns: readonly string[]): Expr =>
    S.and(...columns.map((column) => S.eq(column, previous(column))));
  const comparison = {
    row_place: S.over(S.window([]), "row_number"),
    is_in_order: S.and(areUnchanged(OWNER), S.ge("tstart", previous("tend"))),
    is_alike: S.and(areUnchanged(keys), S.eq("tstart", previous("tend"))),
  };
  const compared = relations.add(`${name}_neighbours`, S.select([...COLUMNS, comparison], { from: stream }));
  const newUnless = (continues: S.In): Expr => lastKnown(S.when(S.not(S.same(continues, true)), "row_place"));
  const numbers = {
    batch_number: newUnless("is_in_order"),
    stretch_number: newUnless(S.and("is_in_order", "is_alike")),
  };
  const summary = {
    tstart: S.call("min", "tstart"),
    tend: S.call("max", "tend"),
    value: S.call("min", "value"),
    batch_number: S.call("min", "batch_number"),
  };
  return S.select([...OWNER, summary], {
    from: relations.add(`${name}_numbered`, S.select([...COLUMNS, numbers], { from: compared })),
    groupBy: [...OWNER, "stretch_number"],
  });
}

/**
 * The `node` and `container_id` of the `joined` rows that overlap each other. Finding them needs a sort, so that is done only
 * where two batches overlap.
 */
export function ownersOfOverlaps(relations: Relations, name: string, joined: Table): Query {
  const overlapping = (rows: Query): Query =>
    S.select(OWNER, {
      from: S.select(["*", { previous_end: S.over(S.window(OWNER, ["tstart", "tend"]), "lag", "tend") }], {
        from: rows,
      }),
      where: S.gt("previous_end", "tstart"),
      distinct: true,
    });
  const batches = S.select([...OWNER, { tstart: S.call("min", "tstart"), tend: S.call("max", "tend") }], {
    from: joined,
    groupBy: [...OWNER, "batch_number"],
  });
  const suspects = relations.add(`${name}_out_of_order`, overlapping(batches));
  return overlapping(
    S.select([...OWNER, "tstart", "tend"], {
      from: [joined, "r"],
      joins: [S.semiJoin(suspects, "s", S.matching("s", "r", ...OWNER))],
    }),
  );
}
