import { bundleOf } from "../../compiler/output/job/bundle.js";
import { compileJob, type Job, type JobSource, openJob } from "../../compiler/output/job/job.js";
import type { Compiled } from "../../compiler/output/script.js";
import type { Formatter } from "../../compiler/output/unit-files.js";
import { DIALECTS } from "../../sql/dialects.js";
import { tablesKnownOffline } from "../snapshot/offline.js";
import type { BundleOptions } from "./options.js";

/** Compiles a job without asking the workspace. */
export async function compileOffline(source: JobSource, formatter?: Formatter): Promise<Job> {
  const dialect = DIALECTS.databricks;
  return compileJob(source, await tablesKnownOffline(source.project, dialect), dialect, formatter);
}

export async function compileBundle(file: string, options: BundleOptions): Promise<Omit<Compiled, "script">> {
  const { formatSql } = await import("../../sql/format.js");
  return bundleOf(await compileOffline(await openJob(file, options), formatSql), options.full);
}
