import { at, groupBy } from "../../../base/support/collections.js";
import type { Formula } from "../../../language/ir/formula.js";
import type { Swing, TrackOf } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Expr, Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import type { Operator } from "../optimizer/operators.js";
import type { Relations } from "../rows/relations.js";
import { RowProgram } from "../rows/row-program.js";
import { finite } from "../silver/conversions.js";
import { NO_TEXT, TRACK_COLUMNS } from "./read.js";
import { type Timeline, timelines } from "./timeline.js";

// Prominences and rainflow cycles, without a stack.
//
// Both follow from one search. From each peak, go left and right until the signal is higher than the peak, and note the
// lowest value on the way: the peak's two *bases*. The prominence is the height above the higher base. If the search ended
// at a higher value on that side, the peak closes a rainflow cycle with that base. Otherwise it belongs to the residue, and
// has half a cycle with each base (Rychlik, 1987, shows that this equals the count of ASTM E1049).
//
// The searches are made for all peaks at once. The peaks are numbered, and cut into blocks of 1, 2, 4 and so on. For each
// size, neighbouring blocks form pairs, and a peak whose search reaches the middle of its pair continues it in the other
// block. The sizes do not depend on each other, so two sorts serve them all, and n peaks cost n log n in any order.

interface Member {
  readonly label: string;
  readonly formulas: readonly [Formula];
  readonly tracks: readonly TrackOf<"swings">[];
}

const countsCycles = ({ gives }: TrackOf<"swings">): boolean => gives !== "prominence";

const OWNER = ["job", "container_id"];
const IN_TIME = S.window(OWNER, ["tstart"]);

export function lowerSwings(
  lowering: Lowering,
  operator: Operator,
  relations: Relations,
  all: readonly TrackOf<"swings">[],
): Query[] {
  const members = [...groupBy(all, (track) => `${track.of.key} ${countsCycles(track)}`).values()].map(
    (tracks): Member => ({ label: lowering.schedule.nameOf(at(tracks, 0)), formulas: [at(tracks, 0).of], tracks }),
  );
  return timelines(lowering, operator, relations, members).map((pipeline) => {
    const isCycles = pipeline.parameter("counts_cycles", ({ tracks }) => countsCycles(at(tracks, 0)));
    const peaks = numberedPeaks(pipeline, isCycles);
    return swingRows(lowering, pipeline, basesOf(pipeline, reachingTheMiddle(pipeline, peaks)));
  });
}

/** A row for each local maximum, with the valleys beside it. A maximum at either end lacks one of them. */
function numberedPeaks(pipeline: Timeline<Member>, isCycles: Expr): Table {
  const pieces = pipeline.pieces();
  const program = new RowProgram();
  const value = program.bind(
    "value",
    pipeline.value("value", program, ({ formulas }) => formulas[0]),
  );
  const kept = [...OWNER, "is_cycles", "tstart", "height"];
  const series = S.select([...OWNER, { is_cycles: isCycles }, "tstart", { height: value }], {
    from: program.apply(pipeline.relations, pipeline.name, pieces),
    where: S.isNotNull(value),
  });
  const before = { height_before: S.over(IN_TIME, "lag", "height") };
  const after = { height_after: S.over(IN_TIME, "lead", "height") };
  const changes = S.selectAll(
    pipeline.add("series", S.select([...kept, before], { from: series })),
    S.not(S.same("height", "height_before")),
  );
  const isHigher = (other: string): Expr => S.gt("height", other);
  const turns = S.selectAll(
    pipeline.add("changes", S.select([...kept, "height_before", after], { from: changes })),
    S.call("coalesce", S.eq(isHigher("height_before"), isHigher("height_after")), true),
  );
  // Peaks and valleys alternate, so half of a turning point's number counts the peaks before it.
  const numbers = {
    peak_number: S.call("integer_divide", S.subtract(S.cast(S.over(IN_TIME, "row_number"), "bigint"), 1), 2),
    turn_count: S.over(S.window(OWNER), "count", "*"),
  };
  const valleys = { left_valley: before.height_before, right_valley: after.height_after };
  return pipeline.add(
    "peaks",
    S.selectAll(
      pipeline.add("turns", S.select([...kept, valleys, numbers], { from: turns })),
      S.gt("height", S.call("coalesce", "left_valley", "right_valley")),
    ),
  );
}

const PEAK = [...OWNER, "is_cycles", "tstart", "height", "left_valley", "right_valley"];
const PAIR = [...OWNER, "block_size", "pair_number"];

/**
 * For each size, the peaks with no higher one between them and the middle of their pair. `own_base` is the lowest value on
 * that way. For cycles, the later of two equal peaks counts as higher. For prominences, each looks past the other.
 */
