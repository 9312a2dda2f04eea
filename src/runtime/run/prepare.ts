import { fail } from "../../base/diagnostics/diagnostic.js";
import { didYouMean } from "../../base/support/text.js";
import { wantsIncremental } from "../../compiler/compile.js";
import type { Mode } from "../../compiler/plan/plan.js";
import type { Lowering } from "../../compiler/signals/context.js";
import { type Optimisations, Schedule } from "../../compiler/signals/optimizer/schedule.js";
import { Silver } from "../../compiler/signals/silver/tables.js";
import { FORMAT_VERSION, type Layout } from "../../compiler/storage/layout.js";
import { columnLayoutOf } from "../../compiler/storage/lease.js";
import { EngineError, type Row } from "../../engines/engine.js";
import type { Session } from "../../engines/session.js";
import type { Report, Step } from "../../language/ir/report.js";
import type { Project } from "../../language/project.js";
import { select, selectAll } from "../../sql/build.js";
import { probeSilver } from "../snapshot/probe-silver.js";

/** What decides how much a run recomputes. */
export interface ModeOptions {
  /** Compute only what changed, unless the config's `incremental.enabled` says otherwise. */
  readonly incremental?: boolean;
  /** Compute everything, whatever else is set. */
  readonly full?: boolean;
  /** Recompute these definitions, by name or step id. */
  readonly refresh?: readonly string[];
  /** Delete the rows of containers that are no longer selected. */
  readonly prune?: boolean;
  /** Commit this many containers at a time. */
  readonly batchSize?: number;
}

export type ModeName = Mode["kind"];

export interface Prepared {
  readonly lowering: Lowering;
  /** A full run in batches is planned as an incremental one, but is still full. */
  readonly effectiveMode: ModeName;
  readonly hasGold: boolean;
  readonly rebuild: boolean;
  /** The definitions that gold holds rows of. */
  readonly stored: readonly Pick<Step, "stepId" | "hash">[];
}

export function requestedMode({ settings }: Project, options: ModeOptions): ModeName {
  if (!options.full && options.refresh?.length) return "refresh";
  return wantsIncremental(settings, options) ? "incremental" : "full";
}

export function checkModeOptions(report: Report, { refresh = [], batchSize }: ModeOptions): string[] {
  if (batchSize !== undefined && !(Number.isInteger(batchSize) && batchSize > 0 && batchSize < 2 ** 31)) {
    fail("usage", "The batch size must be a whole number above 0.");
  }
  return refresh.flatMap((wanted) => {
    const found = report.definitions.filter(({ name, stepId }) => name === wanted || stepId === wanted);
    const hint = didYouMean(
      wanted,
      report.definitions.map(({ name }) => name),
    );
    return found.length > 0
      ? found.map(({ stepId }) => stepId)
      : fail("usage", `There is no definition \`${wanted}\` to refresh.`, undefined, hint);
  });
}

/** The lease row, if the tables exist. */
export async function readLease(session: Session, { lease }: Layout): Promise<Row | undefined> {
  return (await session.describe(lease)) && (await session.rows(selectAll(lease)))[0];
}

/** Undefined if there is no state table. */
async function storedDefinitions(
  session: Session,
  { state }: Layout,
  lease: Row,
): Promise<Prepared["stored"] | undefined> {
  // Another format may have other columns, and is the guard's to refuse.
  if (Number(lease.format_version) !== FORMAT_VERSION) return (await session.describe(state)) && [];
  try {
    const rows = await session.rows(select(["step_id", "definition_hash"], { from: state, distinct: true }));
    return rows.map((row) => ({ stepId: String(row.step_id), hash: BigInt(String(row.definition_hash)) }));
  } catch (error) {
    if (error instanceof EngineError && error.kind === "missing") return undefined;
    throw error;
  }
}

/** Looks at silver and gold, and settles the mode. */
export async function prepare(
  session: Session,
  project: Project,
  layout: Layout,
  lease: Row | undefined,
  options: ModeOptions,
  optimisations?: Optimisations,
): Promise<Prepared> {
  const { settings } = project;
  const silver = new Silver(await probeSilver(session, settings.source), settings.source);
  const stored = lease?.report_name ? await storedDefinitions(session, layout, lease) : undefined;
  const hasGold = stored !== undefined;
  const effectiveMode = hasGold ? requestedMode(project, options) : "full";
  const rebuild =
    effectiveMode === "full" &&
    Boolean(lease?.column_layout) &&
    lease?.column_layout !== columnLayoutOf({ silver, settings });
  const batchSize = rebuild || layout.dryRunId ? undefined : options.batchSize;
  const all = project.report.definitions;
  const forced = effectiveMode === "full" ? all.map(({ stepId }) => stepId) : checkModeOptions(project.report, options);
  const prune = effectiveMode === "full" || (options.prune ?? false);
  const needsMerge =
    effectiveMode === "incremental" || batchSize !== undefined || (effectiveMode === "refresh" && prune);
  const mode: Mode = needsMerge ? { kind: "incremental", prune, forced, batchSize } : { kind: effectiveMode };
  const report =
    mode.kind === "refresh"
      ? { ...project.report, definitions: all.filter(({ stepId }) => forced.includes(stepId)) }
      : project.report;
  return {
    lowering: { report, settings, silver, layout, mode, schedule: new Schedule(report, optimisations) },
    effectiveMode,
    hasGold,
    rebuild,
    stored: stored ?? [],
  };
}
