import { at, unique } from "../../../base/support/collections.js";
import { toDecimal, toFraction } from "../../../base/support/decimal.js";
import { needsDistribution, type Statistic, type TrackOf } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Expr, Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import type { Pipeline } from "../rows/pipeline.js";
import { finite } from "../silver/conversions.js";
import { ALL_TIME, NO_TEXT, TRACK_COLUMNS } from "./read.js";

export const LENGTH = S.subtract("tend", "tstart");
const sum = (value: S.In): Expr => S.call("sum", value);

/**
 * Areas are kept divided by this. Then not even the largest double times 2^63 ticks overflows, and a mean is right
 * whatever the values. Dividing by a power of two loses no precision.
 */
const AREA_SCALE = 2 ** 64;
export const scaledArea = (value: S.In, ticks: S.In): Expr =>
  S.multiply(value, S.multiply(S.cast(ticks, "double"), S.double(1 / AREA_SCALE)));
export const unscaledArea = (area: S.In): Expr => S.multiply(area, S.double(AREA_SCALE));

/** The parts of a summary of pieces: how each is computed, and how those of several summaries merge. */
export const PARTS = {
  ticks: { of: (_, length) => S.cast(sum(length), "bigint"), merged: S.cast(sum("ticks"), "bigint") },
  pieces: { of: () => S.call("count", "*"), merged: S.cast(sum("pieces"), "bigint") },
  first_at: { of: () => S.call("min", "tstart"), merged: S.call("min", "first_at") },
  last_at: { of: () => S.call("max", "tstart"), merged: S.call("max", "last_at") },
  area: {
    of: (value, length) => sum(scaledArea(value, length)),
    merged: sum("area"),
  },
  value_sum: { of: (value) => sum(value), merged: sum("value_sum") },
  low_value: { of: (value) => S.call("min", value), merged: S.call("min", "low_value") },
  high_value: { of: (value) => S.call("max", value), merged: S.call("max", "high_value") },
  early_value: {
    of: (value) => S.call("min_by", value, "tstart"),
    merged: S.call("min_by", "early_value", "first_at"),
  },
  late_value: { of: (value) => S.call("max_by", value, "tstart"), merged: S.call("max_by", "late_value", "last_at") },
  all_texts: { of: (value) => S.call("joined_texts", value), merged: S.call("min", "all_texts") },
} satisfies Record<string, { of(value: S.In, length: S.In): Expr; merged: Expr }>;

export type Part = keyof typeof PARTS;

/** Rounding must not push a mean outside the values that it is made of. */
export const meanOf = (area: S.In, ticks: S.In, low: S.In, high: S.In): Expr =>
  S.call("least", S.call("greatest", unscaledArea(S.divide(area, ticks)), low), high);

const STATISTICS: Record<Statistic, { needs: Part[]; value: S.In }> = {
  min: { needs: ["low_value"], value: "low_value" },
  max: { needs: ["high_value"], value: "high_value" },
  mean: {
    needs: ["ticks", "area", "low_value", "high_value"],
    value: meanOf("area", "ticks", "low_value", "high_value"),
  },
  first: { needs: ["first_at", "early_value"], value: "early_value" },
  last: { needs: ["last_at", "late_value"], value: "late_value" },
  opening: { needs: ["first_at", "early_value"], value: S.when(S.eq("first_at", "instance_start"), "early_value") },
  area: { needs: ["area"], value: unscaledArea("area") },
  ticks: { needs: ["ticks"], value: S.cast("ticks", "double") },
  sum: { needs: ["value_sum"], value: "value_sum" },
  count: { needs: ["pieces"], value: S.cast("pieces", "double") },
  texts: { needs: ["all_texts"], value: S.nothing("double") },
  percentile: { needs: ["ticks", "low_value"], value: S.NULL },
  until_min: { needs: ["ticks", "low_value", "first_at"], value: S.NULL },
  until_max: { needs: ["ticks", "low_value", "first_at"], value: S.NULL },
  std: { needs: ["ticks", "low_value"], value: S.NULL },
};

/** Reductions of one formula over one track. Either all of them need the distribution, or none. */
export interface ReductionMember {
  readonly label: string;
  readonly tracks: readonly TrackOf<"reduce">[];
}

export function partsFor(tracks: readonly TrackOf<"reduce">[]): Part[] {
  return unique(tracks.flatMap(({ statistic }) => STATISTICS[statistic].needs));
}

export const isDistribution = ({ tracks }: ReductionMember): boolean => needsDistribution(at(tracks, 0).statistic);

export const mergedParts = (parts: readonly Part[]): Record<string, Expr> =>
  Object.fromEntries(parts.map((part) => [part, PARTS[part].merged]));

const INSTANCE = ["job", "container_id", "instance_start", "instance_end"];

