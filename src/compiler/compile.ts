import { existsSync } from "node:fs";
import type { Settings } from "../base/config/settings.js";
import { type Diagnostic, MdaError } from "../base/diagnostics/diagnostic.js";
import { type Position, positionOf } from "../base/diagnostics/source.js";
import { VERSION } from "../base/version.js";
import { Session } from "../engines/session.js";
import { stepsOf } from "../language/ir/report.js";
import { openProject, type Project, type ProjectOptions } from "../language/project.js";
import { probeSilver } from "../runtime/snapshot/probe-silver.js";
import { DIALECTS, type Dialect, type Target } from "../sql/dialects.js";
import { comment, Printer } from "../sql/printer.js";
import { lower } from "./plan/lower.js";
import type { Mode, Plan, PlanUnit } from "./plan/plan.js";
import { planReconciliations, type ReconciliationPlan } from "./reconcile/reconciliation-plan.js";
import { choicesFor } from "./signals/optimizer/explanation.js";
import { Schedule } from "./signals/optimizer/schedule.js";
import { Silver } from "./signals/silver/tables.js";
import { savedSnapshot } from "./snapshot/saved-snapshot.js";
import { assumedSnapshot, type Snapshot } from "./snapshot/snapshot.js";
import { FORMAT_VERSION, Layout } from "./storage/layout.js";

export interface CompileOptions extends ProjectOptions {
  /** Default: `spark`. */
  readonly target?: Target;
  readonly incremental?: boolean;
  readonly full?: boolean;
}

/** A plan as data: the steps, and the units that they were fused into, in an order in which they can run. */
export interface Manifest {
  readonly schema: "mda.manifest/1";
  readonly report: string;
  readonly target: Target;
  readonly mode: "full" | "incremental";
  readonly compiler_version: string;
  readonly format_version: number;
  readonly order: readonly string[];
  readonly units: readonly {
    readonly unit_id: string;
    readonly file: string;
    readonly phase: string;
    readonly strategy: string;
    readonly reason: string;
    readonly depends_on: readonly string[];
    readonly step_ids: readonly string[];
    readonly statements: number;
  }[];
  readonly steps: readonly {
    readonly step_id: string;
    readonly step_name: string;
    /** A signed 64-bit integer, as text. */
    readonly definition_hash: string;
    readonly position: Position;
    readonly uses: readonly string[];
    readonly unit_ids: readonly string[];
    /** How an event, aggregation, check or calculated channel is computed, and why so. */
    readonly strategies?: readonly { readonly strategy: string; readonly reason: string }[];
    /** What a reconciliation reads of each side, in that side's dialect. */
    readonly queries?: { readonly source: string; readonly target: string };
  }[];
}

export interface Compiled {
  /** All units, to be run statement by statement in one session. */
  readonly script: string;
  /** The same, a file per unit, by the names in the manifest. */
  readonly files: Readonly<Record<string, string>>;
  readonly manifest: Manifest;
  readonly warnings: readonly Diagnostic[];
}

/** The steps of a report and what they were fused into. It needs no engine. */
export async function explain(file: string, options: CompileOptions = {}): Promise<Manifest> {
  return (await planOffline(file, options)).manifest;
}

/** A report as SQL. It needs no engine, and the same input gives the same bytes. */
export async function compile(file: string, options: CompileOptions = {}): Promise<Compiled> {
  const { units, manifest, dialect, errors, warnings } = await planOffline(file, options);
  if (errors.length > 0) throw new MdaError(errors);
  const { formatSql } = await import("../sql/format.js");
  const files = printUnits(units, dialect, formatSql);
  const preamble = [
    `The report ${manifest.report}, compiled by mda ${VERSION} for ${dialect.target} as a${manifest.mode === "full" ? " full" : "n incremental"} run.`,
    "Run the statements in order, in one session, and stop at the first error.",
    ...(units.some(({ id }) => id === "finalise")
      ? ["After an error past the guard, run the unit finalise in the same session, or else mda unlock."]
      : []),
  ];
  return {
    script: [`${preamble.map(comment).join("\n")}\n`, ...Object.values(files)].join("\n"),
    files,
    manifest,
    warnings,
  };
}

export type Formatter = (sql: string, dialect: Dialect) => string;

/** A file for each unit. */
export function printUnits(
  units: readonly PlanUnit[],
  dialect: Dialect,
  formatSql: Formatter = (sql) => sql,
): Record<string, string> {
  const printer = new Printer(dialect);
  const print = (unit: PlanUnit): string => {
    const heading = [
      `Unit ${unit.id} (${unit.phase})`,
      unit.reason,
      ...(unit.stepIds.length > 0 ? ["Steps:", ...unit.stepIds.map((id) => `  ${id}`)] : []),
    ];
    const statements = unit.statements.map(({ purpose, sql }) =>
      [comment(purpose), ...printer.statement(sql).map((text) => `${formatSql(text, dialect)};`)].join("\n"),
    );
    return `${[["=".repeat(77), ...heading].map(comment).join("\n"), ...statements].join("\n\n")}\n`;
  };
  return Object.fromEntries(units.map((unit, index) => [fileName(unit, index), print(unit)]));
}

