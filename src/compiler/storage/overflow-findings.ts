import { groupBy, present } from "../../base/support/collections.js";
import { definitionKey } from "../../language/definitions/kinds.js";
import { definitionsOf } from "../../language/ir/report.js";
import * as S from "../../sql/build.js";
import type { Query } from "../../sql/tree.js";
import { mayOverflow } from "../signals/compute/statistics.js";
import type { Lowering } from "../signals/context.js";
import { rowsOf } from "../signals/optimizer/operators.js";
import { resultTable } from "../signals/results.js";
import { definitionsIn, keyOfRow, writtenRows } from "./columns.js";
import { FACTS } from "./entities.js";
import { inContainers, logFindings } from "./run-log.js";

/** Warns of sums, integrals and bins that are too large for a double, and are therefore no data. */
export function overflowFindings(lowering: Lowering): Query[] {
  const overflows = [...ofReductions(lowering), ...ofHistograms(lowering)];
  if (overflows.length === 0) return [];
  const counts = {
    container_count: S.call("count_distinct", "container_id"),
    container_example: S.call("min", "container_id"),
  };
  const perStep = S.select(["step_id", counts], { from: S.unionAll(overflows), groupBy: ["step_id"] });
  const message = [
    "A total of ",
    S.expr("step_id"),
    " is too large for a double",
    ...inContainers("container_count", "container_example"),
    ", and counts as no data.",
  ];
  return [logFindings([{ kind: "overflow", applies: true, message }], perStep, "step_id")];
}

function ofReductions(lowering: Lowering): Query[] {
  const { report, schedule } = lowering;
  // After a failed stage, the report holds only the definitions whose tables were made.
  const committed = new Set(report.definitions);
  const uses = schedule.tracks
    .filter((track) => track.kind === "reduce" && mayOverflow(track))
    .flatMap((track) =>
      schedule.usersOf(track).flatMap((user) => (committed.has(user) ? [{ track, stepId: user.stepId }] : [])),
    );
  return [...groupBy(uses, ({ track }) => present(schedule.providerOf(rowsOf(track))))].map(([operator, own]) => {
    const rows = own.map(({ track, stepId }) => ({ node: -schedule.numberOf(track), step_id: S.text(stepId) }));
    return S.select(["d.step_id", "r.container_id"], {
      from: [resultTable(lowering, operator), "r"],
      joins: [S.join(S.values(rows), "d", S.matching("d", "r", "node"))],
      where: S.lt("r.node", 0),
    });
  });
}

function ofHistograms(lowering: Lowering): Query[] {
  return [FACTS.histograms, FACTS.histograms2d].flatMap((entity) => {
    const rows = definitionsOf(definitionsIn(lowering, entity), "histogram", "histogram2d").map((histogram) => ({
      definition_key: definitionKey(histogram),
      step_id: S.text(histogram.stepId),
    }));
    if (rows.length === 0) return [];
    return S.select(["d.step_id", "r.container_id"], {
      from: [writtenRows(lowering, entity), "r"],
      joins: [S.join(S.values(rows), "d", S.eq("d.definition_key", keyOfRow(entity, "r")))],
      where: S.isNull("r.hist_value"),
    });
  });
}
