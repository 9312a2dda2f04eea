import { deepStrictEqual, ok } from "node:assert";

/** Throws unless mda and the baseline count the same faults. The tables have faults of each kind. */
export function compare(ours, theirs) {
  for (const key of ["columns", "missing_in_source", "missing_in_target"]) deepStrictEqual(ours[key], theirs[key]);
  const counts = [Object.values(ours.columns ?? {})[0], ours.missing_in_source, ours.missing_in_target];
  ok(
    counts.every((count) => count > 0),
    "Both have missed a kind of fault.",
  );
}
