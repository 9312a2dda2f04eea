import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { Position } from "../diagnostics/source.js";

export type RunStatus =
  "pending" | "running" | "succeeded" | "partial" | "failed" | "cancelled" | "timed_out" | "abandoned";
export type StepStatus = RunStatus | "skipped";
export type RunIntent = "initialize" | "standard" | "incremental" | "refresh" | "validate";

/** Times are ISO 8601. Whatever was not measured is null, never 0. */
export interface Timing {
  readonly started_at: string | null;
  readonly ended_at: string | null;
  readonly duration_seconds: number | null;
}

/** One signal, event, aggregation or check. Its times are those of the units that it shares with others. */
export interface StepReport extends Timing {
  readonly step_id: string;
  readonly step_name: string;
  readonly status: StepStatus;
  /** Why it was computed, or why not. */
  readonly reason: string | null;
  readonly attempts: number;
  readonly records_in: number | null;
  /** Its own rows in its fact table. */
  readonly records_out: number | null;
  readonly implementation: { readonly strategy: string; readonly engine: string; readonly compiler_version: string };
  readonly failure_stage: string | null;
  readonly error_message: string | null;
  /** A signed 64-bit integer, as text. */
  readonly definition_hash: string;
  readonly unit_ids: readonly string[];
  readonly position: Position;
  readonly metadata: {
    /** It was fused with other steps, so its time is not its own. */
    readonly shares_time: boolean;
    /** The containers that it was written for. */
    readonly containers: number | null;
    /** A histogram's weight inside and outside its bins, over all selected containers. */
    readonly inside_bins?: number | null;
    readonly outside_bins?: number | null;
  };
}

/** What the engine ran. */
export interface UnitReport extends Timing {
  readonly unit_id: string;
  readonly phase: string;
  readonly strategy: string;
  readonly step_ids: readonly string[];
  readonly depends_on: readonly string[];
  readonly status: StepStatus;
  readonly attempts: number;
  readonly records_in: number | null;
  readonly records_out: number | null;
  /** The backend's id of its last statement. */
  readonly query_id: string | null;
  readonly error_message: string | null;
}

export interface Validation {
  readonly name: string;
  readonly passed: boolean;
  readonly severity: "error" | "warning";
  readonly pass_rate: number | null;
  readonly threshold: number;
  readonly evaluated_seconds: number;
  readonly valid_seconds: number;
  readonly invalid_seconds: number;
  readonly worst_containers: readonly string[];
}

/** A table that was written, or a hand-over from one step to another. */
export interface Artifact {
  readonly producer: string;
  readonly consumer: string;
  readonly strategy: "gold_table" | "scratch_table" | "inlined";
  readonly materialized: boolean;
  readonly reused: boolean;
}

export interface StateTransition {
  readonly requested_mode: string;
  readonly effective_mode: string;
  /** Versions of the report's definitions: the one that this run offered, and the one that gold holds if it is known. */
  readonly before: string | null;
  readonly candidate: string;
  readonly committed: string | null;
  readonly withheld: boolean;
}

/** The record of one run. It holds no credentials, rows or environment. */
export interface RunReport extends Timing {
  readonly schema: "mda.run_report/1";
  readonly schema_version: 1;
  readonly pipeline_id: string;
  readonly pipeline_version: string;
  readonly plan_id: string | null;
  readonly plan_fingerprint: string | null;
  readonly run_id: string;
  readonly intent: RunIntent;
  readonly profile: string | null;
  readonly status: RunStatus;
  readonly summary: {
    readonly total_steps: number;
    readonly succeeded: number;
    readonly failed: number;
    readonly skipped: number;
    readonly cancelled: number;
    readonly retried: number;
    readonly containers: number | null;
    /** The sample rows read; 0 when there was no work. */
    readonly records_in: number | null;
    readonly records_out: number | null;
  };
  readonly steps: readonly StepReport[];
  readonly units: readonly UnitReport[];
  readonly artifacts: readonly Artifact[];
  readonly validations: readonly Validation[];
  readonly state_transitions: readonly StateTransition[];
  readonly diagnostics: readonly Diagnostic[];
  readonly recommendations: readonly { readonly code: string; readonly message: string; readonly step_id: string }[];
  readonly backend_runs: readonly { readonly backend: string; readonly run_id: string; readonly url: string | null }[];
  readonly schema_observations: readonly {
    readonly table: string;
    readonly columns: Readonly<Record<string, string>>;
  }[];
  readonly lineage: readonly { readonly from: string; readonly to: string }[];
  readonly metadata: {
    readonly engine: string;
    /** What the gold tables' names start with. */
    readonly gold: string | null;
    readonly dry_run: boolean;
    readonly params: Readonly<Record<string, string>>;
  };
}
