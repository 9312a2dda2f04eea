import { hostname } from "node:os";
import { diagnostic } from "../../base/diagnostics/diagnostic.js";
import { planReport } from "../../compiler/plan/plan-report.js";
import type { RunTarget } from "../../compiler/plan/target.js";
import type { Lowering } from "../../compiler/signals/context.js";
import type { Optimisations } from "../../compiler/signals/optimizer/schedule.js";
import { MEASUREMENTS, PUBLIC_TABLES } from "../../compiler/storage/entities.js";
import { Layout } from "../../compiler/storage/layout.js";
import { checkLease } from "../../compiler/storage/lease.js";
import { EngineError } from "../../engines/engine.js";
import type { Session } from "../../engines/session.js";
import type { Results } from "../../run-report/results.js";
import type { RunRecord } from "../reporting/record.js";
import { Execution } from "./execute.js";
import { exportGold } from "./export.js";
import { briefly, loggedFindings } from "./failures.js";
import { migrate } from "./migrations.js";
import type { ModeOptions } from "./mode.js";
import { type Prepared, prepare, readLease } from "./prepare.js";
import { readResults } from "./read-results.js";
import type { UnitRunner } from "./unit-runner.js";

export interface SignalRun {
  readonly session: Session;
  readonly runner: UnitRunner;
  readonly options: ModeOptions & { readonly export?: string };
  readonly optimisations: Optimisations | undefined;
}

/** A run's record, and what its page shows beyond the report. */
export interface RunWithResults extends RunRecord {
  results?: Results;
}

/** Computes a report's events, aggregations and checks, and notes in `record` how that went. */
export async function computeSignals(run: SignalRun, record: RunWithResults): Promise<void> {
  const { session, runner, options } = run;
  const { prepared, target } = await runner.withRetries(session, () => survey(run, record));
  const { report, silver } = prepared.lowering;
  const plan = planReport({ ...record.project, report }, { silver: silver.snapshot, sides: [] }, target);
  const execution = new Execution(session, plan, runner);
  const { lowering, units } = execution.plan;
  // The plan's own lowering has noted which columns it reads.
  record.prepared = { ...prepared, lowering };
  record.units = units;
  await execution.run(async () => {
    if (!record.dryRun) await execution.commitWhatWasStaged();
    // While the lease is held, no other run can change what the page shows.
    if (record.units.some(({ id, role }) => role === "record" && runner.hasSucceeded(id)))
      await noteResults(run, lowering, record);
  });
  record.log = execution.log;
  record.hasBatchesLeft = execution.hasBatchesLeft;
  const cleanupSession = session.uninterruptible();
  record.diagnostics.push(
    ...(await runner.withRetries(cleanupSession, () => loggedFindings(cleanupSession, lowering, execution.log))),
  );

  const folder = options.export;
  if (!folder) return;
  if (runner.engineIsLost || !execution.allSucceeded()) {
    const message = `Gold is not exported, since the run has failed. Its files in ${folder}, if any, are an earlier run's.`;
    record.diagnostics.push(diagnostic("exportSkipped", message));
    return;
  }
  await runner.withRetries(session, () => exportGold(session, lowering.layout, folder));
}

/** Looks at the tables. It changes them only by a migration, which is safe to repeat. */
async function survey(
  { session, options, optimisations }: SignalRun,
  record: RunRecord,
): Promise<{ prepared: Prepared; target: RunTarget }> {
  const { project, dryRun, runId } = record;
  const layout = new Layout(project.settings, session.engine.dialect, dryRun ? runId.slice(-8) : undefined);
  const holder = `process ${process.pid} on ${hostname()}`;
  const lease = await readLease(session, layout);
  if (lease && !dryRun) await migrate(session, layout, Number(lease.format_version), holder);
  const { target, ...prepared } = await prepare(session, project, layout, lease, options, optimisations);
  record.prepared = prepared;
  const { lowering, rebuild, hasGold } = prepared;
  if (lease && dryRun) await session.run(checkLease(lowering, rebuild).sql);

  const measurementColumns =
    hasGold && lowering.mode.kind !== "full" ? await session.describe(layout.gold(MEASUREMENTS)) : undefined;
  const unclaimedTables: string[] = [];
  for (const name of lease?.report_name || dryRun ? [] : PUBLIC_TABLES) {
    if (await session.describe(layout.gold(name))) unclaimedTables.push(name);
  }
  return { prepared, target: { ...target, holder, measurementColumns, unclaimedTables } };
}

/** Gold is committed by now, so a page without results is no reason to fail. */
async function noteResults({ session, runner }: SignalRun, lowering: Lowering, record: RunWithResults): Promise<void> {
  const { definitions } = record.dryRun ? lowering.report : record.project.report;
  const isWhole = [...runner.outcomes.values()].every(({ status }) => status === "succeeded");
  const areStaged = record.dryRun || (lowering.mode.kind === "full" && isWhole);
  try {
    record.results = await runner.withRetries(session, () => readResults(session, lowering, definitions, areStaged));
  } catch (error) {
    const isStopped = session.signal?.aborted;
    if (!isStopped && !(error instanceof EngineError)) throw error;
    const cause = error instanceof EngineError && !isStopped ? briefly(error.message) : "The run was stopped.";
    record.diagnostics.push(diagnostic("resultsUnread", `report.html shows no results. ${cause}`));
  }
}
