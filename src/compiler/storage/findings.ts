import { placeOf } from "../../base/diagnostics/source.js";
import { at } from "../../base/support/collections.js";
import { LIMITS } from "../../base/support/limits.js";
import { plural } from "../../base/support/text.js";
import { alternativesOf } from "../../language/ir/track.js";
import * as S from "../../sql/build.js";
import type { Expr, Query, Relation } from "../../sql/tree.js";
import type { Lowering } from "../signals/context.js";
import { Relations } from "../signals/rows/relations.js";
import { channelTags, resolvedChannels } from "../signals/silver/channels.js";
import { selectedContainers } from "../signals/silver/containers.js";
import { attributeFindings } from "./attribute-findings.js";
import { quantityFindings, selectorNames } from "./quantity-findings.js";
import { type Finding, inContainers, logFindings } from "./run-log.js";

const { countWhere, expr } = S;
export const exampleWhere = (test: S.In, value: S.In = "container_id"): Expr => S.call("min", S.when(test, value));

/** Whether `a` is over 100 times `b`. That suggests a wrong time unit, since those differ by a factor of 1000 or more. */
export const isFarLarger = (a: S.In, b: S.In): Expr =>
  S.gt(S.cast(a, "double"), S.multiply(S.cast(b, "double"), S.double(100)));

export const UNIT_FIX = "Set query_engine.time_unit, container_time_unit and time_origin to match the data.";

/** The findings that need only the small tables. They are made before anything is written. */
export function sourceFindings(lowering: Lowering): Query {
  const relations = new Relations();
  const containers = relations.add("selected_containers", selectedContainers(lowering));
  const queries = [
    containerFindings(lowering, containers),
    ...windowFindings(lowering, containers),
    ...attributeFindings(lowering, relations),
  ];
  if (lowering.report.channels.length > 0) {
    const channels = relations.add("resolved_channels", resolvedChannels(lowering, containers));
    queries.push(
      channelFindings(lowering, channels),
      ...quantityFindings(lowering, channels),
      ...nearMisses(lowering, containers),
    );
  }
  return relations.finish(S.unionAll(queries));
}

function containerFindings(lowering: Lowering, containers: Relation): Query {
  const length = S.subtract("span_end", "span_start");
  const lacksSpan = S.not(S.call("coalesce", S.gt(length, 0), false));
  const isComparable = S.and(S.gt(length, 0), S.gt("clock_length", 0));
  const perId = S.select(["*", { id_count: S.over(S.window(["container_id"]), "count", "*") }], { from: containers });
  const isInvalid = S.or(S.isNull("container_id"), S.gt("id_count", 1));
  const counts = {
    container_count: S.call("count", "*"),
    invalid_count: countWhere(isInvalid),
    invalid_example: S.shown(exampleWhere(isInvalid), "NULL"),
    spanless_count: countWhere(lacksSpan),
    spanless_example: exampleWhere(lacksSpan),
    undated_count: countWhere(S.isNull("last_modified")),
    // As seconds since 1970, this is past the year 5000.
    futuristic_count: countWhere(
      S.gt(S.cast("span_start", "double"), S.double(1e11 * lowering.settings.source.ticksPerSecond)),
    ),
    comparable_count: countWhere(isComparable),
    contradicting_count: countWhere(
      S.and(isComparable, S.or(isFarLarger(length, "clock_length"), isFarLarger("clock_length", length))),
    ),
  };
  const { lastModifiedColumn, containerTimeUnit } = lowering.settings.source;
  const hasSummaries = lowering.report.definitions.some(({ kind }) => kind === "summary");
  const findings: Finding[] = [
    {
      kind: "noContainers",
      applies: S.eq("container_count", 0),
      message: ["No container is selected: container_metrics is empty, or the filters let none through."],
    },
    {
      kind: "invalidContainerId",
      applies: S.gt("invalid_count", 0),
      message: [
        "Each row of container_metrics needs an id of its own, but ",
        expr("invalid_example"),
        " is repeated or missing.",
      ],
    },
    {
      kind: "emptySpan",
      applies: S.gt("spanless_count", 0),
      message: [
        "The span is missing or empty",
        ...inContainers("spanless_count", "spanless_example"),
        hasSummaries ? ". They have no windows, and summaries leave them out." : ". They have no windows.",
      ],
    },
    {
      kind: "timeUnitContradiction",
      applies: S.and(S.gt("comparable_count", 0), S.eq("contradicting_count", "comparable_count")),
      message: [`Read as ${containerTimeUnit}, start_ts and stop_ts contradict start_dt and stop_dt. ${UNIT_FIX}`],
    },
    {
      kind: "timeUnitContradiction",
      applies: S.and(S.gt("container_count", 0), S.eq("futuristic_count", "container_count")),
      message: [`Read as ${containerTimeUnit}, every container starts after the year 5000. ${UNIT_FIX}`],
    },
    {
      kind: "noLastModified",
      applies: S.and(lowering.mode.kind === "incremental", S.gt("undated_count", 0)),
      message: [
        `container_metrics has no ${lastModifiedColumn} for `,
        expr("undated_count"),
        " of the containers, so changes to their samples go unnoticed. Fill it, or set incremental.silver_last_modified_column.",
      ],
    },
  ];
  const count = { entry: "containers", amount: "container_count" } as const;
  return logFindings(findings, S.select([counts], { from: perId }), undefined, count);
}

