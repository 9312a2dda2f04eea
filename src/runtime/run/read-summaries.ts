import { placementOf } from "../../compiler/storage/kinds/aggregation.js";
import { finiteOrNull } from "../../compiler/storage/kinds/total.js";
import type { Layout } from "../../compiler/storage/layout.js";
import { orderForReading, stagedSummary } from "../../compiler/storage/summaries/table.js";
import type { Cell, Row } from "../../engines/engine.js";
import type { Session } from "../../engines/session.js";
import type { Summary } from "../../language/ir/report.js";
import { type SummaryKey, upperEdgeColumn } from "../../language/ir/summary.js";
import type { SummaryCell, SummaryResult } from "../../run-report/results.js";
import * as S from "../../sql/build.js";

/** These keep the page small. */
export const MOST_SUMMARIES = 50;
const MOST_ROWS = 100;

/** Reads the first rows of a summary that this run has made. */
export async function readSummary(session: Session, layout: Layout, summary: Summary): Promise<SummaryResult> {
  const { stepId, name, description, keys } = summary;
  const table = stagedSummary(layout, summary);
  // No column of a summary has a space in its name.
  const counted = (from: typeof table, alias: string): ReturnType<typeof S.crossJoin> =>
    S.crossJoin(S.select([{ [`${alias} count`]: S.call("count", "*") }], { from }), `${alias} total`);
  const rows = await session.rows(
    S.select(["*"], {
      from: table,
      joins: [counted(table, "group"), counted(layout.scratch("containers"), "container")],
      orderBy: orderForReading(summary),
      limit: MOST_ROWS,
    }),
  );
  const [first] =
    rows.length > 0
      ? rows
      : await session.rows(
          S.select([{ "container count": S.call("count", "*") }], { from: layout.scratch("containers") }),
        );
  const measures = [...summary.measures.keys()];
  return {
    kind: "summary",
    stepId,
    name,
    description,
    containers: Number(first?.["container count"]),
    ...placementOf(summary),
    keys: keys.map((key) => key.name),
    measures,
    units: Object.fromEntries([...summary.units].flatMap(([column, unit]) => (unit === null ? [] : [[column, unit]]))),
    groups: Number(first?.["group count"] ?? 0),
    rows: rows.map((row) => ({
      keys: keys.map((key) => keyIn(row, key)),
      measures: measures.map((measure) => finiteOrNull(row[measure])),
    })),
  };
}

function keyIn(row: Row, key: SummaryKey): SummaryCell {
  const cell: Cell = row[key.name] ?? null;
  if (cell === null || typeof cell === "boolean") return cell;
  if (key.column === "bin") return [Number(cell), Number(row[upperEdgeColumn(key)])];
  return typeof cell === "number" ? cell : cell instanceof Date ? cell.toISOString() : String(cell);
}
