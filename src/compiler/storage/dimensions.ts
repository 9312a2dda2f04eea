import { unique } from "../../base/support/collections.js";
import { sourcesOf } from "../../language/definitions/kinds.js";
import { idOfName, storedHash } from "../../language/ir/hash.js";
import type { Definition, Histogram, Statistics } from "../../language/ir/report.js";
import { describeSelector } from "../../language/ir/track.js";
import * as S from "../../sql/build.js";
import type { Column } from "../../sql/column.js";
import type { Query } from "../../sql/tree.js";
import { structureOf } from "../../sql/walk.js";
import type { Lowering } from "../signals/context.js";
import { dimensionsOf } from "../signals/silver/containers.js";
import { definitionsIn, stagedSchema } from "./columns.js";
import { type Entity, MEASUREMENTS } from "./entities.js";
import { isNotAskedToPrune } from "./work-list.js";

type Row = Record<string, S.In>;
const { text, texts } = S;

export function dimensionRow({ report }: Lowering, entity: Entity, definition: Definition): Row & { row_hash: bigint } {
  const row = {
    [entity.idColumn]: definition.id,
    report_id: idOfName(report.name),
    definition_hash: definition.hash,
    ...describe(definition),
  };
  return { ...row, row_hash: storedHash(structureOf(row)) };
}

export function dimensionRows(lowering: Lowering, entity: Entity): Query {
  const rows = definitionsIn(lowering, entity).map((definition) => dimensionRow(lowering, entity, definition));
  return S.typedValues(stagedSchema(lowering, entity), rows);
}

function describe(definition: Definition): Row {
  switch (definition.kind) {
    case "event":
      return {
        event_type: text(definition.eventType),
        event_name: text(definition.name),
        event_description: text(definition.description),
        required_channels: texts(channelNames(definition)),
        event_expression: text(definition.expression),
        attributes: S.textMap(definition.attributes),
      };
    case "histogram":
    case "histogram2d":
      return describeHistogram(definition);
    case "stats":
    case "values":
      return {
        ...describeVisual(definition),
        agg_type: text(definition.kind === "stats" ? "stats_aggregator" : "point_value_aggregator"),
        statistics: texts(unique(definition.outputs.map(({ label }) => label))),
        channel_names: texts(definition.inputs.map(({ label }) => label)),
        signal_expressions: texts(definition.inputs.map(({ expression }) => expression)),
      };
    case "channel":
      return {
        channel_type: text("CALCULATED_CHANNEL"),
        channel_description: text(definition.description),
        channel_expression: text(definition.expression),
        identity: S.textMap(
          definition.identity.size > 0 ? definition.identity : new Map([["channel_name", definition.name]]),
        ),
        attributes: S.textMap(definition.attributes),
      };
    case "check":
      return {};
  }
}

function channelNames(definition: Definition): string[] {
  const selectors = sourcesOf(definition).flatMap((track) => (track.kind === "channel" ? [track.selector] : []));
  const names = selectors.map(
    (selector) =>
      selector.tags.find(([key]) => ["channel_name", "channel_alias"].includes(key))?.[1] ?? describeSelector(selector),
  );
  return unique(names);
}

function describeVisual({ name, page, description, valuesUnit }: Histogram | Statistics): Row {
  return { name: text(name), page_number: page, description: text(description), values_unit: text(valuesUnit) };
}

function describeHistogram(histogram: Histogram): Row {
  const { weight, axes } = histogram;
  const perAxis = axes.flatMap(({ edges, label, expression, unit }, index) => {
    const prefix = axes.length === 1 ? "" : index === 0 ? "x_" : "y_";
    const columns = {
      bins: S.doubles(edges),
      channel_name: text(label),
      signal_expression: text(expression),
      bins_unit: text(unit),
    };
    return Object.entries(columns).map(([name, value]) => [prefix + name, value]);
  });
  return {
    ...describeVisual(histogram),
    ...Object.fromEntries(perAxis),
    agg_type: text(weight.type),
    weights_channel_name: text(weight.label),
    weights_expression: text(weight.expression),
  };
}

/** The selected containers' rows of the measurement dimension, from rows of `selectedContainers`. */
export function measurementRows(lowering: Lowering, from: S.Clauses["from"]): ReturnType<typeof S.select> {
  const { settings } = lowering;
  const names = Object.keys(dimensionsOf(lowering));
  const { location: _, ...meaning } = settings.source;
  const configHash = storedHash(structureOf([meaning, settings.filters, names]));
  const columns = { config_hash: S.cast(configHash, "bigint"), [settings.createdAtColumn]: S.call("now") };
  return S.select(["container_id", ...names, columns], { from });
}

/**
 * The whole table as it should be after a run that keeps other containers. `existing` is its present columns, if
 * known: a dimension that is new, or of another type now, is NULL for the containers kept.
 */
export function measurementsKeepingOthers(lowering: Lowering, existing: readonly Column[] | undefined): Query {
  const { layout, settings } = lowering;
  const containers = layout.scratch("containers");
  const kept = S.mapRecord(dimensionsOf(lowering), ({ kind }, name) =>
    (existing?.some((column) => column.name === name && column.kind === kind) ?? true) ? S.column(name, "g") : S.NULL,
  );
  const others = S.select(
    ["g.container_id", kept, "g.config_hash", { created: S.column(settings.createdAtColumn, "g") }],
    {
      from: [layout.gold(MEASUREMENTS), "g"],
      joins: [S.antiJoin(containers, "c", S.matching("c", "g", "container_id"))],
      where: isNotAskedToPrune(lowering),
    },
  );
  return S.unionAll([measurementRows(lowering, containers), others]);
}
