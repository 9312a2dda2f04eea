import type { PlannedStatement, PlanUnit } from "./plan.js";

/**
 * The units as `mda run` carries them out. It asks for the rows of the run log where a script inserts them, judges them
 * itself, and appends them all at once. That saves commits, and reading the log back.
 */
export function asRunUnits(units: readonly PlanUnit[]): PlanUnit[] {
  const adapt = (statement: PlannedStatement): PlannedStatement[] => {
    const { sql, role } = statement;
    if (role === "stop" || role === "verdict") return [];
    const isLogging = sql.kind === "insert" && (role === "findings" || role === "counts");
    return [isLogging ? { ...statement, sql: { kind: "query", query: sql.query } } : statement];
  };
  return units.map((unit) => ({ ...unit, statements: unit.statements.flatMap(adapt) }));
}