/** Turns summaries into the rows of the members' tracks. Unless `areMerged`, a member may have several for one instance. */
export function finishStatistics<Member extends ReductionMember>(
  { schedule, layout }: Lowering,
  pipeline: Pipeline<Member>,
  summaries: Table,
  areMerged = false,
): Query {
  const tracks = pipeline.members.flatMap((member) => member.tracks);
  const isDistributed = isDistribution(at(pipeline.members, 0));
  const wanted = pipeline.members.flatMap((member, index) =>
    member.tracks.map((track) => {
      const [numerator, denominator] = toFraction(toDecimal(track.share ?? 0));
      const share = isDistributed ? { share_of: numerator, share_in: denominator * 100n } : undefined;
      return {
        wanted_job: index + 1,
        node: schedule.numberOf(track),
        statistic_name: S.text(track.statistic),
        ...share,
      };
    }),
  );
  const joins = [S.join(S.values(wanted), "w", S.eq("w.wanted_job", "job"))];
  const identity = ["node", "container_id", { tstart: "instance_start", tend: "instance_end" }];
  const isNamed = (statistic: Statistic): Expr => S.eq("statistic_name", S.text(statistic));
  const finish = (rows: Query): Query =>
    S.selectAll(
      pipeline.relations.add(`${pipeline.name}_statistics`, rows),
      S.or(S.isNotNull("value"), S.isNotNull("text_value")),
    );

  if (!isDistributed) {
    const parts = partsFor(tracks);
    const merged = areMerged
      ? summaries
      : pipeline.add("summary", S.select([...INSTANCE, mergedParts(parts)], { from: summaries, groupBy: INSTANCE }));
    const value = S.cases(
      unique(tracks.map(({ statistic }) => statistic)).map((name) => [isNamed(name), STATISTICS[name].value]),
    );
    const text = parts.includes("all_texts") ? { text_value: "all_texts" } : NO_TEXT;
    const rows = S.select([...identity, { value }, text], { from: merged, joins });
    return finish(tracks.some(mayOverflow) ? withOverflowsSetAside(rows) : rows);
  }

  const whole = S.window(INSTANCE);
  const extremes = (["min", "max"] as const).filter((end) =>
    tracks.some(({ statistic }) => statistic === `until_${end}`),
  );
  const windows = {
    ticks_so_far: S.cast(S.over(S.window(INSTANCE, ["low_value"], "so far"), "sum", "ticks"), "decimal"),
    all_ticks: S.cast(S.over(whole, "sum", "ticks"), "decimal"),
    mean_value: unscaledArea(
      S.divide(
        S.over(whole, "sum", S.multiply("low_value", S.multiply("ticks", S.double(1 / AREA_SCALE)))),
        S.over(whole, "sum", "ticks"),
      ),
    ),
    value_scale: scaleForSquares(S.over(whole, "max", S.call("abs", "low_value"))),
    ...Object.fromEntries(extremes.map((end) => [`${end}_value`, S.over(whole, end, "low_value")])),
  };
  const cumulated = pipeline.add("distribution", S.select(["*", windows], { from: summaries }));
  const deviation = S.subtract(S.multiply("low_value", "value_scale"), S.multiply("mean_value", "value_scale"));
  const variance = S.divide(sum(S.multiply(S.multiply(deviation, deviation), "ticks")), sum("ticks"));
  const std = S.when(
    S.eq(S.call("min", "low_value"), S.call("max", "low_value")),
    S.double(0),
    finite(S.divide(S.call("sqrt", variance), S.call("min", "value_scale"))),
  );
  const isReached = S.ge(S.multiply("ticks_so_far", "share_in"), S.multiply("all_ticks", "share_of"));
  const start = S.when(S.eq("instance_start", ALL_TIME.tstart), "span_start", "instance_start");
  const until = extremes.map((end): [Expr, Expr] => [
    isNamed(`until_${end}`),
    S.cast(S.call("min", S.when(S.eq("low_value", `${end}_value`), S.subtract("first_at", start))), "double"),
  ]);
  const value = S.cases([[isNamed("std"), std], ...until], S.call("min", S.when(isReached, "low_value")));
  const spans = S.select([{ span_owner: "container_id" }, "span_start"], { from: layout.scratch("containers") });
  return finish(
    S.select([...identity, { value }, NO_TEXT], {
      from: cumulated,
      joins: [...joins, until.length > 0 ? S.join(spans, "c", S.eq("span_owner", "container_id")) : undefined],
      groupBy: ["node", "statistic_name", ...INSTANCE],
    }),
  );
}

/** A factor for values up to this size. The squares of very large values would overflow, and those of very small ones vanish. */
export function scaleForSquares(size: Expr): Expr {
  return S.cases(
    [
      [S.gt(size, S.double(1e100)), S.double(2 ** -600)],
      [S.lt(size, S.double(1e-100)), S.double(2 ** 600)],
    ],
    S.double(1),
  );
}

export const mayOverflow = ({ statistic }: TrackOf<"reduce">): boolean => statistic === "area" || statistic === "sum";

/** A total that is too large for a double gets the negative of its node. So no step reads it, but the run can warn of it. */
function withOverflowsSetAside(rows: Query): Query {
  const node = S.when(S.not(S.call("is_finite", "value")), S.subtract(0, "node"), "node");
  return S.select([{ node }, ...TRACK_COLUMNS.slice(1), "text_value"], { from: rows });
}
