import type { Reconciled } from "../../../runtime/reconcile/result.js";
import * as S from "../../../sql/build.js";
import type { Query, Table } from "../../../sql/tree.js";
import type { PlannedStatement } from "../../plan/plan.js";
import type { Comparison } from "../../reconcile/comparison.js";
import { FINDINGS } from "../../reconcile/findings.js";
import type { ReconcileTarget } from "../../reconcile/reconcile-target.js";
import {
  comparisonUnit,
  finaliseUnit,
  guardUnit,
  RECORDED_TOGETHER,
  recordUnit,
  verdictUnit,
} from "../../reconcile/units.js";
import type { Task } from "./task.js";

const { sample_rows: _, ...FIGURES } = FINDINGS;
const KEPT = { recon_id: "string", step_id: "string", ...FIGURES } as const;

/** Tasks return no rows, so the figures that a run's report needs are kept here. */
const keptFindings = (place: ReconcileTarget): Table => place.results("mda_job_findings");

export const findingsOfRun = (place: ReconcileTarget): Query =>
  S.selectAll(keptFindings(place), S.eq("recon_id", S.RUN_ID));

const creating = (purpose: string, table: Table, schema: S.Schema): PlannedStatement => ({
  purpose,
  sql: { kind: "createTable", table, columns: Object.entries(schema) },
});

/** Comparisons run side by side, once the tasks `after` have ended. An error in one stops no other. */
export function reconciliationTasks(
  comparisons: readonly Comparison[],
  place: ReconcileTarget,
  after: readonly string[],
): { tasks: Task[]; tables: Reconciled["tables"]; verdict: readonly PlannedStatement[] } {
  const tables: Reconciled["tables"] = [];
  if (comparisons.length === 0) return { tasks: [], tables, verdict: [] };
  const tasks: Task[] = [{ ...guardUnit(place, false), dependsOn: after, runsAfterFailure: after.length > 0 }];
  // Appends that read their own table conflict, so each batch waits for the one before.
  let earlier: string[] = [];
  for (let first = 0; first < comparisons.length; first += RECORDED_TOGETHER) {
    const batch = comparisons.slice(first, first + RECORDED_TOGETHER);
    const compared = batch.map((comparison, offset) => comparisonUnit(comparison, first + offset));
    const outcomes = batch.flatMap((comparison) => [
      { step: comparison.step, comparison },
      { step: comparison.step, error: "Its task failed. See the job's run.", unlessFound: comparison.findings },
    ]);
    const waitsFor = [...earlier, ...compared.map(({ id }) => id)];
    const { unit, tables: names } = recordUnit(outcomes, place, first / RECORDED_TOGETHER + 1, waitsFor);
    const statements = [
      ...batch.map(({ findings }) => creating("A comparison that failed has no findings", findings, FINDINGS)),
      ...keeping(batch, place),
      ...unit.statements,
    ];
    tasks.push(...compared, { ...unit, statements, runsAfterFailure: true });
    tables.push(...names.map((name) => ({ unitId: unit.id, name: place.results(name).name.join(".") })));
    earlier = [unit.id];
  }
  tasks.push({ ...finaliseUnit(comparisons, comparisons, earlier), runsAfterFailure: true });
  const steps = comparisons.map(({ step }) => step);
  return { tasks, tables, verdict: verdictUnit(steps, place, []).statements };
}

function keeping(comparisons: readonly Comparison[], place: ReconcileTarget): PlannedStatement[] {
  const table = keptFindings(place);
  const figures = comparisons.map(({ step, findings }) =>
    S.select([{ recon_id: S.RUN_ID, step_id: S.text(step.stepId) }, ...Object.keys(FIGURES)], {
      from: findings,
      where: S.isNull("sample_rows"),
    }),
  );
  const query = S.select(["n.*"], {
    from: [S.unionAll(figures), "n"],
    joins: [S.antiJoin(table, "o", S.matching("n", "o", "recon_id", "step_id"))],
  });
  return [
    creating("Create the table of the jobs' findings", table, KEPT),
    { purpose: "Keep the figures for the run's report", sql: { kind: "insert", table, query } },
  ];
}
