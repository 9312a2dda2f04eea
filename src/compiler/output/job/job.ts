import type { Settings } from "../../../base/config/settings.js";
import { type Diagnostic, fail, MdaError } from "../../../base/diagnostics/diagnostic.js";
import { present } from "../../../base/support/collections.js";
import { VERSION } from "../../../base/version.js";
import { digest } from "../../../language/ir/hash.js";
import { analysisInput, configFor, type Project, type ProjectOptions, projectOf } from "../../../language/project.js";
import type { Dialect } from "../../../sql/dialects.js";
import { Printer } from "../../../sql/printer.js";
import { type Formatter, printUnits } from "../../compile.js";
import { whyUnplanned } from "../../reconcile/reconciliation-plan.js";
import { SavedColumns } from "../../snapshot/saved-columns.js";
import type { Snapshot } from "../../snapshot/snapshot.js";
import { type DescribedJob, type Description, outlineOf, portable, publicConfig } from "./description.js";
import { DESCRIPTION_FILE } from "./names.js";
import { opening } from "./parameters.js";
import { type Known, planJob, tasksOf } from "./plan.js";
import type { Task } from "./task.js";

const MOST_TASKS = 1000;
/** An upload holds 10 MB of base64. That is also below the limit of a statement. */
const MOST_BYTES = 7_500_000;

export type JobOptions = Omit<ProjectOptions, "remote">;

/** A report without errors, and all that it was read from. */
export interface JobSource {
  readonly project: Project;
  readonly origin: Pick<Description, "name" | "file" | "sources" | "config" | "profile" | "data" | "params">;
}

export interface Job extends DescribedJob {
  /** With the statements that each starts with. */
  readonly tasks: readonly Task[];
  /** The tasks' SQL, in their order, and then the description. */
  readonly files: Readonly<Record<string, string>>;
}

export const warningsOf = ({ project, comparisons }: Job): Diagnostic[] => [
  ...project.warnings,
  ...comparisons.flatMap(({ warnings }) => warnings),
];

/** Whatever engine the config names for `mda run`, a job runs on Databricks. */
export const onDatabricks = (settings: Settings): Settings & { engine: { type: "databricks" } } => ({
  ...settings,
  engine: settings.engine.type === "databricks" ? settings.engine : { type: "databricks" },
});

export async function openJob(file: string, options: JobOptions): Promise<JobSource> {
  const input = await analysisInput(file, options);
  const settings = onDatabricks(input.settings);
  const sources = { [portable(input.source.path)]: input.source.text };
  const read = (path: string): string => {
    const text = input.read(path);
    sources[portable(path)] = text;
    return text;
  };
  const project = projectOf({ ...input, settings, read });
  const loaded = await configFor(file, options);
  const { location } = settings.source;
  const params = Object.entries({ ...settings.params, ...input.params });
  const origin = {
    name: settings.name,
    file: portable(input.source.path),
    sources,
    config: loaded ? publicConfig(loaded.config) : null,
    profile: settings.profile,
    data: location.kind === "folder" ? location.path : undefined,
    params: Object.fromEntries(params.filter(([name]) => Object.hasOwn(project.report.params, name))),
  };
  return { project, origin };
}

function savedSides({ report, settings }: Project, dialect: Dialect): Known["sides"] {
  if (report.reconciliations.length === 0) return [];
  const saved = new SavedColumns(settings, dialect);
  const unknown = report.reconciliations.filter((step) => !saved.get(step));
  if (unknown.length > 0) throw new MdaError(unknown.map((step) => whyUnplanned(step, dialect)));
  return report.reconciliations.map((step) => present(saved.get(step)));
}

/** `snapshot` is asked only if the report reads silver. The same input gives the same bytes. */
export async function compileJob(
  { project, origin }: JobSource,
  dialect: Dialect,
  snapshot: () => Promise<Snapshot>,
  formatter?: Formatter,
): Promise<Job> {
  const sides = savedSides(project, dialect);
  const known = { silver: project.report.definitions.length > 0 ? await snapshot() : null, sides };
  const plan = planJob(project, dialect, known);
  const bare = tasksOf(plan);
  if (bare.length > MOST_TASKS)
    tooLarge(`The job would have ${bare.length} tasks, and Databricks takes ${MOST_TASKS}.`);

  const printer = new Printer(dialect);
  const sql = bare.map(({ statements }) => statements.flatMap((each) => printer.statement(each.sql)).join(";"));
  // Users' own `${` is escaped or refused by now.
  if (sql.some((text) => text.includes("${env:"))) {
    const fix = "Write it as ${secret:scope/key}, or use a uc_connection.";
    fail(
      "invalidConnection",
      "A job cannot read a connection's ${env:…}: a warehouse has no such variable.",
      undefined,
      fix,
    );
  }
  const contents = {
    compiler_version: VERSION,
    ...origin,
    known,
    units: plan.signals.map(outlineOf),
    reconciliation_units: plan.reconciling.map(outlineOf),
  };
  const fingerprint = digest(JSON.stringify(contents), sql);
  const description: Description = { schema: "mda.job/1", fingerprint, ...contents };
  const tasks = bare.map((task) => ({
    ...task,
    statements: [...opening(task, fingerprint, task === plan.verdict), ...task.statements],
  }));
  const files = {
    ...printUnits(tasks, dialect, formatter),
    [DESCRIPTION_FILE]: `${JSON.stringify(description, null, 2)}\n`,
  };
  for (const [name, text] of Object.entries(files)) {
    if (Buffer.byteLength(text) > MOST_BYTES)
      tooLarge(`${name} would be larger than Databricks lets a file be uploaded.`);
  }
  return { ...plan, fingerprint, compilerVersion: VERSION, tasks, files };
}

const tooLarge = (message: string): never =>
  fail("jobTooLarge", message, undefined, "Split the report into several files.");
