import type { Track } from "../../language/ir/track.js";
import * as S from "../../sql/build.js";
import type { Expr, Join, Query, Relation } from "../../sql/tree.js";
import { channelSummaries, containersToCompute, readTracks } from "../signals/compute/read.js";
import type { Lowering } from "../signals/context.js";
import { isSampled } from "../signals/optimizer/formula-facts.js";
import { Relations } from "../signals/rows/relations.js";
import { channelsToRead, isOneOf, sampleRows } from "../signals/silver/samples.js";
import { exampleWhere, isFarLarger, selectorRows, UNIT_FIX } from "./findings.js";
import { type Finding, inContainers, logFindings } from "./run-log.js";

const { countWhere, expr } = S;

const EXTENT = S.subtract("last_end", "first_at");
/** The product of two such values is near the largest double. */
const HUGE_VALUE = 1e150;
const SAMPLES_SORTED_FOR_OVERLAPS = 5_000_000;

/** Findings about the samples and points that this run reads. Undefined if it reads none. */
export function sampleFindings(lowering: Lowering): Query | undefined {
  const { tracks, channels: sampled } = lowering.schedule;
  const channels = tracks.filter(({ kind }) => kind === "channel");
  if (channels.length === 0) return undefined;
  return S.unionAll([emptyChannels(lowering, channels), ...(sampled.length > 0 ? [scanFindings(lowering)] : [])]);
}

/** Samples and points are selected alike, so asking for the wrong kind finds a channel, but no data. */
function emptyChannels(lowering: Lowering, channels: readonly Track[]): Query {
  const points = channels.filter((track) => !isSampled(track));
  const withData = S.unionAll([
    ...(points.length < channels.length
      ? [S.select(["node"], { from: channelSummaries(lowering), where: S.isNotNull("low_value_1") })]
      : []),
    ...(points.length > 0 ? [S.select(["node"], { from: readTracks(lowering, points) })] : []),
  ]);
  const empty = S.select(["selector_key", "selector_text"], {
    from: [selectorRows(lowering), "s"],
    joins: [
      S.semiJoin(channelsToRead(lowering), "r", S.matching("r", "s", "node")),
      S.antiJoin(withData, "d", S.matching("d", "s", "node")),
    ],
    where: S.and(isOneOf(lowering, "s.node", channels), S.not("is_optional")),
  });
  const message = [
    expr("selector_text"),
    " has no data in the containers read. Samples need channel(), and points need point_channel() with their type.",
  ];
  return logFindings([{ kind: "emptyChannel", applies: true, message }], empty, "selector_key");
}

function scanFindings(lowering: Lowering): Query {
  const relations = new Relations();
  const forwards = (value: string): Expr => S.when(S.eq("time_direction", 1), value);
  const extent = {
    ticks: S.call("sum", forwards("ticks")),
    pieces: S.call("sum", "pieces"),
    first_at: S.call("min", forwards("first_at")),
    last_end: S.call("max", forwards("last_end")),
    backward_count: countWhere(S.eq("time_direction", -1)),
    huge_count: countWhere(
      S.or(S.gt("high_value_1", S.double(HUGE_VALUE)), S.lt("low_value_1", S.double(-HUGE_VALUE))),
    ),
  };
  const extents = relations.add(
    "channel_extents",
    S.select(["node", "container_id", extent], { from: channelSummaries(lowering), groupBy: ["node", "container_id"] }),
  );

  const overlaps = S.or(S.gt("ticks", EXTENT), S.isNotNull("o.hidden_in"));
  const counts = {
    huge_count: countWhere(S.gt("huge_count", 0)),
    huge_example: exampleWhere(S.gt("huge_count", 0)),
    overlapping_count: countWhere(overlaps),
    overlapping_example: exampleWhere(overlaps),
    backward_count: countWhere(S.gt("backward_count", 0)),
    backward_example: exampleWhere(S.gt("backward_count", 0)),
  };
  const perSelector = S.select(["selector_key", "selector_text", counts], {
    from: [extents, "e"],
    joins: [
      S.join(selectorRows(lowering), "s", S.matching("s", "e", "node")),
      S.leftJoin(
        hiddenOverlaps(lowering, extents),
        "o",
        S.eq("o.node", "e.node"),
        S.eq("o.hidden_in", "e.container_id"),
      ),
    ],
    groupBy: ["selector_key", "selector_text"],
  });
  const ofChannels: Finding[] = [
    {
      kind: "overlappingSamples",
      applies: S.gt("overlapping_count", 0),
      message: [
        "Samples of ",
        expr("selector_text"),
        " overlap",
        ...inContainers("overlapping_count", "overlapping_example"),
        ". Their results may count that time twice.",
      ],
    },
    {
      kind: "backwardSamples",
      applies: S.gt("backward_count", 0),
      message: [
        "Samples of ",
        expr("selector_text"),
        " end before they start, or lack a time,",
        ...inContainers("backward_count", "backward_example"),
        ". They are dropped.",
      ],
    },
    {
      kind: "overflow",
      applies: S.gt("huge_count", 0),
      message: [
        "Samples of ",
        expr("selector_text"),
        ` have values beyond ±${HUGE_VALUE}`,
        ...inContainers("huge_count", "huge_example"),
        ". What overflows in arithmetic counts as no data. If a logger marks missing values so, leave them out with where().",
      ],
    },
  ];

  return relations.finish(
    S.unionAll([logFindings(ofChannels, perSelector, "selector_key"), spanFindings(lowering, extents)]),
  );
}

