import { at, groupBy, indexes, present } from "../../../base/support/collections.js";
import { type Formula, inputsOf } from "../../../language/ir/formula.js";
import { needsDistribution, type Track, type TrackOf } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import type { Relations } from "../rows/relations.js";
import { RowProgram } from "../rows/row-program.js";
import { ALL_TIME, NO_TEXT, readTracks } from "./read.js";
import {
  finishStatistics,
  isDistribution,
  mergedParts,
  PARTS,
  type Part,
  partsFor,
  type ReductionJob,
} from "./statistics.js";
import { SIDES, type Timeline, timelines } from "./timeline.js";

export interface Job extends ReductionJob {
  readonly formulas: readonly [Formula];
  readonly within: Track | undefined;
  readonly coarse: readonly Track[];
}

export const WHOLE_CONTAINER = { instance_start: ALL_TIME.tstart, instance_end: ALL_TIME.tend };

/** The statistics of one formula over one track share their pieces. */
export function reductionJobs({ schedule }: Lowering, tracks: readonly TrackOf<"reduce">[]): Job[] {
  return [
    ...groupBy(tracks, ({ of, over, statistic }) => [of.key, over.key, needsDistribution(statistic)].join()).values(),
  ].map((group) => {
    const first = at(group, 0);
    return {
      label: schedule.nameOf(first),
      tracks: group,
      formulas: [first.of],
      within: first.over.kind === "always" ? undefined : first.over,
      coarse: group.every((track) => schedule.runsFirst.of(track).length > 0) ? schedule.runsFirst.of(first) : [],
    };
  });
}

const repeatsInstants = ({ formulas }: Job): boolean => inputsOf(...formulas).some(({ mayOverlap }) => mayOverlap);

export function lowerReductions(
  lowering: Lowering,
  relations: Relations,
  tracks: readonly TrackOf<"reduce">[],
): Query[] {
  const kindOf = (job: Job): string =>
    [isDistribution(job), job.within?.mayOverlap, repeatsInstants(job), job.formulas[0].type].join();
  return timelines(lowering, relations, reductionJobs(lowering, tracks), kindOf).map((family) => {
    const { within } = at(family.jobs, 0);
    const summaries = within?.mayOverlap
      ? overlappingSummaries(lowering, family)
      : summarise(
          family,
          family.pieces(),
          within ? { instance_start: "instance_start", instance_end: "instance_end" } : WHOLE_CONTAINER,
        );
    return finishStatistics(lowering, family, summaries);
  });
}

const partsOf = (family: Timeline<Job>): Part[] => partsFor(family.jobs.flatMap(({ tracks }) => tracks));

function summarise(family: Timeline<Job>, pieces: Table, keys: Record<string, S.In>): Table {
  const job = at(family.jobs, 0);
  const program = new RowProgram();
  const value = program.bind(
    "value",
    family.value("value", program, ({ formulas }) => formulas[0]),
  );
  const parts = partsOf(family);
  // Of several values at one instant the lowest counts as first, so such instants are summarised one by one.
  const byInstant = repeatsInstants(job) && (parts.includes("first_at") || parts.includes("last_at"));
  const tieBreaks: Partial<Record<Part, Part>> = byInstant
    ? { early_value: "low_value", late_value: "high_value" }
    : {};
  const summary = Object.fromEntries(parts.map((part) => [part, PARTS[tieBreaks[part] ?? part].of(value)]));
  const groups = Object.values(keys).filter((key) => typeof key === "string");
  return family.add(
    "summaries",
    S.select(["job", "container_id", keys, summary], {
      from: program.apply(family.relations, family.name, pieces),
      where: S.isNotNull(value),
      groupBy: [
        "job",
        "container_id",
        ...groups,
        ...(isDistribution(job) ? [value] : []),
        ...(byInstant ? ["tstart"] : []),
      ],
    }),
  );
}

const OWNER = ["node", "container_id"];
const BLOCK_SIZES = S.values(indexes(31).map((power) => ({ block_size: 2 ** power })));

/**
 * Overlapping instances. Time is cut at all their bounds into numbered segments, and each piece is counted once,
 * in its segment. Segments merge into aligned blocks of 1, 2, 4, …, and an instance takes at most two blocks of each
 * size. Joining pieces to instances directly would be quadratic where many instances cover the same time.
 */
function overlappingSummaries(lowering: Lowering, family: Timeline<Job>): Table {
  const t = S.when("is_end", "tend", "tstart");
  const bounds = family.add(
    "bounds",
    S.select(
      [...OWNER, "tstart", "tend", { t, bound_number: S.cast(S.over(S.window(OWNER, [t]), "dense_rank"), "bigint") }],
      {
        from: readTracks(
          lowering,
          family.jobs.map(({ within }) => present(within)),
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
  family.column("over_node", ({ within }) => lowering.schedule.numberOf(present(within)));
  const bySegment = summarise(family, family.pieces(segments), { over_node: "over_node", segment_number: "v1" });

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
  const covers = family.add(
    "covers",
    S.select([...OWNER, "tstart", "tend", "block_size", { block_number: S.when("is_end", S.subtract(high, 1), low) }], {
      from: ranges,
      joins: [S.crossJoin(BLOCK_SIZES, "b"), S.crossJoin(SIDES, "e")],
      where: S.and(S.lt(low, high), S.eq(S.remainder(S.when("is_end", high, low), 2), 1)),
    }),
  );
  const parts = partsOf(family);
  const block = S.call("integer_divide", S.cast("segment_number", "bigint"), "z.block_size");
  const keys = ["s.job", "z.node", "z.container_id", "z.block_size"];
  const blocks = family.add(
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
      groupBy: [...keys, block, ...(isDistribution(at(family.jobs, 0)) ? ["s.low_value"] : [])],
    }),
  );
  return family.add(
    "covered",
    S.select(["b.job", "b.container_id", { instance_start: "c.tstart", instance_end: "c.tend" }, ...parts], {
      from: [blocks, "b"],
      joins: [S.join(covers, "c", S.matching("c", "b", ...OWNER, "block_size", "block_number"))],
    }),
  );
}
