import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { Compiled } from "../../compiler/compile.js";
import type { JobOptions } from "../../compiler/output/job/job.js";
import type { RunReport } from "../../run-report/model.js";
import type { RunOptions } from "../run/run.js";

// The library's ways to Databricks jobs. Each loads its code when it is called.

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

/** A report as the files of a Databricks bundle. It needs no workspace, and the same input gives the same bytes. */
export async function bundle(file: string, options: BundleOptions = {}): Promise<Omit<Compiled, "script">> {
  return (await import("../../compiler/output/job/bundle.js")).compileBundle(file, options);
}

/**
 * Runs a report once as a Databricks job, incrementally unless `full` is set. What keeps the run from starting throws
 * an `MdaError`. Whatever happens after that is in the result: look at its `status`.
 */
export async function submit(file: string, options: SubmitOptions = {}): Promise<RunReport> {
  return (await import("./submit.js")).submitJob(file, options);
}

/** Creates or updates the report's one saved job. */
export async function deploy(file: string, options: DeployOptions = {}): Promise<Deployed> {
  return (await import("./deploy.js")).deployJob(file, options);
}

/** Makes and stores the report of a job's run, whoever started it. `file` only says which config and job are meant. */
export async function fetchRun(file: string, options: FetchRunOptions = {}): Promise<RunReport> {
  return (await import("./fetch-run.js")).fetchJobRun(file, options);
}
