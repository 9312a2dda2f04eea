import { type Diagnostic, diagnostic, MdaError } from "../diagnostics/diagnostic.js";
import { type Both, bothSides, type Reconciliation, SIDES } from "../ir/reconciliation.js";
import { finalisingIds, type Unit } from "../lowering/plan.js";
import { Comparison } from "../lowering/reconcile/comparison.js";
import { Place } from "../lowering/reconcile/place.js";
import { describeQuery } from "../lowering/reconcile/queries.js";
import { whyUnconverted } from "../lowering/reconcile/unconverted.js";
import {
  comparisonUnit,
  finaliseUnit,
  guardUnit,
  RECORDED_TOGETHER,
  recordUnit,
  unplannedUnit,
  verdictUnit,
} from "../lowering/reconcile/units.js";
import type { Dialect } from "../sql/dialects.js";
import type { Project } from "./project.js";
import { SavedColumns } from "./saved-columns.js";

export interface ReconciliationPlan {
  readonly units: readonly Unit[];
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
  after: readonly Unit[],
): ReconciliationPlan {
  const steps = report.reconciliations;
  const queries = new Map<string, Both<string>>();
  const errors: Diagnostic[] = [];
  if (steps.length === 0) return { units: [], queries, errors, warnings: [] };
  const place = new Place(settings, dialect, { secrets: report.secrets });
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
  const units: Unit[] = [{ ...guardUnit(place, after.length === 0), dependsOn: finalisingIds(after) }];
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
