import * as S from "../../sql/build.js";
import type { Expr } from "../../sql/tree.js";
import type { RowProgram } from "./row-program.js";

export interface Position {
  /** How many edges are at or below the value. */
  readonly passed: Expr;
  /** 1 if the value is exactly on an edge, else 0. */
  readonly onEdge: Expr;
}

/**
 * A binary search in a sorted array of at most `longest` edges, one projection per step. Comparisons decide:
 * a division would misplace values on edges such as those of `0..1 by 0.01`.
 */
export function search(program: RowProgram, value: Expr, edges: Expr, longest: number): Position {
  let passed: Expr | undefined;
  for (let step = 2 ** Math.floor(Math.log2(longest)); step >= 1; step /= 2) {
    const index = passed ? (step > 1 ? S.add(passed, step - 1) : passed) : step - 1;
    const advance = S.when(S.le(S.call("element", edges, index), value), step, 0);
    passed = program.bind("passed", passed ? S.add(passed, advance) : advance);
  }
  passed ??= S.expr(0);
  return { passed, onEdge: S.when(S.eq(S.call("element", edges, S.subtract(passed, 1)), value), 1, 0) };
}
