import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { type Check, definitionsOf } from "../../language/ir/report.js";
import type { CheckValidation } from "../../run-report/model.js";
import { lackOfData } from "../../run-report/wording.js";
import type { Observed } from "./observed.js";

export interface Judged {
  readonly validation: CheckValidation;
  readonly diagnostics: readonly Diagnostic[];
}

/** A check has a verdict only if it was computed for all containers. */
export function judgeChecks(observed: Observed): Judged[] {
  const { record, isCounted } = observed;
  if (!isCounted || record.hasBatchesLeft) return [];
  return definitionsOf(record.project.report.definitions, "check")
    .filter(({ stepId }) => observed.unitsOf(stepId).every((unit) => observed.isDone(unit)))
    .flatMap((check) => judge(check, observed) ?? []);
}

function judge(check: Check, { log }: Observed): Judged | undefined {
  const row = log.last("check", check.stepId);
  if (!row) return undefined;
  const [valid, invalid] = [Number(row.amount), Number(row.other_amount)];
  const evaluated = valid + invalid;
  const worst = log.worstContainers(row);
  const withoutData = worst.filter(({ hasData }) => !hasData).map(({ id }) => id);
  const validation: CheckValidation = {
    kind: "check",
    name: check.name,
    passed: row.detail === "passed",
    severity: check.severity,
    pass_rate: evaluated > 0 ? valid / evaluated : null,
    threshold: check.threshold / 100,
    per_container: check.perContainer,
    evaluated_seconds: evaluated,
    valid_seconds: valid,
    invalid_seconds: invalid,
    worst_containers: worst.map(({ id }) => id),
    ...(withoutData.length > 0 && { containers_without_data: withoutData }),
  };
  if (validation.passed) return { validation, diagnostics: [] };
  const falseFor = `it is false for ${Number(invalid.toPrecision(6))} of ${Number(evaluated.toPrecision(6))} s`;
  const causes = [withoutData.length > 0 && `it has ${lackOfData(withoutData)}`, invalid > 0 && falseFor];
  const finding = evaluated > 0 ? causes.filter(Boolean).join(", and ") || falseFor : "it has no data";
  const ids = worst.filter(({ hasData }) => hasData).map(({ id }) => id);
  const which = `${withoutData.length > 0 ? "Of the others, the" : "The"} worst container${ids.length > 1 ? "s are" : " is"}`;
  const where = ids.length === 0 ? "" : ` ${which} ${ids.join(", ")}.`;
  const message = `The check \`${check.name}\` needs ${check.threshold}%${check.perContainer ? " in every container" : ""}, but ${finding}.${where}`;
  const kind = check.severity === "error" ? "checkFailed" : "checkWarned";
  return { validation, diagnostics: [diagnostic(kind, message, check.span)] };
}