/** The number of windows follows from the spans, so too many are refused before any is computed. */
function windowFindings({ schedule }: Lowering, containers: Relation): Query[] {
  const rows = schedule.tracks.flatMap((track) => {
    if (track.kind !== "grid" || track.of.kind !== "input" || track.of.track.kind !== "span") return [];
    const { stepId, span } = at(schedule.usersOf(track), 0);
    return [
      {
        step_id: S.text(stepId),
        step_text: S.text(`${stepId} (${placeOf(span)})`),
        window_length: S.double(Number(track.step)),
      },
    ];
  });
  if (rows.length === 0) return [];
  const longest = S.select([{ longest_span: S.call("max", S.subtract("span_end", "span_start")) }], {
    from: containers,
  });
  const finding: Finding = {
    kind: "tooManyCells",
    applies: S.gt(S.divide("longest_span", "window_length"), LIMITS.cells),
    message: [
      expr("step_text"),
      ` would cut a container into more than ${plural(LIMITS.cells, "window")}. Choose longer ones.`,
    ],
  };
  return [
    logFindings(
      [finding],
      S.select(["*"], { from: [longest, "l"], joins: [S.crossJoin(S.values(rows), "w")] }),
      "step_id",
    ),
  ];
}

export function selectorRows({ report, schedule }: Lowering): Relation {
  return S.values(
    report.channels.map((use) => ({
      node: schedule.numberOf(use.track),
      ...selectorNames(use),
      is_optional: use.optional,
      declared_unit: S.text(use.unit),
    })),
  );
}

function channelFindings(lowering: Lowering, channels: Relation): Query {
  const differs = S.and(S.ne("unit", "declared_unit"), S.ne("unit", S.text("")), S.isNotNull("factor"));
  const inconvertible = S.and(S.isNotNull("container_id"), S.isNull("factor"));
  const counts = {
    found_count: S.call("count", "container_id"),
    ambiguous_count: countWhere(S.gt("matched", 1)),
    ambiguous_example: exampleWhere(S.gt("matched", 1)),
    other_unit: exampleWhere(differs, "unit"),
    failed_conversion: exampleWhere(inconvertible, "unit"),
  };
  const own = ["selector_key", "selector_text", "is_optional", "declared_unit"];
  const perSelector = S.select([...own, counts], {
    from: [selectorRows(lowering), "s"],
    joins: [S.leftJoin(channels, "r", S.matching("r", "s", "node"))],
    groupBy: own,
  });
  const selector = expr("selector_text");
  const findings: Finding[] = [
    {
      kind: "unknownChannel",
      applies: S.and(S.eq("found_count", 0), S.not("is_optional")),
      message: [selector, " matches no channel in any selected container."],
    },
    {
      kind: "ambiguousChannel",
      applies: S.gt("ambiguous_count", 0),
      message: [
        selector,
        " matches several channels",
        ...inContainers("ambiguous_count", "ambiguous_example"),
        ". The lowest channel id is taken.",
      ],
    },
    {
      kind: "unitMismatch",
      applies: S.isNotNull("other_unit"),
      message: [
        selector,
        " is declared in ",
        expr("declared_unit"),
        ", but the channel says ",
        expr("other_unit"),
        ". Nothing is converted.",
      ],
    },
    {
      kind: "inconvertibleUnit",
      applies: S.isNotNull("failed_conversion"),
      message: [
        selector,
        " cannot be converted from ",
        expr("failed_conversion"),
        ". The unit_conversion table needs both units in one group.",
      ],
    },
  ];
  return logFindings(findings, perSelector, "selector_key", { entry: "channel", amount: "found_count" });
}

/** A container without a channel simply has no data, which would hide `"Speed "` where the others have `"Speed"`. */
function nearMisses(lowering: Lowering, containers: Relation): Query[] {
  const uses = lowering.report.channels.filter(({ track: { selector } }) => selector.kind !== "alias");
  const rows = uses.flatMap((use) =>
    alternativesOf(use.track.selector)
      .flat()
      .map(([key, value]) => ({
        ...selectorNames(use),
        wanted_key: S.text(key),
        wanted_value: S.text(value),
      })),
  );
  if (rows.length === 0) return [];
  const tags = channelTags(
    lowering.silver,
    uses.flatMap((use) => use.track.selector.tags.map(([key]) => ({ key, use }))),
  );
  const misses = S.select(
    ["w.selector_key", "w.selector_text", "g.container_id", { near_value: S.call("min", "g.tag_value") }],
    {
      from: [tags, "g"],
      joins: [
        S.join(
          S.values(rows),
          "w",
          S.eq("w.wanted_key", "g.tag_key"),
          S.eq(S.call("squeezed", "w.wanted_value"), S.call("squeezed", "g.tag_value")),
        ),
        S.semiJoin(containers, "c", S.matching("c", "g", "container_id")),
      ],
      groupBy: ["w.selector_key", "w.selector_text", "w.wanted_key", "g.container_id"],
      having: S.eq(countWhere(S.eq("w.wanted_value", "g.tag_value")), 0),
    },
  );
  const counts = {
    near_count: S.call("count_distinct", "container_id"),
    near_example: S.call("min", "container_id"),
    near_text: S.call("min_by", "near_value", "container_id"),
  };
  const perSelector = S.select(["selector_key", "selector_text", counts], {
    from: [misses, "m"],
    groupBy: ["selector_key", "selector_text"],
  });
  const message = [
    expr("selector_text"),
    " finds nothing",
    ...inContainers("near_count", "near_example"),
    ', which has "',
    expr("near_text"),
    '" instead.',
  ];
  return [logFindings([{ kind: "nearlyMatchingChannel", applies: true, message }], perSelector, "selector_key")];
}
