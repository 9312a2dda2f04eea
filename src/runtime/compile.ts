import type { Diagnostic } from "../base/diagnostics/diagnostic.js";
import { type Manifest, manifestOf } from "../compiler/output/manifest.js";
import { type Compiled, scriptOf } from "../compiler/output/script.js";
import { type Plan, planReport } from "../compiler/plan/plan-report.js";
import { openProject, type ProjectOptions } from "../language/project.js";
import { DIALECTS, type Target } from "../sql/dialects.js";
import { wantsIncremental } from "./run/mode.js";
import { silverKnownOffline, tablesKnownOffline } from "./snapshot/offline.js";

export interface CompileOptions extends ProjectOptions {
  /** Default: `spark`. */
  readonly target?: Target;
  readonly incremental?: boolean;
  readonly full?: boolean;
}

/** The steps of a report and what they were fused into. It needs no server, and changes no data. */
export async function explain(file: string, options: CompileOptions = {}): Promise<Manifest> {
  return manifestOf(await planScript(file, options));
}

/** A report as SQL. It needs no server and changes no data, and the same input gives the same bytes. */
export async function compile(file: string, options: CompileOptions = {}): Promise<Compiled> {
  const plan = await planScript(file, options);
  const { formatSql } = await import("../sql/format.js");
  return scriptOf(plan, formatSql);
}

/** A report as a TypeScript module, to be saved in `folder`. */
export async function typesOf(
  file: string,
  folder: string,
  options: ProjectOptions,
): Promise<{ text: string; warnings: readonly Diagnostic[] }> {
  const project = await openProject(file, options);
  const { report, settings, warnings } = project;
  const silver =
    report.definitions.length > 0 ? await silverKnownOffline(project, DIALECTS[settings.engine.type]) : null;
  const { typedModule } = await import("../compiler/output/typescript/module.js");
  return { text: typedModule(project, silver, file, folder), warnings };
}

async function planScript(file: string, options: CompileOptions): Promise<Plan> {
  const project = await openProject(file, options);
  const dialect = DIALECTS[options.target ?? "spark"];
  const isIncremental = wantsIncremental(project.settings, options);
  return planReport(project, await tablesKnownOffline(project, dialect), { kind: "script", dialect, isIncremental });
}
