import { type Diagnostic, MdaError } from "../../base/diagnostics/diagnostic.js";
import { groupBy } from "../../base/support/collections.js";
import { messageOf } from "../../base/support/text.js";
import type { PlanUnit } from "../../compiler/plan/plan.js";
import { EngineError } from "../../engines/engine.js";
import { type Step, stepsOf } from "../../language/ir/report.js";
import type { StepStatus, Timing } from "../../run-report/model.js";
import { diagnose } from "../run/failures.js";
import { hasSucceeded, type RunRecord, unitsOf } from "./record.js";
import { RunLog } from "./run-log.js";

/** What a run's outcomes and log say about its plan units. Every part of the run report is built from this. */
export class Observed {
  readonly units: readonly PlanUnit[];
  readonly log: RunLog;
  /** Whether the last batch logged its counts. If it did not, the log has only part of what the run did. */
  readonly isCounted: boolean;
  /** The errors of each plan unit that failed, by its id. */
  readonly failures = new Map<string, readonly Diagnostic[]>();
  private readonly downstreamOfFailure = new Set<string>();
  private readonly unitsByStep: Map<string, { unit: PlanUnit }[]>;

  constructor(readonly record: RunRecord) {
    const { project, outcomes, address } = record;
    this.units = unitsOf(record);
    this.log = new RunLog(record.log);
    this.isCounted = this.log.hasCounts && record.units.some((unit) => unit.role === "record" && this.isDone(unit));
    const memberships = this.units.flatMap((unit) => unit.stepIds.map((stepId) => ({ stepId, unit })));
    this.unitsByStep = groupBy(memberships, ({ stepId }) => stepId);
    const steps: Step[] = [...stepsOf(project.report), ...project.report.reconciliations];
    for (const unit of this.units) {
      const { status, error } = outcomes.get(unit.id) ?? {};
      if (status === "failed") {
        const own = steps.filter(({ stepId }) => this.unitsOf(stepId).includes(unit));
        const known = error instanceof MdaError || error instanceof EngineError;
        const fault = known ? error : new EngineError(messageOf(error), "failed");
        this.failures.set(unit.id, diagnose(fault, address, { id: unit.id, steps: own }));
      }
      if (this.statusOf(unit) === "failed" || unit.dependsOn.some((id) => this.downstreamOfFailure.has(id)))
        this.downstreamOfFailure.add(unit.id);
    }
  }

  unitsOf(stepId: string): PlanUnit[] {
    return (this.unitsByStep.get(stepId) ?? []).map(({ unit }) => unit);
  }

  isDone(unit: PlanUnit): boolean {
    return hasSucceeded(this.record, unit);
  }

  /** Whether this plan unit failed, or depends on one that did. */
  followsFailure({ id }: PlanUnit): boolean {
    return this.downstreamOfFailure.has(id);
  }

  statusOf({ id }: PlanUnit): StepStatus {
    const { outcomes, cutShortAs, endedAt } = this.record;
    const { status = endedAt ? "skipped" : "pending", error } = outcomes.get(id) ?? {};
    if (status === "stopped") return cutShortAs ?? "cancelled";
    return error instanceof EngineError && error.kind === "lost" && status === "failed" ? "abandoned" : status;
  }

  errorOf({ id }: PlanUnit): string | null {
    const messages = this.failures.get(id)?.map(({ message }) => message);
    return messages?.join(" ") ?? null;
  }

  attemptsOf({ id }: PlanUnit): number {
    const outcome = this.record.outcomes.get(id);
    return outcome?.startedAt ? 1 + outcome.retries.length : 0;
  }

  timingOf(units: readonly PlanUnit[]): Timing {
    const ran = units.flatMap(({ id }) => this.record.outcomes.get(id) ?? []).filter(({ startedAt }) => startedAt);
    const starts = ran.flatMap(({ startedAt }) => startedAt?.toISOString() ?? []);
    const ends = ran.flatMap(({ endedAt }) => endedAt?.toISOString() ?? []);
    return {
      started_at: starts.sort()[0] ?? null,
      ended_at: ends.sort().at(-1) ?? null,
      duration_seconds: ran.length > 0 ? ran.reduce((sum, { milliseconds }) => sum + milliseconds, 0) / 1000 : null,
    };
  }
}
