import { definitionKey } from "../../language/definitions/kinds.js";
import * as S from "../../sql/build.js";
import type { Join, Query } from "../../sql/tree.js";
import { channelSummaries } from "../signals/compute/read.js";
import type { Lowering } from "../signals/context.js";
import { channelsToRead } from "../signals/silver/samples.js";
import { definitionsIn, keyOfRow, writtenRows } from "./columns.js";
import { FACTS } from "./entities.js";
import { isInternal } from "./entity.js";
import { onlyWanted } from "./kinds/fact-rows.js";
import { partsFor } from "./kinds/index.js";
import { overflowFindings } from "./overflow-findings.js";
import { logRows } from "./run-log.js";
import { listedWork, needs } from "./work-list.js";

/** The rows that a run or a batch adds to the run log at its end: what it did, and what each kind of definition logs. */
export function measurements(lowering: Lowering): Query[] {
  const { schedule } = lowering;
  const work = { subject: "definition_key", detail: "reason", amount: S.call("count", "*") };
  // The work list of a partial commit also holds the definitions that are withheld.
  const isOwn = S.isIn("definition_key", lowering.report.definitions.map(definitionKey));
  return [
    logRows("work", work, { from: listedWork(lowering), where: isOwn, groupBy: ["definition_key", "reason"] }),
    ...rowsWritten(lowering),
    ...(schedule.channels.length > 0 ? samplesRead(lowering) : []),
    ...ofWholeReport(lowering),
    ...overflowFindings(lowering),
  ];
}

/** The rows that a run logs if it has found nothing to do. */
export function idleMeasurements(lowering: Lowering): Query[] {
  const samples = lowering.schedule.channels.length > 0 ? [logRows("samples", { amount: 0 })] : [];
  return [...samples, ...ofWholeReport(lowering), logRows("committed", {})];
}

/** The rows that describe all selected containers, whether or not the run computed them. */
function ofWholeReport(lowering: Lowering): Query[] {
  const parts = partsFor(lowering.report.definitions, ({ runLog }) => runLog.queries);
  return parts.flatMap(([queriesOf, definitions]) => queriesOf(lowering, definitions));
}

function rowsWritten(lowering: Lowering): Query[] {
  const rows = Object.values(FACTS)
    .filter((entity) => !isInternal(entity) && definitionsIn(lowering, entity).length > 0)
    .map((entity) =>
      S.select([{ definition_key: keyOfRow(entity, "n"), table_name: S.text(entity.name) }], {
        from: [writtenRows(lowering, entity), "n"],
      }),
    );
  if (rows.length === 0) return [];
  const fields = { subject: "definition_key", detail: "table_name", amount: S.call("count", "*") };
  return [logRows("rows", fields, { from: S.unionAll(rows), groupBy: ["definition_key", "table_name"] })];
}

/** Counts the samples in all, and for each definition. If two selectors find one channel, its samples count once. */
function samplesRead(lowering: Lowering): Query[] {
  const perChannel = (groupColumns: string[], ...joins: (Join | undefined)[]): Query => {
    const channel = [...groupColumns, "r.container_id", ...lowering.silver.channelKeyNames.map((key) => `r.${key}`)];
    // Selectors of one channel may cut it into different numbers of pieces.
    const perSelector = S.select([...channel, { piece_count: S.call("sum", "c.pieces") }], {
      from: [channelSummaries(lowering), "c"],
      joins: [S.join(channelsToRead(lowering), "r", S.matching("r", "c", "node", "container_id")), ...joins],
      groupBy: [...channel, "c.node"],
    });
    const names = channel.map((column) => column.slice(column.indexOf(".") + 1));
    return S.select([...names, { sample_count: S.call("max", "piece_count") }], {
      from: [perSelector, "x"],
      groupBy: names,
    });
  };
  const amount = S.call("coalesce", S.call("sum", "sample_count"), 0);
  const computed = perChannel(
    ["n.definition_key"],
    S.join(needs(lowering), "n", S.matching("n", "c", "node")),
    onlyWanted(lowering, "c", "n"),
  );
  return [
    logRows("samples", { amount }, { from: perChannel([]) }),
    logRows("samples", { subject: "definition_key", amount }, { from: computed, groupBy: ["definition_key"] }),
  ];
}
