import * as S from "../../../sql/build.js";
import type { Query, Table } from "../../../sql/tree.js";
import type { Relations } from "../rows/relations.js";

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
