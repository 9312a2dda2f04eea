import { at } from "../../base/support/collections.js";
import { definitionKey } from "../../language/definitions/kinds.js";
import type { Definition } from "../../language/ir/report.js";
import * as S from "../../sql/build.js";
import type { Expr, Query, Relation, Table } from "../../sql/tree.js";
import type { Lowering } from "../signals/context.js";
import { type ColumnTypes, type Entity, type GoldTable, hasRowsIn } from "./entity.js";

export function typesOf({ silver }: Pick<Lowering, "silver">, columns: ColumnTypes): S.Schema {
  return S.mapRecord(columns, (type) =>
    type === "id" ? silver.containerIdType : type === "time" ? silver.goldTimeType : type,
  );
}

/** The columns that the stage phase computes. */
export function stagedSchema(lowering: Lowering, { columns, extraColumns }: GoldTable): S.Schema {
  return typesOf(lowering, { ...columns, ...extraColumns });
}

/** The columns in gold: the staged ones, and the time at which a row was written. */
export function storedSchema(
  lowering: Pick<Lowering, "settings" | "silver">,
  { columns, extraColumns }: GoldTable,
): S.Schema {
  return typesOf(lowering, { ...columns, [lowering.settings.createdAtColumn]: "timestamp", ...extraColumns });
}

/** Selects the stored columns from rows that have the staged ones, by adding the present time. */
export function stamped(lowering: Lowering, entity: Entity, alias?: string): Record<string, Expr> {
  const { createdAtColumn } = lowering.settings;
  return S.mapRecord(storedSchema(lowering, entity), (_, name) =>
    name === createdAtColumn ? S.call("now") : S.column(name, alias),
  );
}

/** Where the rows that a run has computed for a table are, once it has committed. After a full run, gold has no others. */
export const writtenRows = ({ layout, mode }: Lowering, table: GoldTable): Table =>
  mode.kind === "full" && !layout.dryRunId ? layout.gold(table.name) : layout.staged(table);

export function definitionsIn({ report }: Lowering, entity: Entity): Definition[] {
  return report.definitions.filter((definition) => hasRowsIn(definition, entity));
}

/** The rows that gold held before the run. */
export const storedRows = (lowering: Lowering, table: GoldTable): Relation =>
  lowering.absentTables?.includes(table.name)
    ? S.noRows(stagedSchema(lowering, table))
    : lowering.layout.gold(table.name);

/**
 * The rows of all selected containers: those just `written`, and the stored rows for which there was no work. `key` is the
 * definition key of the stored row `g`.
 */
export function currentRows(
  lowering: Lowering,
  table: GoldTable,
  { key = "g.definition_key", written = writtenRows(lowering, table) }: { key?: S.In; written?: Table } = {},
): Query {
  const { layout, mode } = lowering;
  const staged = S.selectAll(written);
  if (mode.kind === "full") return staged;
  const hasWork = S.and(S.matching("w", "g", "container_id"), S.eq("w.definition_key", key));
  const stored = S.select(
    Object.keys(stagedSchema(lowering, table)).map((name) => `g.${name}`),
    { from: [storedRows(lowering, table), "g"], joins: [S.antiJoin(layout.scratch("work"), "w", hasWork)] },
  );
  return S.select(["t.*"], {
    from: [mode.kind === "refresh" ? staged : S.unionAll([staged, stored]), "t"],
    joins: [S.semiJoin(layout.scratch("containers"), "c", S.matching("c", "t", "container_id"))],
  });
}

const holdsKeys = ({ idColumn }: GoldTable): boolean => idColumn === "definition_key";

/** What the table's id column holds for this definition. */
export const storedId = (table: GoldTable, definition: Definition): bigint =>
  holdsKeys(table) ? definitionKey(definition) : BigInt(definition.id);

/** The definition key of a row of `entity`. Kinds that share an id column add the same number to their ids. */
export function keyOfRow(entity: Entity, alias: string): Expr {
  const id = S.column(entity.idColumn, alias);
  return holdsKeys(entity) ? id : S.add(id, definitionKey({ kind: at(entity.kinds, 0), id: 0 }));
}
