import { Document } from "yaml";
import { toIdentifier } from "../../../base/support/text.js";
import { bothSides } from "../../../language/ir/reconciliation.js";
import type { BundleOptions } from "../../../runtime/jobs/index.js";
import { DIALECTS } from "../../../sql/dialects.js";
import { type Compiled, type Formatter, knownSnapshot, manifestOf } from "../../compile.js";
import { Schedule } from "../../signals/optimizer/schedule.js";
import { assumedSnapshot } from "../../snapshot/snapshot.js";
import { compileJob, type Job, type JobSource, onDatabricks, openJob, warningsOf } from "./job.js";
import { BUNDLE_FILE, DESCRIPTION_FILE } from "./names.js";
import { jobSettings, scheduleOf } from "./settings.js";

/** Without asking the workspace. */
export function compileOffline(source: JobSource, formatter?: Formatter): Promise<Job> {
  const { settings } = source.project;
  const dialect = DIALECTS.databricks;
  return compileJob(
    source,
    dialect,
    async () => (await knownSnapshot(settings, dialect)) ?? assumedSnapshot(settings.source.location, dialect),
    formatter,
  );
}

export async function compileBundle(file: string, options: BundleOptions): Promise<Omit<Compiled, "script">> {
  const { formatSql } = await import("../../../sql/format.js");
  const job = await compileOffline(await openJob(file, options), formatSql);
  const { project, comparisons, tasks } = job;
  const queries = new Map(comparisons.map((each) => [each.step.stepId, bothSides((side) => each.queryOf(side))]));
  const schedule = job.lowering?.schedule ?? new Schedule(project.report);
  return {
    files: { ...job.files, [BUNDLE_FILE]: bundleText(job, options.full) },
    manifest: manifestOf(schedule, { units: tasks, dialect: DIALECTS.databricks, mode: "incremental", queries }),
    warnings: warningsOf(job),
  };
}

function bundleText(job: Job, full: boolean | undefined): string {
  const { name, engine, job: given } = onDatabricks(job.project.settings);
  const key = toIdentifier(name).replace(/^_+/, "") || "report";
  // What comes from the environment is left to the Databricks CLI, which has one of its own.
  const [, host] = /^(?:https:\/\/)?([\w.-]+(?::\d+)?)(?:[/?]|$)/.exec(engine.host ?? "") ?? [];
  const [, warehouse] = /^(?:[\w./]+\/)?([\w-]+)$/.exec(engine.warehouse_id ?? "") ?? [];
  const { tasks, ...settings } = jobSettings(job, { warehouseId: "${var.warehouse_id}", folder: "." }, full);
  const document = new Document(
    {
      bundle: { name: `mda_${job.project.settings.sink.prefix}` },
      // Otherwise a .gitignore could keep them from the workspace.
      sync: { include: ["*.sql", DESCRIPTION_FILE] },
      variables: { warehouse_id: { description: "The SQL warehouse that runs the tasks.", default: warehouse } },
      targets: { [targetOf(job)]: { default: true, workspace: host && { host: `https://${host}` } } },
      resources: { jobs: { [key]: { ...settings, schedule: scheduleOf(given), tasks } } },
    },
    { aliasDuplicateObjects: false, compat: "yaml-1.1" },
  );
  document.commentBefore = " Compiled by mda. Compiling again replaces this file.";
  return document.toString({ lineWidth: 0 });
}

/** The CLI deletes what an earlier deployment of the same bundle and target made, so each profile has its own. */
const targetOf = ({ project }: Job): string => toIdentifier(project.settings.profile ?? "default");
