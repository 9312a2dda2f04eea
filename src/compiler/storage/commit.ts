import { definitionKey, stepKindOf } from "../../language/definitions/kinds.js";
import type { Definition } from "../../language/ir/report.js";
import * as S from "../../sql/build.js";
import type { Column } from "../../sql/column.js";
import type { Expr, Query, Statement, Table } from "../../sql/tree.js";
import type { PlannedStatement } from "../plan/plan.js";
import type { Lowering } from "../signals/context.js";
import { dimensionsOf } from "../signals/silver/containers.js";
import { definitionsIn, keyOfRow, stagedSchema, stamped, storedId, storedSchema, typesOf } from "./columns.js";
import { dimensionRow, dimensionRows, measurementRows, measurementsKeepingOthers } from "./dimensions.js";
import { type Entity, MEASUREMENTS, STATE } from "./entities.js";
import { definitionRows, outdatedEntries } from "./work-list.js";

// The order that makes any crash safe: forget what is about to change, change it, then record it.

export interface CommitOptions {
  /** A full run that finds tables of other column types replaces them instead of their rows. */
  readonly rebuild: boolean;
  readonly measurementColumns: readonly Column[] | undefined;
  /** The kinds of definition whose tables and state are left as they are. */
  readonly withheld: readonly Definition["kind"][];
}

const replacing = (table: Table, query: Query): Statement => ({ kind: "createTableAs", mode: "replace", table, query });

/** The rows that a full run or a refresh replaces. */
function scopeOf(lowering: Lowering, entity: Entity): Expr {
  if (lowering.mode.kind !== "refresh") return S.expr(true);
  return S.isIn(
    entity.idColumn,
    definitionsIn(lowering, entity).map((definition) => storedId(entity, definition)),
  );
}

export function forgetState(lowering: Lowering, { rebuild, withheld }: CommitOptions): PlannedStatement {
  const { layout, mode, report } = lowering;
  const isOwn = S.isIn("definition_key", report.definitions.map(definitionKey));
  const isWithheld = S.call("matches", "step_id", S.text(`^(${withheld.map(stepKindOf).join("|")}):`));
  const mayGo = withheld.length > 0 ? S.or(isOwn, S.not(isWithheld)) : S.expr(true);
  const table = layout.state;
  const purpose = "Forget what is about to change, so that after a crash it is computed again";
  if (rebuild) return { purpose, sql: replacing(table, S.noRows(typesOf(lowering, STATE))) };
  if (mode.kind !== "incremental") {
    const where = mode.kind === "full" ? mayGo : isOwn;
    return { purpose, sql: { kind: "delete", table, where }, onlyIf: [S.selectAll(table, where)] };
  }
  const inputs = { containers: layout.scratch("containers"), channels: layout.scratch("channels"), state: table };
  const keys = ["container_id", "definition_key"];
  const source = S.select([...keys, { _deleted: true }], {
    from: outdatedEntries(lowering, inputs, layout.scratch("work")),
    where: mayGo,
    distinct: true,
  });
  return { purpose, sql: { kind: "merge", table, source, keys, columns: [] }, onlyIf: [source] };
}

export function commitFacts(lowering: Lowering, entity: Entity, { rebuild }: CommitOptions): PlannedStatement {
  const { layout, mode } = lowering;
  const table = layout.gold(entity.name);
  const definitions = definitionsIn(lowering, entity);
  const staged = definitions.length > 0 ? layout.staged(entity) : S.noRows(stagedSchema(lowering, entity));
  const query = S.select([stamped(lowering, entity)], { from: staged });
  if (rebuild) return { purpose: `Replace ${entity.name}`, sql: replacing(table, query) };
  if (definitions.length === 0) {
    return {
      purpose: `Empty ${entity.name}, which no definition writes`,
      sql: { kind: "delete", table, where: S.expr(true) },
      onlyIf: [S.selectAll(table)],
    };
  }
  if (mode.kind !== "incremental") {
    return {
      purpose: `Replace the rows of ${entity.name}`,
      sql: { kind: "replaceWhere", table, where: scopeOf(lowering, entity), query },
    };
  }

  // A stored row stays only if a state entry vouches for it. That also clears up after any crash.
  const vouching = S.selectAll(layout.state, S.isIn("definition_key", definitions.map(definitionKey)));
  const tombstones = S.select([stamped(lowering, entity, "g"), { _deleted: true }], {
    from: [table, "g"],
    joins: [
      S.antiJoin(vouching, "s", S.matching("s", "g", "container_id"), S.eq("s.definition_key", keyOfRow(entity, "g"))),
      S.antiJoin(staged, "n", S.matching("n", "g", ...entity.keys)),
    ],
  });
  const source = S.unionAll([S.select([stamped(lowering, entity), { _deleted: false }], { from: staged }), tombstones]);
  return {
    purpose: `Merge the new rows into ${entity.name}, and delete those that no longer exist`,
    sql: { kind: "merge", table, source, keys: entity.keys, columns: Object.keys(storedSchema(lowering, entity)) },
    onlyIf: [S.selectAll(staged), tombstones],
  };
}

