import { NANOS_PER_UNIT } from "../../base/support/time.js";
import { definitionKey } from "../../language/definitions/kinds.js";
import { type Definition, definitionsOf, type Histogram } from "../../language/ir/report.js";
import * as S from "../../sql/build.js";
import type { Expr, Join, Query } from "../../sql/tree.js";
import type { Lowering } from "../signals/context.js";
import { keyOfRow } from "./columns.js";
import { type Entity, FACTS } from "./entities.js";
import { definitionRows } from "./work-list.js";

const MOST_BARS = 200;
const MOST_CELLS_PER_AXIS = 50;

/** For each axis, how many neighbouring bins are added up, so that there are few enough to draw. */
export function stridesOf({ axes }: Histogram): number[] {
  return axes.map(({ edges }) => Math.ceil((edges.length - 1) / (axes.length > 1 ? MOST_CELLS_PER_AXIS : MOST_BARS)));
}

/** A row with only `container_count` says how many containers its definition has been computed for. */
const COLUMNS = {
  definition_key: "bigint",
  x_bin: "int",
  y_bin: "int",
  channel_name: "string",
  aggregation_label: "string",
  row_count: "bigint",
  value_count: "bigint",
  container_count: "bigint",
  value_sum: "double",
  value_min: "double",
  value_max: "double",
  weight_sum: "double",
  inside_bins: "double",
  outside_bins: "double",
} as const;

type Fields = Partial<Record<keyof typeof COLUMNS, S.In>>;

const rowOf = (fields: Fields): S.Columns => [
  S.mapRecord(COLUMNS, (type, name) => S.cast(fields[name as keyof Fields] ?? S.NULL, type)),
];

const spreadOf = (value: S.In): Fields => ({
  value_count: S.call("count", value),
  value_sum: S.call("sum", value),
  value_min: S.call("min", value),
  value_max: S.call("max", value),
});

/**
 * One query for the totals of these definitions over all containers. It reads the rows of gold that the state table
 * vouches for, so those of an earlier definition of the same name stay out. With `areStaged` the scratch tables
 * hold all those rows and no others, and are quicker to read.
 */
export function totalsOverContainers(
  lowering: Lowering,
  definitions: readonly Definition[],
  areStaged: boolean,
): Query {
  const { layout, report, silver } = lowering;
  const present = definitionRows({ ...lowering, report: { ...report, definitions } });
  const isShown = (key: S.In): Expr => S.isIn(key, definitions.map(definitionKey));
  const computed = S.select(["s.container_id", "s.definition_key"], {
    from: [areStaged ? layout.scratch("work") : layout.state, "s"],
    joins: areStaged
      ? []
      : [S.semiJoin(present, "d", S.matching("d", "s", "definition_key", "definition_hash", "layout_hash"))],
    where: !areStaged || isShown("s.definition_key"),
  });

  const totals = (
    entity: Entity,
    keys: Fields,
    fields: Fields,
    clauses: { join?: Join; having?: Expr } = {},
  ): Query[] => {
    if (definitionsOf(definitions, ...entity.kinds).length === 0) return [];
    const key = keyOfRow(entity, "f");
    return [
      S.select(rowOf({ definition_key: key, row_count: S.call("count", "*"), ...keys, ...fields }), {
        from: [areStaged ? layout.staged(entity) : layout.gold(entity.name), "f"],
        joins: [
          areStaged
            ? undefined
            : S.semiJoin(computed, "c", S.matching("c", "f", "container_id"), S.eq("c.definition_key", key)),
          clauses.join,
        ],
        where: !areStaged || isShown(key),
        groupBy: [key, ...Object.values(keys)],
        having: clauses.having,
      }),
    ];
  };
  const bins = (entity: Entity, kind: Histogram["kind"], [x, y]: readonly [string, string?]): Query[] => {
    const strides = definitionsOf(definitions, kind).map((histogram) => {
      const [x_stride = 1, y_stride = 1] = stridesOf(histogram);
      return { definition_key: definitionKey(histogram), x_stride, y_stride };
    });
    if (strides.length === 0) return [];
    const keys = {
      x_bin: S.call("integer_divide", x, "b.x_stride"),
      ...(y && { y_bin: S.call("integer_divide", y, "b.y_stride") }),
    };
    return totals(entity, keys, spreadOf("f.hist_value"), {
      join: S.join(S.values(strides), "b", S.eq("b.definition_key", keyOfRow(entity, "f"))),
      having: S.or(S.ne(S.call("sum", "f.hist_value"), 0), S.lt(S.call("count", "f.hist_value"), S.call("count", "*"))),
    });
  };
  const unitsPerSecond = S.double(1e9 / Number(NANOS_PER_UNIT[silver.goldTimeUnit]));
  const seconds = S.divide(S.cast(S.subtract("f.end_ts", "f.start_ts"), "double"), unitsPerSecond);
  const [duration, mean] = [S.column("duration", "f"), S.column("mean", "f")];
  return S.unionAll([
    S.select(rowOf({ definition_key: "definition_key", container_count: S.call("count", "*") }), {
      from: computed,
      groupBy: ["definition_key"],
    }),
    ...totals(FACTS.events, {}, { ...spreadOf(seconds), container_count: S.call("count_distinct", "f.container_id") }),
    ...bins(FACTS.histograms, "histogram", ["f.bin_id"]),
    ...bins(FACTS.histograms2d, "histogram2d", ["f.x_bin_id", "f.y_bin_id"]),
    ...totals(
      FACTS.totals,
      {},
      { inside_bins: S.call("sum", "f.valid_amount"), outside_bins: S.call("sum", "f.invalid_amount") },
    ),
    ...totals(
      FACTS.statistics,
      { channel_name: "f.channel_name", aggregation_label: "f.aggregation_label" },
      spreadOf("f.statistic_value"),
    ),
    ...totals(
      FACTS.channelMetrics,
      {},
      {
        value_sum: S.call("sum", S.multiply(mean, duration)),
        weight_sum: S.call("sum", duration),
        value_min: S.call("min", "f.min"),
        value_max: S.call("max", "f.max"),
      },
    ),
  ]);
}
