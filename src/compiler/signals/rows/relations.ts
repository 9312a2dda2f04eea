import { toIdentifier } from "../../../base/support/text.js";
import { table } from "../../../sql/build.js";
import type { Query, Table } from "../../../sql/tree.js";

/** The `WITH` clause of one statement. */
export class Relations {
  private readonly relations = new Map<string, Query | (() => Query)>();

  /** If `query` is a function, `finish` calls it. So later code can still add columns to the relation. */
  add(hint: string, query: Query | (() => Query)): Table {
    const base = toIdentifier(hint).slice(-100);
    let name = base;
    for (let count = 2; this.relations.has(name); count++) name = `${base}_${count}`;
    this.relations.set(name, query);
    return table(name);
  }

  finish(body: Query): Query {
    const relations = [...this.relations].map(
      ([name, query]) => [name, typeof query === "function" ? query() : query] as const,
    );
    return { kind: "with", relations, body };
  }
}
