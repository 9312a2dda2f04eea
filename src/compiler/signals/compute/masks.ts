import { END_OF_TIME } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Expr, Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import type { OperatorOf, ScanWork, View } from "../optimizer/operators.js";
import { inputOf } from "../results.js";
import type { Relations } from "../rows/relations.js";
import { channelsToRead, sampleRows } from "../silver/samples.js";
import { ALL_TIME, readTracks } from "./read.js";

// Samples are joined to the instances that they overlap by equal time buckets. So samples are never sorted, and they are
// not shuffled either while the instances fit a broadcast.
//
// Each instance is listed in three tiers: in fine buckets, about as wide as the instances lie apart; in wide buckets, √n
// times as wide for n instances; and in one bucket for all time. A sample looks in the finest tier in which it lies within
// one bucket. So it is never repeated, a 1 kHz sample meets two or three instances, and only the few long samples meet
// more. Any widths give the right result, as long as samples and instances use the same ones.

const OWNER = ["mask_node", "container_id"];
const WIDTHS = ["fine_width", "wide_width"];

/** The `node` of each view's rows. A whole channel keeps its own number, and masked views count down from -1. */
export function viewNumbers({ schedule }: Lowering, { views }: ScanWork): (view: View) => number {
  const masked = new Map(views.filter(({ mask }) => mask).map((view, index) => [view, -index - 1]));
  return (view) => masked.get(view) ?? schedule.numberOf(view.ranges.channel);
}

/** Rows of `(mask_node, container_id, tstart, tend, fine_width, wide_width)`. */
export function maskInstances(lowering: Lowering, { scan }: OperatorOf<"mask_instances">): Query {
  const tracks = scan.views.flatMap(({ mask }) => mask?.track ?? []);
  const distance = (to: S.In): Expr => S.cast(S.subtract(to, "tstart"), "double");
  const next = S.over(S.window(["node", "container_id"], ["tstart"]), "lead", "tstart");
  const spaced = S.select([{ mask_node: "node" }, "container_id", "tstart", "tend", { next_start: next }], {
    from: readTracks(lowering, tracks),
  });
  const all = S.window(OWNER);
  // A long pause does not inflate a geometric mean. Buckets as wide as the mean length are as few as the instances.
  const spacing = S.call(
    "exp",
    S.over(all, "avg", S.call("ln", S.call("nullif", distance("next_start"), S.double(0)))),
  );
  const fine = S.call("greatest", spacing, S.over(all, "avg", distance("tend")));
  const wide = S.multiply(fine, S.call("sqrt", S.over(all, "count", "*")));
  const bounded = (width: Expr): Expr =>
    S.cast(S.call("least", S.call("greatest", width, S.double(4)), S.double(Number(END_OF_TIME))), "bigint");
  return S.select([...OWNER, "tstart", "tend", { fine_width: bounded(fine), wide_width: bounded(wide) }], {
    from: spaced,
  });
}

/** The channels to read, each with its views and the widths of their buckets. A mask without instances has no row. */
export function maskedChannels(lowering: Lowering, operator: OperatorOf<"masked_channels">): Query {
  const { scan } = operator;
  const numberOf = viewNumbers(lowering, scan);
  const { schedule } = lowering;
  const views = scan.views.map((view) => ({
    node: schedule.numberOf(view.ranges.channel),
    view_node: numberOf(view),
    mask_node: view.mask ? schedule.numberOf(view.mask.track) : S.nothing("int"),
    per_instance: view.mask?.perInstance ?? false,
  }));
  const widths = S.select([...OWNER, ...WIDTHS], {
    from: inputOf(lowering, operator, "mask_instances"),
    distinct: true,
  });
  return S.select(["r.*", "v.view_node", "v.mask_node", "v.per_instance", ...WIDTHS], {
    from: [channelsToRead(lowering), "r"],
    joins: [
      S.join(S.values(views), "v", S.matching("v", "r", "node")),
      S.leftJoin(widths, "w", S.matching("w", "v", "mask_node"), S.matching("w", "r", "container_id")),
    ],
    where: S.or(S.isNull("v.mask_node"), S.isNotNull("fine_width")),
  });
}

/** Rows of `(node, container_id, tstart, tend, value, instance_start, instance_end)`: the samples of all views. */
export function clippedSamples(
  lowering: Lowering,
  operator: OperatorOf<"grouped_scan">,
  relations: Relations,
  name: string,
): Query {
  const { scan } = operator;
  const channels = scan.views.map(({ ranges }) => ranges.channel);
  const columns = ["view_node", "mask_node", "per_instance", ...WIDTHS];
  const samples = relations.add(
    `${name}_unclipped`,
    sampleRows(lowering, channels, [inputOf(lowering, operator, "masked_channels"), columns]),
  );
  const [fine, wide] = WIDTHS.map((width) => S.call("integer_divide", "tstart", width)) as [Expr, Expr];
  const starts = S.select(["*", { fine_bucket: fine, wide_bucket: wide }], { from: samples });
  const fits = (size: string): Expr =>
    S.eq(`${size}_bucket`, S.call("integer_divide", S.subtract("tend", 1), `${size}_width`));
  const bucket = S.cases([
    [S.or(S.isNull("mask_node"), S.le("tend", "tstart")), S.nothing("bigint")],
    [fits("fine"), keyOf("fine_bucket", 0)],
    [fits("wide"), keyOf("wide_bucket", 1)],
    [true, keyOf(0, 2)],
  ]);
  const keyed = relations.add(`${name}_buckets`, S.select(["*", { bucket_key: bucket }], { from: starts }));
  const clipped = (bound: "tstart" | "tend", pick: "greatest" | "least"): Expr =>
    S.call(pick, `s.${bound}`, `m.${bound}`);
  const instance = (bound: "tstart" | "tend"): Expr => S.when("s.per_instance", `m.${bound}`, ALL_TIME[bound]);
  return S.select(
    [
      { node: "s.view_node" },
      "s.container_id",
      { tstart: clipped("tstart", "greatest"), tend: clipped("tend", "least") },
      "s.value",
      { instance_start: instance("tstart"), instance_end: instance("tend") },
    ],
    {
      from: [keyed, "s"],
      joins: [
        S.leftJoin(
          relations.add(`${name}_instances`, instancesByBucket(inputOf(lowering, operator, "mask_instances"))),
          "m",
          S.matching("m", "s", ...OWNER, "bucket_key"),
          S.lt("m.tstart", "s.tend"),
          S.gt("m.tend", "s.tstart"),
        ),
      ],
      where: S.or(S.isNull("s.mask_node"), S.isNotNull("m.tstart")),
    },
  );
}

/** Each instance, once for every bucket of every tier that it reaches into. */
function instancesByBucket(instances: Table): Query {
  const bucketAt = (time: S.In): Expr =>
    S.cases(
      WIDTHS.map((width, tier) => [S.eq("bucket_tier", tier), S.call("integer_divide", time, width)]),
      0,
    );
  const series = S.call("series", bucketAt("tstart"), bucketAt(S.subtract("tend", 1)));
  // As a series, not a join: Spark multiplies the sizes of a join's sides, and would not broadcast the result.
  const tiered = S.select(["*", { bucket_tier: S.call("series", 0, 2) }], { from: instances });
  const listed = S.select(["*", { bucket_number: series }], { from: tiered });
  return S.select([...OWNER, "tstart", "tend", { bucket_key: keyOf("bucket_number", "bucket_tier") }], {
    from: listed,
  });
}

/** Widths are at least 4, so this cannot overflow. */
const keyOf = (bucket: S.In, tier: S.In): Expr => S.add(S.multiply(bucket, 3), tier);
