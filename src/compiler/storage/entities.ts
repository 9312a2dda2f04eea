import { present } from "../../base/support/collections.js";
import type { Definition } from "../../language/ir/report.js";
import type { SqlType } from "../../sql/tree.js";

/** `id` is the type of container ids, and `time` that of times in the samples' unit. */
export type ColumnType = SqlType | "id" | "time";

export interface Entity {
  readonly name: string;
  /** The definitions that have rows here. */
  readonly kinds: readonly Definition["kind"][];
  readonly idColumn: string;
  readonly keys: readonly string[];
  /** Impulse's columns. `_created_at` follows them, and then our `extraColumns`. */
  readonly columns: Readonly<Record<string, ColumnType>>;
  readonly extraColumns?: Readonly<Record<string, ColumnType>>;
}

const binColumns = (prefix: string): Record<string, ColumnType> => ({
  [`${prefix}lower_bound`]: "double",
  [`${prefix}upper_bound`]: "double",
});

export const FACTS = {
  events: {
    name: "event_instance_fact",
    kinds: ["event"],
    idColumn: "event_id",
    keys: ["container_id", "event_instance_id", "event_id"],
    columns: { container_id: "id", event_instance_id: "bigint", event_id: "int", start_ts: "time", end_ts: "time" },
  },
  histograms: {
    name: "histogram_fact",
    kinds: ["histogram"],
    idColumn: "visual_id",
    keys: ["container_id", "visual_id", "bin_id"],
    columns: {
      container_id: "id",
      visual_id: "int",
      event_id: "int",
      bin_id: "int",
      hist_value: "double",
      ...binColumns(""),
      bin_name: "string",
    },
  },
  histograms2d: {
    name: "histogram2d_fact",
    kinds: ["histogram2d"],
    idColumn: "visual_id",
    keys: ["container_id", "visual_id", "x_bin_id", "y_bin_id"],
    columns: {
      ...{
        container_id: "id",
        visual_id: "int",
        event_id: "int",
        x_bin_id: "int",
        y_bin_id: "int",
        hist_value: "double",
      },
      ...{ ...binColumns("x_"), ...binColumns("y_"), x_bin_name: "string", y_bin_name: "string" },
    },
  },
  statistics: {
    name: "stats_aggregator_fact",
    kinds: ["stats", "values"],
    idColumn: "visual_id",
    keys: ["container_id", "visual_id", "channel_name", "event_instance_id", "aggregation_label"],
    columns: {
      ...{ container_id: "id", visual_id: "int", channel_name: "string", event_id: "int", event_instance_id: "bigint" },
      ...{ aggregation_label: "string", statistic_value: "double" },
    },
    extraColumns: { string_value: "string", measure_hash: "bigint" },
  },
  samples: {
    name: "calculated_channel_fact",
    kinds: ["channel"],
    idColumn: "channel_id",
    keys: ["container_id", "channel_id", "tstart"],
    columns: { container_id: "id", channel_id: "int", tstart: "time", tend: "time", value: "double" },
  },
  channelMetrics: {
    name: "calculated_channel_metrics",
    kinds: ["channel"],
    idColumn: "channel_id",
    keys: ["container_id", "channel_id"],
    columns: {
      container_id: "id",
      channel_id: "int",
      duration: "double",
      min: "double",
      max: "double",
      mean: "double",
    },
  },
  /** Ours: a check's seconds true and false, and a histogram's weight inside and outside its bins. */
  totals: {
    name: "mda_totals",
    kinds: ["check", "histogram", "histogram2d"],
    idColumn: "definition_key",
    keys: ["container_id", "definition_key"],
    columns: { container_id: "id", definition_key: "bigint", valid_amount: "double", invalid_amount: "double" },
  },
} as const satisfies Record<string, Entity>;

/** The table that holds a definition's own rows. */
export const factsOf = ({ kind }: Definition): Entity =>
  present(Object.values<Entity>(FACTS).find(({ kinds }) => kinds.includes(kind)));

function dimension(
  name: string,
  kinds: Entity["kinds"],
  idColumn: string,
  columns: Entity["columns"],
  last: Entity["columns"] = {},
): Entity {
  const all = { [idColumn]: "int", report_id: "int", ...columns, definition_hash: "bigint", ...last } as const;
  return { name, kinds, idColumn, keys: [idColumn], columns: all, extraColumns: { row_hash: "bigint" } };
}

const strings = (...names: string[]): Entity["columns"] => Object.fromEntries(names.map((name) => [name, "string"]));
const VISUAL = { name: "string", page_number: "int", description: "string", agg_type: "string" } as const;
const WEIGHT = strings("weights_channel_name", "weights_expression", "values_unit");

export const DIMENSIONS = {
  events: dimension(
    "event_dimension",
    ["event"],
    "event_id",
    {
      ...strings("event_type", "event_name", "event_description"),
      required_channels: "string[]",
      event_expression: "string",
    },
    { attributes: "map" },
  ),
  histograms: dimension("histogram_dimension", ["histogram"], "visual_id", {
    ...{ ...VISUAL, bins: "double[]" },
    ...{ ...strings("channel_name", "signal_expression"), ...WEIGHT, bins_unit: "string" },
  }),
  histograms2d: dimension("histogram2d_dimension", ["histogram2d"], "visual_id", {
    ...{ ...VISUAL, x_bins: "double[]", y_bins: "double[]" },
    ...strings("x_channel_name", "x_signal_expression", "y_channel_name", "y_signal_expression"),
    ...{ ...WEIGHT, ...strings("x_bins_unit", "y_bins_unit") },
  }),
  statistics: dimension("stats_aggregator_dimension", ["stats", "values"], "visual_id", {
    ...VISUAL,
    ...{ statistics: "string[]", channel_names: "string[]", signal_expressions: "string[]", values_unit: "string" },
  }),
  samples: dimension(
    "calculated_channel_dimension",
    ["channel"],
    "channel_id",
    { ...strings("channel_type", "channel_description", "channel_expression"), identity: "map" },
    { attributes: "map" },
  ),
} as const;

export const MEASUREMENTS = "measurement_dimension";

export const ENTITIES: readonly Entity[] = [...Object.values(FACTS), ...Object.values(DIMENSIONS)];

/** What `--export` writes: the tables that Impulse has too. */
export const PUBLIC_TABLES = [
  ...ENTITIES.map(({ name }) => name).filter((name) => name !== FACTS.totals.name),
  MEASUREMENTS,
];

/** An entry vouches that gold holds this definition's rows for this version of this container. */
export const STATE: Entity["columns"] = {
  container_id: "id",
  definition_key: "bigint",
  step_id: "string",
  definition_hash: "bigint",
  layout_hash: "bigint",
  source_version: "bigint",
  definition_parts: "string",
  run_id: "string",
};

/** docs/tables.md says what each kind of `entry` holds. */
export const RUN_LOG = {
  run_id: "string",
  logged_at: "timestamp",
  entry: "string",
  subject: "string",
  detail: "string",
  amount: "double",
  other_amount: "double",
  log_message: "string",
} as const;
