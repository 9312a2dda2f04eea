import { type Diagnostic, hasErrors, MdaError } from "../../base/diagnostics/diagnostic.js";
import { unique } from "../../base/support/collections.js";
import { Relations } from "../../compiler/signals/rows/relations.js";
import { resolvedChannels } from "../../compiler/signals/silver/channels.js";
import { selectedContainers } from "../../compiler/signals/silver/containers.js";
import { typesOf } from "../../compiler/storage/columns.js";
import { STATE } from "../../compiler/storage/entities.js";
import { sourceFindings } from "../../compiler/storage/findings.js";
import { Layout } from "../../compiler/storage/layout.js";
import { checkLease } from "../../compiler/storage/lease.js";
import { REASONS, workList } from "../../compiler/storage/work-list.js";
import type { Row } from "../../engines/engine.js";
import { definitionKey } from "../../language/definitions/kinds.js";
import type { Definition } from "../../language/ir/report.js";
import { openProject, type ProjectOptions } from "../../language/project.js";
import * as S from "../../sql/build.js";
import { RunLog } from "../reporting/run-log.js";
import { probeSilver } from "../snapshot/probe-silver.js";
import { withStoredUnits } from "../snapshot/stored-units.js";
import { withSession } from "../with-session.js";
import { loggedFindings } from "./failures.js";
import { checkModeOptions, type ModeOptions } from "./mode.js";
import { prepare } from "./prepare.js";
import { DEFAULT_OUT } from "./run.js";
import { readStoredGold } from "./stored-gold.js";

/** What a run would do. */
export interface RunPreview {
  readonly report: string;
  readonly mode: "full" | "incremental" | "refresh";
  readonly containers: number;
  readonly steps: readonly {
    readonly step_id: string;
    /** Empty if the step is up to date. Work with the reason `renamed` copies rows, and reads no samples. */
    readonly work: readonly { readonly reason: string; readonly containers: number }[];
    /** The parts of its definition that differ from what gold was computed with. */
    readonly changed_parts: readonly string[];
  }[];
  /** Steps that gold holds and the report no longer has. */
  readonly removed: readonly string[];
  /** Containers that gold holds and that are no longer selected, and whether the run would delete their rows. */
  readonly unselected: { readonly containers: number; readonly deleted: boolean };
  /** The step ids of the reconciliations, all of which every run compares. */
  readonly reconciliations: readonly string[];
  readonly warnings: readonly Diagnostic[];
}

/** What a run with these options would recompute, and why. It changes no gold, and reads no samples. */
export async function plan(
  file: string,
  options: ProjectOptions & ModeOptions & { readonly out?: string } = {},
): Promise<RunPreview> {
  const project = await openProject(file, options);
  const { settings } = project;
  checkModeOptions(project.report, options);
  const common = {
    report: project.report.name,
    reconciliations: project.report.reconciliations.map(({ stepId }) => stepId),
  };
  if (project.report.definitions.length === 0) {
    const unselected = { containers: 0, deleted: false };
    return { ...common, mode: "full", containers: 0, steps: [], removed: [], unselected, warnings: project.warnings };
  }
  return withSession(settings, { out: options.out ?? DEFAULT_OUT, readOnly: true }, async (session) => {
    const layout = new Layout(settings, session.engine.dialect, "plan");
    const gold = await readStoredGold(session, layout);
    const snapshot = await withStoredUnits(session, await probeSilver(session, settings.source), project);
    const { lowering, effectiveMode, hasGold, rebuild } = prepare(
      session.runId,
      project,
      layout,
      snapshot,
      gold,
      options,
    );
    if (gold.lease) await session.run(checkLease(lowering, rebuild).sql);
    const log = await session.rows(sourceFindings(lowering));
    const findings = await loggedFindings(session, lowering, log);
    if (hasErrors(findings)) throw new MdaError(findings);

    const state = hasGold && !rebuild ? layout.state : S.noRows(typesOf(lowering, STATE));
    const relations = new Relations();
    const containers = relations.add("selected_containers", selectedContainers(lowering));
    const channels = relations.add("resolved_channels", resolvedChannels(lowering, containers));
    const counted = S.select(["definition_key", "reason", { containers: S.call("count", "*") }], {
      from: workList(lowering, { containers, channels, state }),
      groupBy: ["definition_key", "reason"],
      orderBy: ["reason"],
    });
    const work = await session.rows(relations.finish(counted));
    const stored = await session.rows(
      S.select(["definition_key", "step_id", "definition_hash", "definition_parts"], { from: state, distinct: true }),
    );
    const [unselected] = await session.rows(
      S.select([{ containers: S.call("count_distinct", "s.container_id") }], {
        from: [state, "s"],
        joins: [S.antiJoin(selectedContainers(lowering), "c", S.matching("c", "s", "container_id"))],
      }),
    );

    const { definitions } = lowering.report;
    const isOf =
      (definition: Definition) =>
      (row: Row): boolean =>
        String(row.definition_key) === String(definitionKey(definition));
    const steps = definitions.map((definition) => {
      const own = work
        .filter(isOf(definition))
        .map((row) => ({ reason: String(row.reason), containers: Number(row.containers) }));
      const isCopied = own.every(({ reason }) => reason === REASONS.renamed);
      return {
        step_id: definition.stepId,
        work: own,
        changed_parts: isCopied ? [] : changedParts(definition, stored.filter(isOf(definition))),
      };
    });
    const gone =
      lowering.mode.kind === "refresh"
        ? []
        : stored.filter((row) => !definitions.some((definition) => isOf(definition)(row)));
    return {
      ...common,
      mode: effectiveMode,
      containers: new RunLog(log).containers ?? 0,
      steps,
      removed: unique(gone.map(({ step_id }) => String(step_id))).sort(),
      unselected: {
        containers: Number(unselected?.containers),
        deleted: effectiveMode === "full" || (options.prune ?? false),
      },
      warnings: [...project.warnings, ...findings],
    };
  });
}

function changedParts({ hash, parts }: Definition, stored: readonly Row[]): string[] {
  const earlier = stored
    .filter(({ definition_hash }) => definition_hash !== hash)
    .map(({ definition_parts }) => String(definition_parts).split(","));
  const differing = Object.entries(parts).filter((part) => earlier.some((known) => !known.includes(part.join("="))));
  return differing.length > 0 || earlier.length === 0 ? differing.map(([name]) => name) : ["kind"];
}
