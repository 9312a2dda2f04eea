import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { JobOptions } from "../../compiler/output/job/job.js";
import type { RunOptions } from "../run/run.js";

export interface BundleOptions extends JobOptions {
  /** Makes `true` the default of the job's parameter `full`. */
  readonly full?: boolean;
}

export interface SubmitOptions
  extends JobOptions,
    Pick<RunOptions, "full" | "refresh" | "prune" | "out" | "timeoutSeconds" | "signal" | "onProgress"> {
  /** If false, the result is the report of a run that is still going. */
  readonly wait?: boolean;
}

export interface DeployOptions extends BundleOptions {
  /** A Quartz cron expression, in place of the config's `job.schedule`. */
  readonly schedule?: string;
  readonly timezone?: string;
}

export interface Deployed {
  /** A 64-bit integer, as text. */
  readonly job_id: string;
  readonly name: string;
  readonly url: string;
  readonly created: boolean;
  readonly schedule: { readonly cron: string; readonly timezone: string; readonly paused: boolean } | null;
  readonly warnings: readonly Diagnostic[];
}

export interface FetchRunOptions extends Pick<RunOptions, "config" | "profile" | "out"> {
  /** Databricks' id of the run. Default: the latest run of the report's saved job. */
  readonly run?: string;
}
