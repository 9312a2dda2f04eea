import { groupBy } from "../../base/support/collections.js";
import type { Lowering } from "../../compiler/signals/context.js";
import { KINDS } from "../../compiler/storage/kinds/index.js";
import { type TotalsScope, totalsOverContainers } from "../../compiler/storage/totals.js";
import type { Session } from "../../engines/session.js";
import { definitionKey } from "../../language/definitions/kinds.js";
import { type Definition, definitionsOf } from "../../language/ir/report.js";
import type { Result, Results } from "../../run-report/results.js";
import { MOST_SUMMARIES, readSummary } from "./read-summaries.js";

/** Reads the results that the page draws. The engine adds up the containers, in one query. */
export async function readResults(
  session: Session,
  lowering: Lowering,
  all: readonly Definition[],
  scope: TotalsScope = "listed",
  /** The definitions that this run has brought up to date. Of the summaries, only those are shown. */
  remade: readonly Definition[] = [],
): Promise<Results> {
  const drawable = all.flatMap((definition) => {
    const { drawing } = KINDS[definition.kind];
    return drawing ? [{ definition, drawing }] : [];
  });
  const withinLimits = new Set(
    [...groupBy(drawable, ({ definition }) => definition.kind).values()].flatMap((group) =>
      group.filter(({ drawing }, index) => index < drawing.limit),
    ),
  );
  const chosen = drawable.filter((each) => withinLimits.has(each));
  const definitions = chosen.map(({ definition }) => definition);
  const rows = definitions.length > 0 ? await session.rows(totalsOverContainers(lowering, definitions, scope)) : [];
  const rowsByKey = groupBy(rows, (row) => String(row.definition_key));

  const results = chosen.map(({ definition, drawing }) => {
    const own = rowsByKey.get(String(definitionKey(definition))) ?? [];
    const totals = own.filter((row) => row.row_count !== null);
    const containers = Number(own.find((row) => row.row_count === null)?.container_count ?? 0);
    const { stepId, name, description } = definition;
    return drawing.result(definition, totals, { stepId, name, description, containers });
  });
  const summaries = definitionsOf(remade, "summary");
  const tables = await session.together(
    summaries.slice(0, MOST_SUMMARIES).map((summary) => () => readSummary(session, lowering.layout, summary)),
  );
  const positions = new Map(all.map(({ stepId }, index) => [stepId, index]));
  const positionOf = ({ stepId }: Result): number => positions.get(stepId) ?? 0;
  return {
    shown: [...results.filter(({ containers }) => containers > 0), ...tables].sort(
      (a, b) => positionOf(a) - positionOf(b),
    ),
    notRemade: definitionsOf(all, "summary").flatMap((each) => (summaries.includes(each) ? [] : each.stepId)),
    absent: results.filter(({ containers }) => containers === 0).map(({ stepId }) => stepId),
    omitted: drawable.length - chosen.length + summaries.length - tables.length,
  };
}
