import { at, groupBy, indexes, present } from "../../../base/support/collections.js";
import { type Formula, inputsOf } from "../../../language/ir/formula.js";
import { needsDistribution, type Track, type TrackOf } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import type { Operator, Sorted } from "../optimizer/operators.js";
import type { Relations } from "../rows/relations.js";
import { RowProgram } from "../rows/row-program.js";
import { SIDES } from "./align.js";
import { ALL_TIME, NO_TEXT, readTracks } from "./read.js";
import {
  finishStatistics,
  isDistribution,
  LENGTH,
  mergedParts,
  PARTS,
  type Part,
  partsFor,
  type ReductionMember,
} from "./statistics.js";
import { type Timeline, timelines } from "./timeline.js";

export interface Member extends ReductionMember {
  readonly formulas: readonly [Formula];
  readonly within: Track | undefined;
  readonly stretched: readonly Track[];
}

export const WHOLE_CONTAINER = { instance_start: ALL_TIME.tstart, instance_end: ALL_TIME.tend };

/** The statistics of one formula over one track share their pieces. */
export function reductionMembers({ schedule }: Lowering, reductions: readonly Sorted<TrackOf<"reduce">>[]): Member[] {
  const groups = groupBy(reductions, ({ consumer: { of, over, statistic } }) =>
    [of.key, over.key, needsDistribution(statistic)].join(),
  );
  return [...groups.values()].map((group) => {
    const { consumer: first, stretched } = at(group, 0);
    return {
      label: schedule.nameOf(first),
      tracks: group.map(({ consumer }) => consumer),
      formulas: [first.of],
      within: first.over.kind === "always" ? undefined : first.over,
      stretched: group.every((each) => each.stretched.length > 0) ? stretched : [],
    };
  });
}

const repeatsInstants = ({ formulas }: Member): boolean => inputsOf(...formulas).some(({ mayOverlap }) => mayOverlap);

export function lowerReductions(
  lowering: Lowering,
  operator: Operator,
  relations: Relations,
  reductions: readonly Sorted<TrackOf<"reduce">>[],
): Query[] {
  const kindOf = (member: Member): string =>
    [isDistribution(member), member.within?.mayOverlap, repeatsInstants(member), member.formulas[0].type].join();
  return timelines(lowering, operator, relations, reductionMembers(lowering, reductions), kindOf).map((pipeline) => {
    const member = at(pipeline.members, 0);
    if (member.within?.mayOverlap)
      return finishStatistics(lowering, pipeline, overlappingSummaries(lowering, pipeline));
    const instance = member.within
      ? { instance_start: "instance_start", instance_end: "instance_end" }
      : WHOLE_CONTAINER;
    const summaries = summarise(pipeline, pipeline.pieces(), instance);
    return finishStatistics(lowering, pipeline, summaries, !repeatsInstants(member));
  });
}

const partsOf = (pipeline: Timeline<Member>): Part[] => partsFor(pipeline.members.flatMap(({ tracks }) => tracks));

function summarise(pipeline: Timeline<Member>, pieces: Table, keys: Record<string, S.In>): Table {
  const member = at(pipeline.members, 0);
  const program = new RowProgram();
  const value = program.bind(
    "value",
    pipeline.value("value", program, ({ formulas }) => formulas[0]),
  );
  const parts = partsOf(pipeline);
  // Of several values at one instant the lowest counts as first, so such instants are summarised one by one.
  const byInstant = repeatsInstants(member) && (parts.includes("first_at") || parts.includes("last_at"));
  const tieBreaks: Partial<Record<Part, Part>> = byInstant
    ? { early_value: "low_value", late_value: "high_value" }
    : {};
  const summary = Object.fromEntries(parts.map((part) => [part, PARTS[tieBreaks[part] ?? part].of(value, LENGTH)]));
  const groups = Object.values(keys).filter((key) => typeof key === "string");
  return pipeline.add(
    "summaries",
    S.select(["job", "container_id", keys, summary], {
      from: program.apply(pipeline.relations, pipeline.name, pieces),
      where: S.isNotNull(value),
      groupBy: [
        "job",
        "container_id",
        ...groups,
        ...(isDistribution(member) ? [value] : []),
        ...(byInstant ? ["tstart"] : []),
      ],
    }),
  );
}

