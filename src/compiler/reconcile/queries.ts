import type { Reconciliation, SideName } from "../../language/ir/reconciliation.js";
import * as S from "../../sql/build.js";
import { Printer } from "../../sql/printer.js";
import type { Relation } from "../../sql/tree.js";
import { printUserSql } from "../../sql/user-sql.js";
import { outsideQuery, vendorOf } from "./outside.js";
import type { ReconcileTarget } from "./reconcile-target.js";
import { ownRelation } from "./side.js";

/** Copies a reconciliation for display. In its SQL, each sensitive param is shown as `:name` in place of its value. */
export function concealed<T>(part: T): T {
  if (Array.isArray(part)) return part.map(concealed) as T;
  if (typeof part !== "object" || part === null) return part;
  if ("sensitive" in part && "param" in part && part.sensitive) return `:${part.param}` as T;
  return Object.fromEntries(
    Object.entries(part).map(([key, value]) => [key, key === "span" ? value : concealed(value)]),
  ) as T;
}

export const relationText = (relation: Relation, { dialect }: ReconcileTarget): string =>
  new Printer(dialect).query(relation.kind === "select" ? relation : S.selectAll(relation));

/** A side's query for display, before its columns are known. It selects `*` and the transforms. */
export function describeQuery(given: Reconciliation, name: SideName, reconcileTarget: ReconcileTarget): string {
  const { sides, transforms } = concealed(given);
  const side = sides[name];
  const computed = transforms.flatMap(({ column, [name]: sql }) => (sql ? [{ name: column.name, sql }] : []));
  const vendor = vendorOf(side, reconcileTarget.settings);
  if (vendor) {
    const values = computed.map((each) => `(${printUserSql(each.sql, vendor)}) AS ${vendor.quoteName(each.name)}`);
    return reconcileTarget.redact(outsideQuery(side, vendor, ["*", ...values]));
  }
  const query = S.select(["*", ...computed.map((each) => ({ [each.name]: S.userSql(each.sql) }))], {
    from: ownRelation(side, reconcileTarget.dialect),
    where: side.filter && S.userSql(side.filter),
  });
  return reconcileTarget.redact(relationText(query, reconcileTarget));
}
