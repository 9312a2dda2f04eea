import * as S from "../../sql/build.js";
import type { Query, Table } from "../../sql/tree.js";
import type { PlannedStatement } from "../plan/plan.js";
import type { Comparison } from "./comparison.js";
import { FINDINGS } from "./findings.js";
import type { ReconcileTarget } from "./reconcile-target.js";

const { sample_rows: _, ...FIGURES } = FINDINGS;
const KEPT = { recon_id: "string", step_id: "string", ...FIGURES } as const;

/** Tasks return no rows, so the figures that a run's report needs are kept here. */
const keptFindings = (reconcileTarget: ReconcileTarget): Table => reconcileTarget.results("mda_job_findings");

export const findingsOfRun = (reconcileTarget: ReconcileTarget): Query =>
  S.selectAll(keptFindings(reconcileTarget), S.eq("recon_id", S.RUN_ID));

const creating = (purpose: string, table: Table, schema: S.Schema): PlannedStatement => ({
  purpose,
  sql: { kind: "createTable", table, columns: Object.entries(schema) },
});

/** What a job does before it records a batch of comparisons, any of which may have failed. */
export function keepFindings(comparisons: readonly Comparison[], reconcileTarget: ReconcileTarget): PlannedStatement[] {
  return [
    ...comparisons.map(({ findings }) => creating("A comparison that failed has no findings", findings, FINDINGS)),
    ...keeping(comparisons, reconcileTarget),
  ];
}

function keeping(comparisons: readonly Comparison[], reconcileTarget: ReconcileTarget): PlannedStatement[] {
  const table = keptFindings(reconcileTarget);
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
