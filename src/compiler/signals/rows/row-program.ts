import { largest, remember } from "../../../base/support/collections.js";
import { call, column, select } from "../../../sql/build.js";
import type { Expr, Table } from "../../../sql/tree.js";
import { findAll, structureOf } from "../../../sql/walk.js";
import type { Relations } from "./relations.js";

/**
 * Intermediate columns of a row, in as few projections as their dependencies allow. Writing a value out at
 * each use would double the SQL at every level of nesting.
 */
export class RowProgram {
  private readonly layers: Record<string, Expr>[] = [];
  private readonly depths = new Map<string, number>();
  private readonly bound = new Map<string, Expr>();

  constructor(private readonly prefix = "") {}

  /** Makes a column of `value`, unless it is simple or has one already. */
  bind(hint: string, value: Expr): Expr {
    if (["column", "literal", "double"].includes(value.kind)) return value;
    return remember(this.bound, structureOf(value), () => {
      const name = `${this.prefix}${hint}_${this.depths.size + 1}`;
      const depth = largest(findAll(value, "column").map((each) => this.depths.get(each.name) ?? 0));
      this.layers[depth] ??= {};
      this.layers[depth][name] = value;
      this.depths.set(name, depth + 1);
      return column(name);
    });
  }

  /** A column of constants, which is built and written once for all that ask for it by this key. */
  constants(key: string, build: () => Expr): Expr {
    return remember(this.bound, key, () => this.bind("constants", build()));
  }

  /**
   * Engines push a filter on a result below the projections, writing every column out in it; and Spark then derives a
   * constraint for each subset of those columns. With 30 of them that filled a 4 GB heap. A fence keeps filters above.
   */
  fenced(value: Expr): Expr {
    const readsBoundColumn = findAll(value, "column").some(({ name }) => this.depths.has(name));
    return this.depths.size >= 4 && readsBoundColumn ? this.bind("fenced", call("fence", value)) : value;
  }

  reads(name: string): boolean {
    const values = this.layers.flatMap((layer) => Object.values(layer));
    return values.some((value) => findAll(value, "column").some((each) => each.name === name));
  }

  /** The rows of `from` with every bound column. */
  apply(relations: Relations, name: string, from: Table): Table {
    return this.layers.reduce(
      (rows, layer, index) => relations.add(`${name}_step_${index + 1}`, select(["*", layer], { from: rows })),
      from,
    );
  }
}
