import * as S from "../../sql/build.js";
import type { Lowering } from "../signals/context.js";
import { assertLease } from "../storage/lease.js";
import { logRows } from "../storage/run-log.js";
import { checkParameters } from "./job-parameters.js";
import type { PlannedStatement, PlanUnit } from "./plan.js";
import { VERDICT } from "./plan.js";

/**
 * The units of the signals as a job's tasks. Their dependencies make the job commit all or nothing: no table changes
 * unless all were staged, and state is recorded only if all were committed. The `verdict` is left to the last task.
 */
export function asTasks(
  lowering: Lowering,
  units: readonly PlanUnit[],
): { units: PlanUnit[]; verdict: PlannedStatement[] } {
  const { layout, report } = lowering;
  const idsOf = (isWanted: (unit: PlanUnit) => boolean): string[] => units.filter(isWanted).map(({ id }) => id);
  const taskOf = (unit: PlanUnit): PlanUnit => {
    const own = unit.statements.filter(({ sql, role }) => sql.kind !== "declareRunId" && role !== "verdict");
    if (unit.phase === "guard") return { ...unit, statements: [checkParameters(report.definitions), ...own] };
    // A task can be started by itself, and scratch tables belong to whoever holds the lease.
    const statements = [
      ...(own[0]?.role === "lease_check" ? [] : [assertLease(layout)]),
      ...own,
      ...(unit.role === "work_list" ? [noteStored(lowering)] : []),
    ];
    // After a failure, tasks beside the failed one may still be writing.
    if (unit.phase === "finalise")
      return { ...unit, statements, dependsOn: idsOf(({ phase }) => phase !== "finalise"), runsAfterFailure: true };
    const dependsOn = unit.dependsOn.length > 0 ? unit.dependsOn : idsOf(({ phase }) => phase === "guard");
    return { ...unit, statements, dependsOn, trustsUpstream: true };
  };
  const verdict = units.flatMap(({ statements }) => statements).filter(({ role }) => role === "verdict");
  return { units: units.map(taskOf), verdict };
}

export function verdictTask(tasks: readonly PlanUnit[], statements: readonly PlannedStatement[]): PlanUnit {
  return {
    id: VERDICT,
    phase: "finalise",
    strategy: "bookkeeping",
    reason: "Databricks judges a run by its last tasks. This one succeeds only if every task and every check has.",
    stepIds: [],
    dependsOn: tasks.map(({ id }) => id),
    statements,
    repeats: false,
  };
}

function noteStored({ layout }: Lowering): PlannedStatement {
  const stored = S.select(["step_id", "definition_hash"], { from: layout.state, distinct: true });
  const query = logRows("stored", { subject: "step_id", detail: "definition_hash" }, { from: stored });
  return { purpose: "Record which definitions gold held", sql: { kind: "insert", table: layout.log, query } };
}