export const fileName = ({ id }: PlanUnit, index: number): string => `${String(index + 1).padStart(2, "0")}_${id}.sql`;

/** The mode that was asked for. A run is full all the same while there is no gold. */
export function wantsIncremental(
  { incremental }: Settings,
  options: { incremental?: boolean; full?: boolean },
): boolean {
  return !options.full && (incremental ?? options.incremental ?? false);
}

export const unitsOfStep = ({ units }: Pick<Plan, "units">, stepId: string): PlanUnit[] =>
  units.filter(({ stepIds }) => stepIds.includes(stepId));

interface Offline {
  readonly units: readonly PlanUnit[];
  readonly manifest: Manifest;
  readonly dialect: Dialect;
  /** What keeps the plan from being run, though it can be explained. */
  readonly errors: readonly Diagnostic[];
  readonly warnings: readonly Diagnostic[];
}

async function planSignals(
  { report, settings }: Project,
  schedule: Schedule,
  dialect: Dialect,
  mode: Mode,
): Promise<readonly PlanUnit[]> {
  if (report.definitions.length === 0) return [];
  const snapshot = (await knownSnapshot(settings, dialect)) ?? assumedSnapshot(settings.source.location, dialect);
  const silver = new Silver(snapshot, settings.source);
  return lower({ report, settings, silver, mode, schedule, layout: new Layout(settings, dialect) }).units;
}

async function planOffline(file: string, options: CompileOptions): Promise<Offline> {
  const project = await openProject(file, options);
  const { report, settings } = project;
  const dialect = DIALECTS[options.target ?? "spark"];
  const mode: Mode = wantsIncremental(settings, options)
    ? { kind: "incremental", prune: false, forced: [] }
    : { kind: "full" };
  const schedule = new Schedule(report);
  const ofSignals = await planSignals(project, schedule, dialect, mode);
  const reconciling = planReconciliations(project, dialect, ofSignals);
  const units = [...ofSignals, ...reconciling.units];
  const manifest = manifestOf(schedule, { units, dialect, mode: mode.kind, queries: reconciling.queries });
  const warnings = [...project.warnings, ...reconciling.warnings];
  return { units, manifest, dialect, errors: reconciling.errors, warnings };
}

export function manifestOf(
  schedule: Schedule,
  plan: Pick<Offline, "units" | "dialect"> & Pick<Manifest, "mode"> & Pick<ReconciliationPlan, "queries">,
): Manifest {
  const { dialect, mode, queries } = plan;
  const { report } = schedule;
  const choices = new Map(report.definitions.map((each) => [each.stepId, choicesFor(schedule, each)]));
  const printer = new Printer(dialect);
  return {
    schema: "mda.manifest/1",
    report: report.name,
    target: dialect.target,
    mode,
    compiler_version: VERSION,
    format_version: FORMAT_VERSION,
    order: plan.units.map(({ id }) => id),
    units: plan.units.map((unit, index) => ({
      unit_id: unit.id,
      file: fileName(unit, index),
      phase: unit.phase,
      strategy: unit.strategy,
      reason: unit.reason,
      depends_on: unit.dependsOn,
      step_ids: unit.stepIds,
      statements: unit.statements.flatMap(({ sql }) => printer.statement(sql)).length,
    })),
    steps: [...stepsOf(report), ...report.reconciliations].map(({ stepId, name, hash, span, uses }) => ({
      step_id: stepId,
      step_name: name,
      definition_hash: String(hash),
      position: positionOf(span),
      uses,
      unit_ids: unitsOfStep(plan, stepId).map(({ id }) => id),
      ...(choices.has(stepId) && { strategies: choices.get(stepId) }),
      ...(queries.has(stepId) && { queries: queries.get(stepId) }),
    })),
  };
}

/** The headers of local files if `--data` names some, else the saved snapshot, if there is one. */
export async function knownSnapshot(settings: Settings, dialect: Dialect): Promise<Snapshot | undefined> {
  const { location } = settings.source;
  if (location.kind !== "folder" || !existsSync(location.path)) return savedSnapshot(settings, dialect);
  const engine = await (await import("../engines/duckdb.js")).DuckDbEngine.open(undefined);
  try {
    return { ...(await probeSilver(new Session(engine), settings.source)), origin: "saved" };
  } finally {
    await engine.close();
  }
}
