import { at } from "../../base/support/collections.js";
import { definitionKey } from "../../language/definitions/kinds.js";
import { type Definition, definitionsOf } from "../../language/ir/report.js";
import * as S from "../../sql/build.js";
import type { Expr } from "../../sql/tree.js";
import type { Lowering } from "../signals/context.js";
import type { Entity } from "./entities.js";

export function typesOf({ silver }: Pick<Lowering, "silver">, columns: Entity["columns"]): S.Schema {
  return S.mapRecord(columns, (type) =>
    type === "id" ? silver.containerIdType : type === "time" ? silver.goldTimeType : type,
  );
}

/** The columns that the stage phase computes. */
export function stagedSchema(lowering: Lowering, { columns, extraColumns }: Entity): S.Schema {
  return typesOf(lowering, { ...columns, ...extraColumns });
}

export function storedSchema(
  lowering: Pick<Lowering, "settings" | "silver">,
  { columns, extraColumns }: Entity,
): S.Schema {
  return typesOf(lowering, { ...columns, [lowering.settings.createdAtColumn]: "timestamp", ...extraColumns });
}

/** The stored columns, from rows that have the staged ones. */
export function stamped(lowering: Lowering, entity: Entity, alias?: string): Record<string, Expr> {
  const { createdAtColumn } = lowering.settings;
  return S.mapRecord(storedSchema(lowering, entity), (_, name) =>
    name === createdAtColumn ? S.call("now") : S.column(name, alias),
  );
}

export function definitionsIn({ report }: Lowering, { kinds }: Entity): Definition[] {
  return definitionsOf(report.definitions, ...kinds);
}

const isKeyed = ({ idColumn }: Entity): boolean => idColumn === "definition_key";

export const storedId = (entity: Entity, definition: Definition): bigint =>
  isKeyed(entity) ? definitionKey(definition) : BigInt(definition.id);

/** The definition key of a row of `entity`. */
export function keyOfRow(entity: Entity, alias: string): Expr {
  const id = S.column(entity.idColumn, alias);
  return isKeyed(entity) ? id : S.add(id, definitionKey({ kind: at(entity.kinds, 0), id: 0 }));
}
