import { type Diagnostic, diagnostic, MdaError } from "../../base/diagnostics/diagnostic.js";
import { type Both, bothSides, type Reconciliation, SIDES } from "../../language/ir/reconciliation.js";
import type { Project } from "../../language/project.js";
import type { Dialect } from "../../sql/dialects.js";
import { finalisingIds, type PlanUnit } from "../plan/plan.js";
import { SavedColumns } from "../snapshot/saved-columns.js";
import { Comparison } from "./comparison.js";
import { describeQuery } from "./queries.js";
import { ReconcileTarget } from "./reconcile-target.js";
import { whyUnconverted } from "./unconverted.js";
import {
  comparisonUnit,
  finaliseUnit,
  guardUnit,
  RECORDED_TOGETHER,
  recordUnit,
  unplannedUnit,
  verdictUnit,
} from "./units.js";

export interface ReconciliationPlan {
  readonly units: readonly PlanUnit[];
  /** Each side's query, by step id. */
  readonly queries: ReadonlyMap<string, Both<string>>;
  /** Why some have no statements. The plan can then be explained, but not run. */
  readonly errors: readonly Diagnostic[];
  readonly warnings: readonly Diagnostic[];
}

/** Units from the columns that `mda catalog` has saved. A side may be gold, so they come `after` those that make it. */
export function planReconciliations(
  { report, settings }: Project,
  dialect: Dialect,
  after: readonly PlanUnit[],
): ReconciliationPlan {
  const steps = report.reconciliations;
  const queries = new Map<string, Both<string>>();
  const errors: Diagnostic[] = [];
  if (steps.length === 0) return { units: [], queries, errors, warnings: [] };
  const place = new ReconcileTarget(settings, dialect, { secrets: report.secrets });
  const saved = new SavedColumns(settings, dialect);

  const plan = (step: Reconciliation): Comparison | undefined => {
    const shapes = saved.get(step);
    try {
      if (shapes) return new Comparison(step, place, shapes);
      errors.push(whyUnplanned(step, dialect));
    } catch (error) {
      if (!(error instanceof MdaError)) throw error;
      errors.push(...error.diagnostics);
    }
    return undefined;
  };
  const comparisons = steps.map(plan);
  const units: PlanUnit[] = [{ ...guardUnit(place, after.length === 0), dependsOn: finalisingIds(after) }];
  for (let first = 0; first < steps.length; first += RECORDED_TOGETHER) {
    const batch = steps.slice(first, first + RECORDED_TOGETHER).map((step, offset) => {
      const comparison = comparisons[first + offset];
      queries.set(
        step.stepId,
        bothSides((side) => comparison?.queryOf(side) ?? describeQuery(step, side, place)),
      );
      return {
        step,
        comparison,
        unit: comparison ? comparisonUnit(comparison, first + offset) : unplannedUnit(step, first + offset),
      };
    });
    const compared = batch.map(({ unit }) => unit);
    units.push(
      ...compared,
      recordUnit(
        batch,
        place,
        first / RECORDED_TOGETHER + 1,
        compared.map(({ id }) => id),
      ).unit,
    );
  }
  const planned = comparisons.filter((each) => each !== undefined);
  const finalise = finaliseUnit(
    planned,
    [],
    units.filter(({ phase }) => phase === "commit").map(({ id }) => id),
  );
  units.push(finalise, verdictUnit(steps, place, [finalise.id]));
  return { units, queries, errors, warnings: planned.flatMap(({ warnings }) => warnings) };
}

export const readsCsv = ({ sides }: Reconciliation): boolean =>
  SIDES.some((side) => sides[side].origin.kind === "file" && sides[side].origin.format === "csv");

export function whyUnplanned(step: Reconciliation, { title }: Dialect): Diagnostic {
  const unconverted = whyUnconverted(step);
  if (unconverted) return unconverted;
  if (readsCsv(step)) {
    const message = `\`${step.name}\` reads a CSV file, which only \`mda run\` can do.`;
    return diagnostic("columnsUnknown", message, step.span, "For a script, store the file as Parquet or as a table.");
  }
  const fix = `Run \`mda catalog\` on this file once, against ${title}. It saves them for compiling.`;
  return diagnostic("columnsUnknown", `\`${step.name}\` needs the columns and types of its sides.`, step.span, fix);
}