function reachingTheMiddle(pipeline: Timeline<Member>, peaks: Table): Table {
  // The last size has blocks that hold at least half of the peaks.
  const lastPower = S.cast(
    S.call("floor", S.divide(S.call("ln", S.divide("turn_count", S.double(2))), S.double(Math.LN2 - 1e-9))),
    "int",
  );
  const powers = S.select([...PEAK, "peak_number", { size_power: S.call("series", 0, lastPower) }], { from: peaks });
  const sized = S.select(["*", { block_size: S.cast(S.call("pow", 2, "size_power"), "bigint") }], { from: powers });
  const block = S.call("integer_divide", "peak_number", "block_size");
  const placed = pipeline.add(
    "blocks",
    S.select(
      [
        ...PEAK,
        "peak_number",
        "block_size",
        { pair_number: S.call("integer_divide", block, 2), looks_left: S.eq(S.remainder(block, 2), 1) },
      ],
      { from: sized },
    ),
  );
  const ownBlock = [...PAIR, "looks_left"];
  const outwards = S.window(ownBlock, [S.when("looks_left", "peak_number", S.subtract(0, "peak_number"))], "so far");
  const ways = {
    highest_between: S.over({ ...outwards, frame: "before" }, "max", "height"),
    own_base: S.over(outwards, "min", S.when("looks_left", "left_valley", "right_valley")),
    block_base: S.over(S.window(ownBlock), "min", S.call("least", "left_valley", "right_valley")),
  };
  const passesEqual = S.or("looks_left", S.not("is_cycles"));
  const reaches = S.when(passesEqual, S.ge("height", "highest_between"), S.gt("height", "highest_between"));
  return pipeline.add(
    "reaching",
    S.selectAll(pipeline.add("ways", S.select(["*", ways], { from: placed })), S.call("coalesce", reaches, true)),
  );
}

/** A row for each peak. For each side it has the base, and whether the search ended at a higher value. */
function basesOf(pipeline: Timeline<Member>, reaching: Table): Table {
  // Each peak stands in the sort twice: as an obstacle, and as a searcher that meets the obstacles sorted before it.
  const doubled = S.select(["*", { is_searcher: S.call("series", 0, 1) }], { from: reaching });
  const amongEquals = S.when(S.eq("is_searcher", 1), 1, S.when(S.and("is_cycles", "looks_left"), 0, 2));
  const highestFirst = S.window(PAIR, [S.subtract(S.double(0), "height"), amongEquals], "so far");
  const ofOtherBlock = (of: (isOther: Expr) => Expr): Expr =>
    S.when("looks_left", of(S.not("looks_left")), of(S.expr("looks_left")));
  const found = {
    // Of the higher obstacles, the one nearest to the middle has the highest base.
    obstacle_base: ofOtherBlock((isOther) =>
      S.over(highestFirst, "max", S.when(S.and(isOther, S.eq("is_searcher", 0)), "own_base")),
    ),
    other_base: ofOtherBlock((isOther) => S.over(S.window(PAIR), "min", S.when(isOther, "block_base"))),
  };
  const searched = pipeline.add("searches", S.select(["*", found], { from: doubled }));
  const base = S.call("least", "own_base", S.call("coalesce", "obstacle_base", "other_base"));
  const side = (name: "left" | "right", isMeant: S.In): Record<string, Expr> => ({
    [`${name}_base`]: S.call("least", `${name}_valley`, S.call("min", S.when(isMeant, base))),
    [`is_${name}_closed`]: S.gt(S.call("count", S.when(isMeant, "obstacle_base")), 0),
  });
  return pipeline.add(
    "bases",
    S.select([...PEAK, side("left", "looks_left"), side("right", S.not("looks_left"))], {
      from: searched,
      where: S.eq("is_searcher", 1),
      groupBy: PEAK,
    }),
  );
}

/** The second half cycle of a peak takes the next tick, which no other peak can have, since a valley lies between. */
function swingRows({ schedule }: Lowering, pipeline: Timeline<Member>, bases: Table): Query {
  const wanted = pipeline.members.flatMap(({ tracks }, index) =>
    tracks.flatMap((track) =>
      (countsCycles(track) ? [0, 1] : [0]).map((half) => ({
        wanted_job: index + 1,
        node: schedule.numberOf(track),
        swing_name: S.text(track.gives),
        half_number: half,
      })),
    ),
  );
  const closes = (own: string, other: string): Expr => S.and(`is_${own}_closed`, S.ge(`${own}_base`, `${other}_base`));
  const higherBase = S.when(
    S.and(S.isNotNull("left_base"), S.isNotNull("right_base")),
    S.call("greatest", "left_base", "right_base"),
  );
  const base = S.when(
    S.or(S.not("is_cycles"), closes("left", "right"), closes("right", "left")),
    higherBase,
    S.when(S.eq("half_number", 0), "left_base", "right_base"),
  );
  const halves = pipeline.add(
    "halves",
    S.select(
      [
        "node",
        "container_id",
        "swing_name",
        "height",
        { swing_start: S.add("tstart", "half_number"), swing_base: base },
      ],
      {
        from: bases,
        joins: [S.join(S.values(wanted), "w", S.eq("wanted_job", "job"))],
      },
    ),
  );
  const mean: Swing = "mean";
  const value = S.when(
    S.eq("swing_name", S.text(mean)),
    S.add(S.divide("height", S.double(2)), S.divide("swing_base", S.double(2))),
    finite(S.subtract("height", "swing_base")),
  );
  const rows = S.select(["node", "container_id", { tstart: "swing_start", tend: S.add("swing_start", 1), value }], {
    from: halves,
  });
  return S.select([...TRACK_COLUMNS, NO_TEXT], { from: rows, where: S.isNotNull("value") });
}
