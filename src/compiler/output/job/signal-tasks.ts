import * as S from "../../../sql/build.js";
import { lower } from "../../plan/lower.js";
import type { PlannedStatement, PlanUnit } from "../../plan/plan.js";
import type { Lowering } from "../../signals/context.js";
import { assertLease } from "../../storage/lease.js";
import { logRows } from "../../storage/run-log.js";
import { checkParameters } from "./parameters.js";
import type { Task } from "./task.js";

/**
 * The plan's own dependencies make a job commit all or nothing: no table changes unless all were staged, and state is
 * recorded only if all were committed.
 */
export function signalTasks(lowering: Lowering): Task[] {
  const { layout, report } = lowering;
  const { units } = lower(lowering, { holder: "a Databricks job" });
  const idsOf = (isWanted: (unit: PlanUnit) => boolean): string[] => units.filter(isWanted).map(({ id }) => id);
  const holding = assertLease(layout);
  return units.map((unit): Task => {
    const own = unit.statements.filter(({ sql }) => sql.kind !== "declareRunId");
    if (unit.phase === "guard") return { ...unit, statements: [checkParameters(report.definitions), ...own] };
    // A task can be started by itself, and scratch tables belong to whoever holds the lease.
    const statements = [
      ...(own[0]?.purpose === holding.purpose ? [] : [holding]),
      ...own,
      ...(unit.role === "work_list" ? [noteStored(lowering)] : []),
    ];
    // After a failure, tasks beside the failed one may still be writing.
    if (unit.phase === "finalise")
      return { ...unit, statements, dependsOn: idsOf(({ phase }) => phase !== "finalise"), runsAfterFailure: true };
    const dependsOn = unit.dependsOn.length > 0 ? unit.dependsOn : idsOf(({ phase }) => phase === "guard");
    return { ...unit, statements, dependsOn, trustsUpstream: true };
  });
}

function noteStored({ layout }: Lowering): PlannedStatement {
  const stored = S.select(["step_id", "definition_hash"], { from: layout.state, distinct: true });
  const query = logRows("stored", { subject: "step_id", detail: "definition_hash" }, { from: stored });
  return { purpose: "Record which definitions gold held", sql: { kind: "insert", table: layout.log, query } };
}
