import { NANOS_PER_UNIT } from "../../../base/support/time.js";
import { definitionKey } from "../../../language/definitions/kinds.js";
import type { Formula } from "../../../language/ir/formula.js";
import type { Definition } from "../../../language/ir/report.js";
import { ALWAYS, type Track } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Expr, Join, Query } from "../../../sql/tree.js";
import { measured } from "../../signals/compute/measures.js";
import { ALL_TIME, readTracks } from "../../signals/compute/read.js";
import type { Lowering } from "../../signals/context.js";
import type { Relations } from "../../signals/rows/relations.js";
import { joinedText } from "../../signals/silver/containers.js";
import { storedId } from "../columns.js";
import type { GoldTable } from "../entity.js";
import type { FactWriter, SqlRow } from "./descriptor.js";

// The pieces from which the kinds build their fact rows.

/** Keeps the rows whose container and definition are to be computed. The arguments are the aliases that hold them. */
export function onlyWanted(
  { layout, mode }: Lowering,
  containerAlias: string,
  definitionAlias: string,
): Join | undefined {
  if (mode.kind === "full") return undefined;
  return S.semiJoin(
    layout.scratch("work"),
    "w",
    S.matching("w", containerAlias, "container_id"),
    S.matching("w", definitionAlias, "definition_key"),
    S.isNull("w.copy_from"),
  );
}

/** Joins the container, as `c`, to the rows `r`. */
export const withContainer = ({ layout }: Lowering): Join =>
  S.join(layout.scratch("containers"), "c", S.matching("c", "r", "container_id"));

export const keyAndName = (definition: Definition): SqlRow => ({
  definition_key: definitionKey(definition),
  label: S.text(definition.name),
});

/** The labels of a table in which only the id depends on the definition's name. */
export const idLabel =
  (table: GoldTable) =>
  (definition: Definition): SqlRow[] => [{ [table.idColumn]: storedId(table, definition) }];

/** The bounds and the id of the instance `r`. An instance that covers all time gets the span of its container `c`. */
export function instanceOf(eventHash: S.In, isPoint: S.In): { start: Expr; end: Expr; id: Expr } {
  const coversAllTime = S.eq("r.tstart", ALL_TIME.tstart);
  const start = S.when(coversAllTime, "c.span_start", "r.tstart");
  const end = S.cases(
    [
      [coversAllTime, "c.span_end"],
      [isPoint, "r.tstart"],
    ],
    "r.tend",
  );
  return { start, end, id: S.call("hash64", joinedText("r.container_id", eventHash, start, end)) };
}

/** Both times are in gold's unit. */
export function secondsBetween({ silver }: Lowering, start: S.In, end: S.In): Expr {
  const unitsPerSecond = S.double(1e9 / Number(NANOS_PER_UNIT[silver.goldTimeUnit]));
  return S.divide(S.cast(S.subtract(end, start), "double"), unitsPerSecond);
}

/** The wanted rows `r` of each definition's track, joined to its constants `d` and to the container `c`. */
export function trackRows<D extends Definition>(
  lowering: Lowering,
  definitions: readonly D[],
  trackOf: (definition: D) => Track,
  constantsOf: (definition: D) => SqlRow,
): S.Clauses {
  const constants = definitions.map((definition) => ({
    ...keyAndName(definition),
    node: lowering.schedule.numberOf(trackOf(definition)),
    ...constantsOf(definition),
  }));
  return {
    from: [readTracks(lowering, definitions.map(trackOf)), "r"],
    joins: [
      S.join(S.values(constants), "d", S.matching("d", "r", "node")),
      withContainer(lowering),
      onlyWanted(lowering, "r", "d"),
    ],
  };
}

type WithMetrics = Definition & { readonly metrics: readonly Formula[] };

/** Writes a row for each container and definition. Its `metrics` go into `columns`, in order, divided by the divisor. */
export function metricsWriter(
  table: GoldTable,
  columns: readonly string[],
  divisorOf: (lowering: Lowering) => number = () => 1,
): FactWriter<WithMetrics> {
  function rows(lowering: Lowering, definitions: readonly WithMetrics[], relations: Relations): Query {
    const jobs = definitions.flatMap((definition) =>
      definition.metrics.map((value, index) => ({ label: definition.name, value, over: ALWAYS, definition, index })),
    );
    const { pipeline, rows: values } = measured(lowering, relations, jobs);
    pipeline.column("definition_key", ({ definition }) => definitionKey(definition));
    pipeline.column("stored_id", ({ definition }) => storedId(table, definition));
    pipeline.column("metric_number", ({ index }) => index);
    const divisor = divisorOf(lowering);
    const value = divisor === 1 ? "r.value" : S.divide("r.value", S.double(divisor));
    const metrics = columns.map((name, index) => ({
      [name]: S.call("max", S.when(S.eq("r.metric_number", index), value)),
    }));
    return S.select(["r.container_id", { [table.idColumn]: "r.stored_id" }, ...metrics], {
      from: [values, "r"],
      joins: [onlyWanted(lowering, "r", "r")],
      groupBy: ["r.container_id", "r.stored_id"],
    });
  }
  return { table, rows, labels: idLabel(table) };
}