const OWNER = ["node", "container_id"];
const BLOCK_SIZES = S.values(indexes(31).map((power) => ({ block_size: 2 ** power })));

/**
 * Summarises overlapping instances. Time is cut at all their bounds into numbered segments, and each piece is counted once,
 * in its segment. Segments merge into aligned blocks of 1, 2, 4, …, and an instance takes at most two blocks of each
 * size. Joining pieces to instances directly would be quadratic where many instances cover the same time.
 */
function overlappingSummaries(lowering: Lowering, pipeline: Timeline<Member>): Table {
  const t = S.when("is_end", "tend", "tstart");
  const bounds = pipeline.add(
    "bounds",
    S.select(
      [...OWNER, "tstart", "tend", { t, bound_number: S.cast(S.over(S.window(OWNER, [t]), "dense_rank"), "bigint") }],
      {
        from: readTracks(
          lowering,
          pipeline.members.map(({ within }) => present(within)),
        ),
        joins: [S.crossJoin(SIDES, "e")],
      },
    ),
  );
  const following = S.select(["*", { next_t: S.over(S.window(OWNER, ["t"]), "lead", "t") }], {
    from: S.select([...OWNER, "t", "bound_number"], { from: bounds, distinct: true }),
  });
  const segments = S.select(
    [
      { segment_node: S.subtract(0, "node") },
      "container_id",
      "t",
      "next_t",
      { value: S.cast("bound_number", "double") },
      NO_TEXT,
    ],
    {
      from: following,
      where: S.isNotNull("next_t"),
    },
  );
  pipeline.column("over_node", ({ within }) => lowering.schedule.numberOf(present(within)));
  const bySegment = summarise(pipeline, pipeline.pieces(segments), { over_node: "over_node", segment_number: "v1" });

  const ranges = S.select(
    [
      ...OWNER,
      "tstart",
      "tend",
      { low_bound: S.call("min", "bound_number"), high_bound: S.call("max", "bound_number") },
    ],
    {
      from: bounds,
      groupBy: [...OWNER, "tstart", "tend"],
    },
  );
  const low = S.call("integer_divide", S.subtract(S.add("low_bound", "block_size"), 1), "block_size");
  const high = S.call("integer_divide", "high_bound", "block_size");
  const covers = pipeline.add(
    "covers",
    S.select([...OWNER, "tstart", "tend", "block_size", { block_number: S.when("is_end", S.subtract(high, 1), low) }], {
      from: ranges,
      joins: [S.crossJoin(BLOCK_SIZES, "b"), S.crossJoin(SIDES, "e")],
      where: S.and(S.lt(low, high), S.eq(S.remainder(S.when("is_end", high, low), 2), 1)),
    }),
  );
  const parts = partsOf(pipeline);
  const block = S.call("integer_divide", S.cast("segment_number", "bigint"), "z.block_size");
  const keys = ["s.job", "z.node", "z.container_id", "z.block_size"];
  const blocks = pipeline.add(
    "blocks",
    S.select([...keys, { block_number: block }, mergedParts(parts)], {
      from: [bySegment, "s"],
      joins: [
        S.join(
          S.select([...OWNER, "block_size"], { from: covers, distinct: true }),
          "z",
          S.eq("z.node", "s.over_node"),
          S.matching("z", "s", "container_id"),
        ),
      ],
      groupBy: [...keys, block, ...(isDistribution(at(pipeline.members, 0)) ? ["s.low_value"] : [])],
    }),
  );
  return pipeline.add(
    "covered",
    S.select(["b.job", "b.container_id", { instance_start: "c.tstart", instance_end: "c.tend" }, ...parts], {
      from: [blocks, "b"],
      joins: [S.join(covers, "c", S.matching("c", "b", ...OWNER, "block_size", "block_number"))],
    }),
  );
}
