import { unique } from "../../../base/support/collections.js";
import * as S from "../../../sql/build.js";
import type { Query, Table } from "../../../sql/tree.js";
import type { Relations } from "../rows/relations.js";
import { handedOver, lastKnown, previous } from "./streaming.js";

const OWNER = ["node", "container_id"];

/**
 * Joins rows of `(node, container_id, tstart, tend, value)` that are equal and touch or overlap. `partitionedBy` names
 * further columns that are equal within a node. Spark does not shuffle the rows again if it has just partitioned by them.
 */
export function joinStretches(
  relations: Relations,
  name: string,
  pieces: Table,
  partitionedBy: readonly string[] = [],
): Query {
  const owner = [...partitionedBy, ...OWNER];
  const order = S.window(owner, ["tstart", "tend"]);
  const continues = S.and(
    S.le("tstart", S.over({ ...order, frame: "before" }, "max", "tend")),
    S.eq("value", S.over(order, "lag", "value")),
  );
  const marked = relations.add(
    `${name}_starts`,
    S.select(["*", { starts_run: S.when(continues, 0, 1) }], { from: pieces }),
  );
  // The default frame takes in equal rows, whose order the two windows might not agree on.
  const numbered = relations.add(
    `${name}_numbered`,
    S.select(["*", { run_number: S.over(order, "sum", "starts_run") }], { from: marked }),
  );
  const summary = { tstart: S.call("min", "tstart"), tend: S.call("max", "tend"), value: S.call("min", "value") };
  return S.select([...OWNER, summary], { from: numbered, groupBy: [...owner, "run_number"] });
}

/**
 * Joins each row to the one that comes before it, if they touch and their `keys` are equal. That needs no sort, and is
 * right in any order of rows, but only rows that come in order of time are joined. It needs `streamsWindows`.
 */
export function joinAsTheyCome(relations: Relations, name: string, rows: Table, keys: readonly string[]): Query {
  const stream = relations.add(
    `${name}_stream`,
    handedOver(S.select(unique([...OWNER, "tstart", "tend", "value", ...keys]), { from: rows })),
  );
  const continues = S.and(
    S.eq("tstart", previous("tend")),
    ...[...keys, ...OWNER].map((column) => S.eq(column, previous(column))),
  );
  const compared = relations.add(
    `${name}_neighbours`,
    S.select(["*", { own_start: S.when(continues, S.nothing("bigint"), "tstart") }], { from: stream }),
  );
  const started = relations.add(
    `${name}_started`,
    S.select(["*", { stretch_start: lastKnown("own_start") }], { from: compared }),
  );
  const summary = { tstart: "stretch_start", tend: S.call("max", "tend"), value: S.call("min", "value") };
  // Where samples overlap, two stretches with other keys may start at one time.
  return S.select([...OWNER, summary], { from: started, groupBy: [...OWNER, "stretch_start", ...keys] });
}

/**
 * Leaves each time to the first of the rows that cover it. A timeline looks only at the row that started last, so one
 * stray sample within a stretch would otherwise hide all the rest of that stretch.
 */
export function withoutOverlaps(relations: Relations, name: string, rows: Table): Query {
  const coveredUntil = S.over(S.window(OWNER, ["tstart", "tend"], "before"), "max", "tend");
  const trimmed = S.select([...OWNER, { tstart: S.call("greatest", "tstart", coveredUntil) }, "tend", "value"], {
    from: rows,
  });
  return S.selectAll(relations.add(`${name}_trimmed`, trimmed), S.gt("tend", "tstart"));
}
