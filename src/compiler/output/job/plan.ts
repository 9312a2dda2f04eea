import { at } from "../../../base/support/collections.js";
import type { Both } from "../../../language/ir/reconciliation.js";
import type { Project } from "../../../language/project.js";
import type { Reconciled } from "../../../runtime/reconcile/result.js";
import type { Dialect } from "../../../sql/dialects.js";
import { finalisingIds } from "../../plan/plan.js";
import { Comparison } from "../../reconcile/comparison.js";
import { ReconcileTarget } from "../../reconcile/reconcile-target.js";
import type { SideShape } from "../../reconcile/shape.js";
import type { Lowering } from "../../signals/context.js";
import { Schedule } from "../../signals/optimizer/schedule.js";
import { Silver } from "../../signals/silver/tables.js";
import type { Snapshot } from "../../snapshot/snapshot.js";
import { Layout } from "../../storage/layout.js";
import { VERDICT } from "./names.js";
import { askedOf } from "./parameters.js";
import { reconciliationTasks } from "./reconciliation-tasks.js";
import { signalTasks } from "./signal-tasks.js";
import type { Task } from "./task.js";

/** What a plan has to know of the tables. */
export interface Known {
  /** Null if the report only reconciles. */
  readonly silver: Snapshot | null;
  /** For each reconciliation, in order. */
  readonly sides: readonly Both<SideShape>[];
}

export interface JobPlan {
  readonly project: Project;
  readonly lowering: Lowering | undefined;
  readonly place: ReconcileTarget;
  readonly sides: Known["sides"];
  readonly comparisons: readonly Comparison[];
  readonly signals: readonly Task[];
  readonly reconciling: readonly Task[];
  readonly resultTables: Reconciled["tables"];
  readonly verdict: Task;
}

export const tasksOf = ({ signals, reconciling, verdict }: JobPlan): Task[] => [...signals, ...reconciling, verdict];

export function planJob(project: Project, dialect: Dialect, { silver, sides }: Known): JobPlan {
  const { report, settings } = project;
  const lowering: Lowering | undefined = silver
    ? {
        report,
        settings,
        silver: new Silver(silver, settings.source),
        mode: { kind: "incremental", prune: false, forced: [], asked: askedOf(report.definitions) },
        schedule: new Schedule(report),
        layout: new Layout(settings, dialect),
      }
    : undefined;
  const planned = lowering ? signalTasks(lowering) : [];
  const signals = planned.map((task) => ({
    ...task,
    statements: task.statements.filter(({ role }) => role !== "verdict"),
  }));
  const place = new ReconcileTarget(settings, dialect, { isJob: true, secrets: report.secrets });
  const comparisons = report.reconciliations.map((step, index) => new Comparison(step, place, at(sides, index)));
  // A reconciliation may read gold.
  const { tasks, tables, verdict: judging } = reconciliationTasks(comparisons, place, finalisingIds(signals));
  const verdict: Task = {
    id: VERDICT,
    phase: "finalise",
    strategy: "bookkeeping",
    reason: "Databricks judges a run by its last tasks. This one succeeds only if every task and every check has.",
    stepIds: [],
    dependsOn: [...signals, ...tasks].map(({ id }) => id),
    statements: [
      ...planned.flatMap(({ statements }) => statements).filter(({ role }) => role === "verdict"),
      ...judging,
    ],
    repeats: false,
  };
  return { project, lowering, place, sides, comparisons, signals, reconciling: tasks, resultTables: tables, verdict };
}
