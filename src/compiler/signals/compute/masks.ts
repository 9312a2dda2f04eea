import { largest } from "../../../base/support/collections.js";
import { END_OF_TIME } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Expr, Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import type { OperatorOf, ScanWork, View } from "../optimizer/operators.js";
import { inputOf } from "../results.js";
import { Relations } from "../rows/relations.js";
import { channelsToRead, sampleRows } from "../silver/samples.js";
import { ALL_TIME, readTracks } from "./read.js";
import { LENGTH } from "./statistics.js";

// Samples are joined to the instances that they overlap by equal time buckets. So samples are never sorted, and they are
// not shuffled either while the instances fit a broadcast.
//
// Each instance is listed in three tiers: in fine buckets, about as wide as the instances lie apart; in wide buckets, √n
// times as wide for n instances; and in one bucket for all time. A tier's *reach* is half the width of its buckets. An
// instance is listed from a reach before its start, so a sample that is no longer than the reach finds it in the bucket
// in which the sample starts. A sample looks in the finest such tier. So it is never repeated, a 1 kHz sample meets two or
// three instances, and only the few long samples meet more. Any reaches give the right result, as long as samples and
// instances use the same ones.
//
// The mask, the container, the tier and the bucket make up one BIGINT key, for which engines have their fastest joins.

const OWNER = ["mask_node", "container_id"];
const REACHES = ["fine_reach", "wide_reach"];
/** What a sample needs to know to find its key. It is the same for all instances of one mask in one container. */
const BUCKETING = ["first_key", "first_start", "last_end", ...REACHES];
const KEYS_PER_OWNER = 2 ** 28;
/** This leaves room for three tiers, and for rounding. */
const MOST_BUCKETS = KEYS_PER_OWNER / 8;

/** The `node` of each view's rows. A whole channel keeps its own number, and masked views count down from -1. */
export function viewNumbers({ schedule }: Lowering, { views }: ScanWork): (view: View) => number {
  const masked = new Map(views.filter(({ mask }) => mask).map((view, index) => [view, -index - 1]));
  return (view) => masked.get(view) ?? schedule.numberOf(view.ranges.channel);
}

/** Rows of `(mask_node, container_id, tstart, tend)`, with the columns of `BUCKETING`. */
export function maskInstances(lowering: Lowering, { scan }: OperatorOf<"mask_instances">): Query {
  const relations = new Relations();
  const tracks = scan.views.flatMap(({ mask }) => mask?.track ?? []);
  const distance = (from: S.In, to: S.In): Expr => S.cast(S.subtract(to, from), "double");
  const next = S.over(S.window(["node", "container_id"], ["tstart"]), "lead", "tstart");
  const spaced = relations.add(
    "spaced_instances",
    S.select([{ mask_node: "node" }, "container_id", "tstart", "tend", { next_start: next }], {
      from: readTracks(lowering, tracks),
    }),
  );
  const all = S.window(OWNER);
  // A long pause does not inflate a geometric mean. Buckets as wide as the mean length are as few as the instances.
  const logOfSpacing = S.call("ln", S.call("nullif", distance("tstart", "next_start"), S.double(0)));
  const measures = {
    first_start: S.over(all, "min", "tstart"),
    last_end: S.over(all, "max", "tend"),
    usual_spacing: S.call("exp", S.over(all, "avg", logOfSpacing)),
    mean_length: S.over(all, "avg", distance("tstart", "tend")),
    instance_count: S.over(all, "count", "*"),
  };
  const measured = relations.add("measured_instances", S.select(["*", measures], { from: spaced }));
  const finest = S.divide(distance("first_start", "last_end"), S.double(MOST_BUCKETS));
  const fine = S.call("greatest", "usual_spacing", "mean_length", finest, S.double(4));
  const reachOf = (width: Expr): Expr =>
    S.cast(S.divide(S.call("least", width, S.double(Number(END_OF_TIME) / 16)), S.double(2)), "bigint");

  const numbered = S.select(
    ["container_id", { container_number: S.cast(S.over(S.window([], ["container_id"]), "row_number"), "bigint") }],
    { from: lowering.layout.scratch("containers") },
  );
  const nodes = largest(tracks.map((track) => lowering.schedule.numberOf(track))) + 1;
  const bucketing = {
    first_key: S.multiply(S.add(S.multiply("container_number", nodes), "mask_node"), KEYS_PER_OWNER),
    fine_reach: reachOf(fine),
    wide_reach: reachOf(S.multiply(fine, S.call("sqrt", "instance_count"))),
  };
  return relations.finish(
    S.select(["mask_node", "m.container_id", "tstart", "tend", "first_start", "last_end", bucketing], {
      from: [measured, "m"],
      joins: [S.join(numbered, "c", S.matching("c", "m", "container_id"))],
    }),
  );
}

