import type { Compiled } from "../../compiler/output/script.js";
import type { RunReport } from "../../run-report/model.js";
import type { BundleOptions, Deployed, DeployOptions, FetchRunOptions, SubmitOptions } from "./options.js";

// The library's ways to Databricks jobs. Each loads its code when it is called.

/** A report as the files of a Databricks bundle. It needs no workspace, and the same input gives the same bytes. */
export async function bundle(file: string, options: BundleOptions = {}): Promise<Omit<Compiled, "script">> {
  return (await import("./offline.js")).compileBundle(file, options);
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