/**
 * An overlap usually shows in that a channel's samples last longer than its extent. Gaps can hide that, and then only a
 * sort finds the overlap. To stay cheap, this sorts a limited number of samples.
 */
function hiddenOverlaps(lowering: Lowering, extents: Relation): Query {
  const { schedule, settings, silver } = lowering;
  if (settings.source.isRaw) return S.noRows({ node: "int", hidden_in: silver.containerIdType });
  const owner = ["node", "container_id"];
  const withGaps = S.select(
    [...owner, { samples_so_far: S.over(S.window([], ["pieces", ...owner], "so far"), "sum", "pieces") }],
    {
      from: extents,
      where: S.lt("ticks", EXTENT),
    },
  );
  const previousEnd = S.over(S.window(owner, ["tstart", "tend"]), "lag", "tend");
  const ordered = S.select([...owner, "tstart", { previous_end: previousEnd }], {
    from: [sampleRows(lowering, schedule.channels), "x"],
    joins: [
      S.semiJoin(
        S.selectAll(withGaps, S.le("samples_so_far", SAMPLES_SORTED_FOR_OVERLAPS)),
        "g",
        S.matching("g", "x", ...owner),
      ),
    ],
    where: S.gt("tend", "tstart"),
  });
  return S.select(["node", { hidden_in: "container_id" }], {
    from: ordered,
    where: S.gt("previous_end", "tstart"),
    distinct: true,
  });
}

/** One recording with a wrong clock is a warning. If every selected container is far off, the settings are wrong. */
function spanFindings(lowering: Lowering, extents: Relation): Query {
  const { layout, settings } = lowering;
  const isFarOff = S.and(
    S.ge("span_start", 0),
    S.gt("last_end", 0),
    S.or(
      isFarLarger("span_start", "last_end"),
      isFarLarger("first_at", "span_end"),
      isFarLarger(EXTENT, S.subtract("span_end", "span_start")),
    ),
  );
  const isOutside = S.or(isFarOff, S.le("last_end", "span_start"), S.ge("first_at", "span_end"));
  const counts = {
    compared_count: S.call("count", "*"),
    far_count: countWhere(isFarOff),
    outside_count: S.call("count_distinct", S.when(isOutside, "e.container_id")),
    outside_example: exampleWhere(isOutside, "e.container_id"),
  };
  const compared = S.select([counts], {
    from: [extents, "e"],
    joins: [S.join(layout.scratch("containers"), "c", S.matching("c", "e", "container_id"))],
    where: S.and(S.gt("span_end", "span_start"), S.isNotNull("ticks")),
  });
  const counting = (name: string, from: Relation): Join =>
    S.crossJoin(S.select([{ [name]: S.call("count", "*") }], { from }), name);
  const scope =
    lowering.mode.kind === "incremental"
      ? [
          counting("read_count", containersToCompute(lowering)),
          counting("selected_count", layout.scratch("containers")),
        ]
      : [];
  const isWrong = S.and(
    S.gt("compared_count", 0),
    S.eq("far_count", "compared_count"),
    scope.length === 0 || S.eq("read_count", "selected_count"),
  );
  const readAs = `Read as ${settings.source.timeUnit}, `;
  const findings: Finding[] = [
    {
      kind: "timeUnitContradiction",
      applies: isWrong,
      message: [`${readAs}the samples lie far outside the spans of their containers. ${UNIT_FIX}`],
    },
    {
      kind: "samplesOutsideSpan",
      applies: S.and(S.gt("outside_count", 0), S.not(isWrong)),
      message: [
        `${readAs}samples lie outside the span`,
        ...inContainers("outside_count", "outside_example"),
        ". Check their clock, time unit and time origin.",
      ],
    },
  ];
  return logFindings(findings, S.select(["*"], { from: [compared, "x"], joins: scope }));
}
