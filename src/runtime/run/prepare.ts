import type { Mode } from "../../compiler/plan/plan.js";
import { loweringFor } from "../../compiler/plan/signal-plan.js";
import type { RunTarget } from "../../compiler/plan/target.js";
import type { Lowering } from "../../compiler/signals/context.js";
import type { Optimisations } from "../../compiler/signals/optimizer/schedule.js";
import { Silver } from "../../compiler/signals/silver/tables.js";
import { FORMAT_VERSION, type Layout } from "../../compiler/storage/layout.js";
import { columnLayoutOf } from "../../compiler/storage/lease.js";
import { EngineError, type Row } from "../../engines/engine.js";
import type { Session } from "../../engines/session.js";
import type { Step } from "../../language/ir/report.js";
import type { Project } from "../../language/project.js";
import { select, selectAll } from "../../sql/build.js";
import { probeSilver } from "../snapshot/probe-silver.js";
import { checkModeOptions, type ModeName, type ModeOptions, requestedMode } from "./mode.js";

export interface Prepared {
  readonly lowering: Lowering;
  /** A full run in batches is planned as an incremental one, but is still full. */
  readonly effectiveMode: ModeName;
  readonly hasGold: boolean;
  readonly rebuild: boolean;
  /** The definitions that gold holds rows of. */
  readonly stored: readonly Pick<Step, "stepId" | "hash">[];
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
  // Another format may have other columns, so do not read them. The guard will refuse these tables.
  if (Number(lease.format_version) !== FORMAT_VERSION) return (await session.describe(state)) && [];
  try {
    const rows = await session.rows(select(["step_id", "definition_hash"], { from: state, distinct: true }));
    return rows.map((row) => ({ stepId: String(row.step_id), hash: BigInt(String(row.definition_hash)) }));
  } catch (error) {
    if (error instanceof EngineError && error.kind === "missing") return undefined;
    throw error;
  }
}

/** Looks at silver and gold, and settles the mode. In a refresh, the report holds only the definitions to recompute. */
export async function prepare(
  session: Session,
  project: Project,
  layout: Layout,
  lease: Row | undefined,
  options: ModeOptions,
  optimisations?: Optimisations,
): Promise<Prepared & { readonly target: RunTarget }> {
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
  const { dialect, dryRunId } = layout;
  const target = { kind: "run", dialect, runId: session.runId, mode, dryRunId, optimisations, rebuild } as const;
  return {
    target,
    lowering: loweringFor({ ...project, report }, silver.snapshot, target),
    effectiveMode,
    hasGold,
    rebuild,
    stored: stored ?? [],
  };
}
