import type { Verdict } from "../../compiler/storage/kinds/descriptor.js";
import { KINDS } from "../../compiler/storage/kinds/index.js";
import type { Observed } from "./observed.js";

/** The verdicts of the definitions that pass or fail. One has a verdict only if it was computed for all containers. */
export function judgeChecks(observed: Observed): Verdict[] {
  const { record, log, isCounted } = observed;
  if (!isCounted || record.hasBatchesLeft) return [];
  return record.project.report.definitions.flatMap((definition) => {
    const { verdict } = KINDS[definition.kind].runLog;
    if (!verdict || !observed.unitsOf(definition.stepId).every((unit) => observed.isDone(unit))) return [];
    return verdict(definition, log.read) ?? [];
  });
}
