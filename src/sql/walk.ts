import type { Expr, Query, Statement, Table } from "./tree.js";

type Node = Expr | Table;

/** Every node of one kind within a piece of SQL. */
export function findAll<Kind extends Node["kind"]>(
  root: Expr | Query | Statement,
  kind: Kind,
): (Node & { kind: Kind })[] {
  const found: (Node & { kind: Kind })[] = [];
  const visit = (value: unknown): void => {
    if (typeof value !== "object" || value === null) return;
    if ("kind" in value && value.kind === kind) found.push(value as Node & { kind: Kind });
    for (const child of Object.values(value)) visit(child);
  };
  visit(root);
  return found;
}

/** Equal for equal SQL. */
export function structureOf(root: unknown): string {
  return JSON.stringify(root, (_, value: unknown) =>
    typeof value === "bigint" || value === Number.POSITIVE_INFINITY || value === Number.NEGATIVE_INFINITY
      ? [String(value)]
      : value,
  );
}
