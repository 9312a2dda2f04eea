import type { Query } from "../../sql/tree.js";
import type { Lowering } from "./context.js";
import type { Operator } from "./optimizer/operators.js";

/** A statement that reads an operator's result. */
export interface Reader {
  /** Undefined for the statement that records a run's counts, after the stage phase. */
  readonly planUnit: string | undefined;
  readonly query: Query;
}

/**
 * Decides whether an operator's result gets a scratch table, or its query is written into each statement that reads it.
 * This is the only place that decides it, and it does so after all queries have been made.
 */
export function storageOf(
  { schedule }: Lowering,
  operator: Operator,
  readers: readonly Reader[],
): "stored" | "inlined" {
  // The counts must describe the very samples that were committed, and silver may have changed since.
  const isReadAfterCommit = readers.some(({ planUnit }) => planUnit === undefined);
  if (isReadAfterCommit || operator.mustBeComputedOnce) return "stored";
  return schedule.optimisations.inlining === "wherever possible" ? "inlined" : "stored";
}
