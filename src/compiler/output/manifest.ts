import { type Position, positionOf } from "../../base/diagnostics/source.js";
import { VERSION } from "../../base/version.js";
import { type Both, bothSides, type Reconciliation } from "../../language/ir/reconciliation.js";
import { stepsOf } from "../../language/ir/report.js";
import type { Target } from "../../sql/dialects.js";
import { Printer } from "../../sql/printer.js";
import type { Plan } from "../plan/plan-report.js";
import { describeQuery } from "../reconcile/queries.js";
import { choicesFor } from "../signals/optimizer/explanation.js";
import { FORMAT_VERSION } from "../storage/layout.js";
import { fileName } from "./unit-files.js";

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

export function manifestOf({ project, target, signals, reconciliations, units }: Plan): Manifest {
  const { report } = project;
  const { dialect } = target;
  const choices = new Map(
    signals && report.definitions.map((each) => [each.stepId, choicesFor(signals.lowering.schedule, each)]),
  );
  const comparisons = new Map(reconciliations.comparisons.map((each) => [each.step, each]));
  const queriesOf = (step: Reconciliation): Both<string> =>
    bothSides(
      (side) => comparisons.get(step)?.queryOf(side) ?? describeQuery(step, side, reconciliations.reconcileTarget),
    );
  const queries = new Map(report.reconciliations.map((step) => [step.stepId, queriesOf(step)]));
  const printer = new Printer(dialect);
  return {
    schema: "mda.manifest/1",
    report: report.name,
    target: dialect.target,
    mode: target.kind === "script" && !target.isIncremental ? "full" : "incremental",
    compiler_version: VERSION,
    format_version: FORMAT_VERSION,
    order: units.map(({ id }) => id),
    units: units.map((unit, index) => ({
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
      unit_ids: units.filter(({ stepIds }) => stepIds.includes(stepId)).map(({ id }) => id),
      ...(choices.has(stepId) && { strategies: choices.get(stepId) }),
      ...(queries.has(stepId) && { queries: queries.get(stepId) }),
    })),
  };
}
