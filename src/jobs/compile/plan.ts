import type { Project } from "../../compiler/project.js";
import type { Both } from "../../ir/reconciliation.js";
import type { Lowering } from "../../lowering/context.js";
import { Layout } from "../../lowering/gold/layout.js";
import { finalisingIds } from "../../lowering/plan.js";
import { Comparison } from "../../lowering/reconcile/comparison.js";
import { Place } from "../../lowering/reconcile/place.js";
import type { SideShape } from "../../lowering/reconcile/shape.js";
import type { Snapshot } from "../../lowering/silver/snapshot.js";
import { Silver } from "../../lowering/silver/tables.js";
import { Schedule } from "../../optimizer/schedule.js";
import type { Reconciled } from "../../runner/reconcile/result.js";
import type { Dialect } from "../../sql/dialects.js";
import { at } from "../../support/collections.js";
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
  readonly place: Place;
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
  const place = new Place(settings, dialect, { isJob: true, secrets: report.secrets });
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