const differing = (a: Query, b: Query): Query[] => [S.except(a, b), S.except(b, a)];

export function commitDimension(lowering: Lowering, entity: Entity, { rebuild }: CommitOptions): PlannedStatement {
  const table = lowering.layout.gold(entity.name);
  const rows = dimensionRows(lowering, entity);
  const query = S.select([stamped(lowering, entity)], { from: rows });
  const purpose = `Describe the definitions in ${entity.name}`;
  if (rebuild) return { purpose, sql: replacing(table, query) };
  const where = scopeOf(lowering, entity);
  const hashes = definitionsIn(lowering, entity).map(
    (definition) => dimensionRow(lowering, entity, definition).row_hash,
  );
  const stored = S.select([{ row_count: S.call("count", "*"), all_hashes: S.call("bit_xor", "row_hash") }], {
    from: table,
    where,
  });
  const isAlike = S.and(
    S.eq("row_count", hashes.length),
    S.eq(
      S.call("coalesce", "all_hashes", 0),
      hashes.reduce((all, hash) => all ^ hash, 0n),
    ),
  );
  const changes = hashes.length > 0 ? S.selectAll(stored, S.not(isAlike)) : S.selectAll(table, where);
  return { purpose, sql: { kind: "replaceWhere", table, where, query }, onlyIf: [changes] };
}

/** Its columns follow the config, so the table is replaced, in one transaction, rather than its rows. */
export function commitMeasurements(
  lowering: Lowering,
  { rebuild, measurementColumns }: CommitOptions,
): PlannedStatement[] {
  const { layout, mode } = lowering;
  const table = layout.gold(MEASUREMENTS);
  const purpose = `Describe the containers in ${MEASUREMENTS}`;
  const keepsOthers = mode.kind === "refresh" || (mode.kind === "incremental" && !mode.prune);
  const next = keepsOthers
    ? S.selectAll(layout.staged({ name: MEASUREMENTS }))
    : measurementRows(lowering, layout.scratch("containers"));
  const staging: PlannedStatement[] = keepsOthers
    ? [
        {
          purpose: "Keep the containers that are no longer selected",
          sql: {
            kind: "createTableAs",
            mode: "scratch",
            table: layout.staged({ name: MEASUREMENTS }),
            query: measurementsKeepingOthers(lowering, measurementColumns),
          },
        },
      ]
    : [];
  const dimensions = Object.entries(dimensionsOf(lowering)).map(([name, { kind }]) => ({ name, kind }));
  const isAlike = !rebuild && JSON.stringify(measurementColumns?.slice(1, -2)) === JSON.stringify(dimensions);
  const content = ["container_id", ...dimensions.map(({ name }) => name), "config_hash"];
  const onlyIf =
    isAlike && mode.kind !== "full"
      ? differing(S.select(content, { from: next }), S.select(content, { from: table }))
      : undefined;
  return [...staging, { purpose, sql: replacing(table, next), onlyIf }];
}

export function recordState(lowering: Lowering): PlannedStatement {
  const { layout } = lowering;
  const work = layout.scratch("work");
  const origins: Record<string, Expr> = {
    container_id: S.expr("w.container_id"),
    source_version: S.expr("w.source_version"),
    run_id: S.RUN_ID,
  };
  const columns = S.mapRecord(STATE, (_, name) => origins[name] ?? S.column(name, "d"));
  const query = S.select([columns], {
    from: [work, "w"],
    joins: [
      S.join(definitionRows(lowering), "d", S.matching("d", "w", "definition_key")),
      // Without this, repeating the statement would add each entry twice.
      S.antiJoin(layout.state, "s", S.matching("s", "w", "container_id", "definition_key")),
    ],
  });
  return {
    purpose: "Record what gold now holds",
    sql: { kind: "insert", table: layout.state, query },
    onlyIf: [S.selectAll(work)],
  };
}
