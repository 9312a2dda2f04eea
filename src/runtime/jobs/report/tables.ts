import { CATALOGUE } from "../../../base/diagnostics/catalogue.js";
import { diagnostic, MdaError } from "../../../base/diagnostics/diagnostic.js";
import type { Job } from "../../../compiler/output/job/job.js";
import { findingsOfRun } from "../../../compiler/reconcile/job-findings.js";
import { ownLog } from "../../../compiler/storage/run-log.js";
import { EngineError, type Row } from "../../../engines/engine.js";
import type { Session } from "../../../engines/session.js";
import type { Query } from "../../../sql/tree.js";
import { loggedFindings } from "../../run/failures.js";
import { readLease } from "../../run/stored-gold.js";
import type { UnitRunner } from "../../run/unit-runner.js";
import { hasSucceeded, type ObservedJobRun } from "./job-record.js";

/**
 * Ignores an error in reading the tables if the job's guard failed. The guard may not have created them, or may have
 * lacked the same permission as we do.
 */
const unlessGuardFailed =
  (observed: ObservedJobRun) =>
  (error: unknown): undefined => {
    const isRefusal =
      error instanceof EngineError
        ? error.kind !== "lost"
        : error instanceof MdaError && error.diagnostics[0]?.code === CATALOGUE.permissionDenied.code;
    if (!isRefusal || observed.job.signals.some((unit) => hasSucceeded(observed, unit))) throw error;
  };

/** Tasks return no rows: a run's counts and verdicts are in the tables. `session` has the run's id. */
export async function readTables(observed: ObservedJobRun, session: Session, runner: UnitRunner): Promise<void> {
  const { lowering, reconciling, reconcileTarget } = observed.job;
  const rows = (query: Query): Promise<Row[]> => runner.withRetries(session, () => session.rows(query));
  if (lowering) {
    const log = (await rows(ownLog(lowering)).catch(unlessGuardFailed(observed))) ?? [];
    const findings = await runner.withRetries(session, () => loggedFindings(session, lowering, log));
    observed.log = log.sort((a, b) => Number(a.logged_at) - Number(b.logged_at));
    observed.diagnostics.push(...findings);
  }
  if (reconciling.some((unit) => unit.phase === "commit" && hasSucceeded(observed, unit)))
    observed.findings = await rows(findingsOfRun(reconcileTarget));
}

/**
 * Databricks skips even the finalising tasks of a cancelled run. Whoever has started it, and so has `started`, runs
 * them now that its statements have ended. Anyone else is told how.
 */
export async function finishFinalising(
  observed: ObservedJobRun,
  session: Session,
  runner: UnitRunner,
  started: Job | undefined,
): Promise<void> {
  const { job, outcomes } = observed;
  const open = (units: Job["signals"]): Job["signals"] =>
    units.filter((unit) => unit.phase === "finalise" && !hasSucceeded(observed, unit));
  const layout = open(job.signals).length > 0 ? job.lowering?.layout : undefined;
  const lease =
    layout && (await runner.withRetries(session, () => readLease(session, layout)).catch(unlessGuardFailed(observed)));
  const holdsLease = lease?.run_id === session.runId;
  const hasCompared = job.reconciling.some(({ id, phase }) => phase === "stage" && outcomes.get(id)?.startedAt);
  if (started) {
    await runner.run(
      [...(holdsLease ? open(started.signals) : []), ...(hasCompared ? open(started.reconciling) : [])],
      session,
    );
    for (const [id, outcome] of runner.outcomes) outcomes.set(id, outcome);
  }
  if (holdsLease && open(job.signals).length > 0) {
    const fix = "Free them with `mda unlock`, or repair the run in Databricks, which only finalises it.";
    observed.diagnostics.push(
      diagnostic("leaseHeld", "The run has ended, but still holds its tables, so no other can start.", undefined, fix),
    );
  }
}
