import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { PlanUnit } from "../../compiler/plan/plan.js";
import type { Row } from "../../engines/engine.js";
import type { Project } from "../../language/project.js";
import type { RunReport } from "../../run-report/model.js";
import type { Reconciled } from "../reconcile/result.js";
import type { ModeName } from "../run/mode.js";
import type { Prepared } from "../run/prepare.js";
import type { UnitOutcome } from "../run/unit-runner.js";

/** All that is known of a run, as plain data, whoever ran it. It is filled in as the run goes. */
export interface RunRecord {
  readonly project: Project;
  readonly runId: string;
  readonly startedAt: Date;
  /** Until it is set, the run is still going. */
  endedAt?: Date;
  readonly requestedMode: ModeName;
  readonly dryRun: boolean;
  /** The logged findings, and whatever else is not a unit's own error. */
  readonly diagnostics: Diagnostic[];
  /** The engine, without credentials. */
  address: string;
  backendRuns: RunReport["backend_runs"];
  prepared?: Prepared;
  /** The plan of the signals. Those of the reconciliations are in `reconciled`. */
  units: readonly PlanUnit[];
  readonly outcomes: ReadonlyMap<string, UnitOutcome>;
  /** The faults that were retried outside any unit. */
  readonly probeRetries: readonly string[];
  /** This run's rows of the run log, oldest first. */
  log: readonly Row[];
  /** It ran in batches, and ended before the last. */
  hasBatchesLeft?: boolean;
  readonly reconciled: Reconciled;
  /** Of a job, which another version of mda may have compiled. */
  readonly compiled?: { readonly fingerprint: string; readonly version: string };
  /** Why it ended early, other than by a failure. */
  cutShortAs?: "cancelled" | "timed_out" | "abandoned";
}

export const unitsOf = ({ units, reconciled }: RunRecord): PlanUnit[] => [...units, ...reconciled.units];

export const hasSucceeded = ({ outcomes }: RunRecord, { id }: PlanUnit): boolean =>
  outcomes.get(id)?.status === "succeeded";

/** Every unit of the signals has succeeded, apart from cleaning up. */
export const areSignalsDone = (record: RunRecord): boolean =>
  record.units.length > 0 && record.units.every((unit) => unit.phase === "finalise" || hasSucceeded(record, unit));