/** The channels to read, once for each of their views. A mask without instances has no row. */
function channelViews(lowering: Lowering, scan: ScanWork, instances: Table): Query {
  const numberOf = viewNumbers(lowering, scan);
  const { schedule } = lowering;
  const views = scan.views.map((view) => ({
    node: schedule.numberOf(view.ranges.channel),
    view_node: numberOf(view),
    mask_node: view.mask ? schedule.numberOf(view.mask.track) : S.nothing("int"),
    per_instance: view.mask?.perInstance ?? false,
  }));
  const owners = S.select([...OWNER, ...BUCKETING], { from: instances, where: S.eq("tstart", "first_start") });
  return S.select(["r.*", "v.view_node", "v.per_instance", ...BUCKETING], {
    from: [channelsToRead(lowering), "r"],
    joins: [
      S.join(S.values(views), "v", S.matching("v", "r", "node")),
      S.leftJoin(owners, "w", S.matching("w", "v", "mask_node"), S.matching("w", "r", "container_id")),
    ],
    where: S.or(S.isNull("v.mask_node"), S.isNotNull("first_key")),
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
  const instances = inputOf(lowering, operator, "mask_instances");
  const views = relations.add(`${name}_views`, channelViews(lowering, scan, instances));
  const samples = relations.add(
    `${name}_unclipped`,
    sampleRows(lowering, channels, [views, ["view_node", "per_instance", ...BUCKETING]]),
  );
  const key = S.cases(
    REACHES.map((reach, tier) => [S.le(LENGTH, reach), keyOf(bucketOf("tstart", reach), tier)]),
    keyOf(0, REACHES.length),
  );
  const mayMeetOne = S.and(S.gt("tend", "first_start"), S.lt("tstart", "last_end"), S.gt("tend", "tstart"));
  const keyed = relations.add(
    `${name}_buckets`,
    S.select(["*", { bucket_key: S.when(mayMeetOne, key) }], { from: samples }),
  );
  const clipped = {
    tstart: S.when(S.gt("m.tstart", "s.tstart"), "m.tstart", "s.tstart"),
    tend: S.when(S.lt("m.tend", "s.tend"), "m.tend", "s.tend"),
  };
  const instance = (bound: "tstart" | "tend"): Expr => S.when("s.per_instance", `m.${bound}`, ALL_TIME[bound]);
  return S.select(
    [
      { node: "s.view_node" },
      "s.container_id",
      clipped,
      "s.value",
      { instance_start: instance("tstart"), instance_end: instance("tend") },
    ],
    {
      from: [keyed, "s"],
      joins: [
        S.leftJoin(
          relations.add(`${name}_instances`, instancesByBucket(instances)),
          "m",
          S.matching("m", "s", "bucket_key"),
          S.lt("m.tstart", "s.tend"),
          S.gt("m.tend", "s.tstart"),
        ),
      ],
      where: S.or(S.isNull("s.first_key"), S.isNotNull("m.tstart")),
    },
  );
}

/** Each instance, once for every bucket of every tier in which a sample that meets it may start. */
function instancesByBucket(instances: Table): Query {
  const inTier = (timeFor: (reach: string) => Expr): Expr =>
    S.cases(
      REACHES.map((reach, tier) => [S.eq("bucket_tier", tier), bucketOf(timeFor(reach), reach)]),
      0,
    );
  const series = S.call(
    "series",
    inTier((reach) => S.subtract("tstart", reach)),
    inTier(() => S.subtract("tend", 1)),
  );
  // As a series, not a join: Spark multiplies the sizes of a join's sides, and would not broadcast the result.
  const tiered = S.select(["*", { bucket_tier: S.call("series", 0, REACHES.length) }], { from: instances });
  const listed = S.select(["*", { bucket_number: series }], { from: tiered });
  return S.select(["tstart", "tend", { bucket_key: keyOf("bucket_number", "bucket_tier") }], { from: listed });
}

/** A time up to a reach before the first instance is in bucket 0, since the division rounds towards zero. */
const bucketOf = (time: S.In, reach: string): Expr =>
  S.call("integer_divide", S.subtract(time, "first_start"), S.multiply(reach, 2));

const keyOf = (bucket: S.In, tier: S.In): Expr => S.add(S.add("first_key", S.multiply(bucket, 3)), tier);
