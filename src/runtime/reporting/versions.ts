import { digest } from "../../language/ir/hash.js";
import type { Step } from "../../language/ir/report.js";
import type { RunReport } from "../../run-report/model.js";
import type { RunRecord } from "./record.js";

/** A digest of these steps. It changes whenever an edit could change a number that they store. */
export function versionOf(steps: readonly Pick<Step, "stepId" | "hash">[]): string {
  return digest(steps.map(({ stepId, hash }) => `${stepId}=${hash}`).sort()).slice(0, 16);
}

/** The version of the definitions that gold held before the run, and the version that it holds if the run commits. */
export function stateTransitions(record: RunRecord, isCommitted: boolean): RunReport["state_transitions"] {
  if (!record.prepared) return [];
  const { lowering, effectiveMode, stored } = record.prepared;
  const { definitions } = lowering.report;
  const computedIds = new Set(definitions.map(({ stepId }) => stepId));
  const untouched = lowering.mode.kind === "refresh" ? stored.filter(({ stepId }) => !computedIds.has(stepId)) : [];
  const candidate = versionOf([...definitions, ...untouched]);
  return [
    {
      requested_mode: record.requestedMode,
      effective_mode: effectiveMode,
      before: stored.length > 0 ? versionOf(stored) : null,
      candidate,
      committed: isCommitted ? candidate : null,
      withheld: !isCommitted,
    },
  ];
}
