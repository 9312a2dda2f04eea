import { Document } from "yaml";
import { toIdentifier } from "../../../base/support/text.js";
import { warningsOf } from "../../plan/plan-report.js";
import { manifestOf } from "../manifest.js";
import type { Compiled } from "../script.js";
import { type Job, onDatabricks } from "./job.js";
import { BUNDLE_FILE, DESCRIPTION_FILE } from "./names.js";
import { jobSettings, scheduleOf } from "./settings.js";

/** A job as the files of a Databricks bundle. `full` is the default of the job's parameter of that name. */
export function bundleOf(job: Job, full: boolean | undefined): Omit<Compiled, "script"> {
  return {
    files: { ...job.files, [BUNDLE_FILE]: bundleText(job, full) },
    manifest: manifestOf(job.plan),
    warnings: warningsOf(job.plan),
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
