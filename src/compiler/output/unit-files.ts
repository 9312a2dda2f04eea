import type { Dialect } from "../../sql/dialects.js";
import { comment, Printer } from "../../sql/printer.js";
import type { PlanUnit } from "../plan/plan.js";

export type Formatter = (sql: string, dialect: Dialect) => string;

/** The SQL of each unit, by the name of its file. */
export function printUnits(
  units: readonly PlanUnit[],
  dialect: Dialect,
  formatSql: Formatter = (sql) => sql,
): Record<string, string> {
  const printer = new Printer(dialect);
  const print = (unit: PlanUnit): string => {
    const heading = [
      `Unit ${unit.id} (${unit.phase})`,
      unit.reason,
      ...(unit.stepIds.length > 0 ? ["Steps:", ...unit.stepIds.map((id) => `  ${id}`)] : []),
    ];
    const statements = unit.statements.map(({ purpose, sql }) =>
      [comment(purpose), ...printer.statement(sql).map((text) => `${formatSql(text, dialect)};`)].join("\n"),
    );
    return `${[["=".repeat(77), ...heading].map(comment).join("\n"), ...statements].join("\n\n")}\n`;
  };
  return Object.fromEntries(units.map((unit, index) => [fileName(unit, index), print(unit)]));
}

export const fileName = ({ id }: PlanUnit, index: number): string => `${String(index + 1).padStart(2, "0")}_${id}.sql`;
