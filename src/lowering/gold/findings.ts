import type { SilverTable } from "../../config/settings.js";
import { placeOf } from "../../diagnostics/source.js";
import { describeSelector } from "../../ir/track.js";
import * as S from "../../sql/build.js";
import type { Expr, Query, Relation } from "../../sql/tree.js";
import { at, present } from "../../support/collections.js";
import { LIMITS } from "../../support/limits.js";
import { plural } from "../../support/text.js";
import type { Lowering } from "../context.js";
import { Relations } from "../rows/relations.js";
import { resolvedChannels } from "../silver/channels.js";
import { lastModifiedOf, selectedContainers } from "../silver/containers.js";
import { TYPE_PATTERNS } from "../silver/snapshot.js";
import { ANY_KIND, NUMBER_KINDS, type UsedColumn } from "../silver/tables.js";
import { type Finding, logFindings, logRows } from "./run-log.js";

const { expr } = S;
export const countWhere = (test: S.In): Expr => S.call("count", S.when(test, 1));
export const exampleWhere = (test: S.In, value: S.In = "container_id"): Expr => S.call("min", S.when(test, value));
export const inContainers = (count: string, example: string): (string | Expr)[] => [
  " in ",
  expr(count),
  " of the containers, such as ",
  expr(example),
];

/** Units of time differ by a factor of 1000 or more. */
export const dwarfs = (a: S.In, b: S.In): Expr =>
  S.gt(S.cast(a, "double"), S.multiply(S.cast(b, "double"), S.double(100)));

export const UNIT_FIX = "Set query_engine.time_unit, container_time_unit and time_origin to match the data.";

/** What can be known from the small tables, before anything is written. */
export function sourceFindings(lowering: Lowering): Query {
  const relations = new Relations();
  const containers = relations.add("selected_containers", selectedContainers(lowering));
  const queries = [...containerFindings(lowering, containers), ...windowFindings(lowering, containers)];
  if (lowering.report.channels.length > 0) {
    queries.push(channelFindings(lowering, relations.add("resolved_channels", resolvedChannels(lowering, containers))));
  }
  return relations.finish(S.unionAll(queries));
}

function containerFindings(lowering: Lowering, containers: Relation): Query[] {
  const length = S.subtract("span_end", "span_start");
  const lacksSpan = S.not(S.call("coalesce", S.gt(length, 0), false));
  const isComparable = S.and(S.gt(length, 0), S.gt("clock_length", 0));
  const perId = S.select(["*", { id_count: S.over(S.window(["container_id"]), "count", "*") }], { from: containers });
  const isInvalid = S.or(S.isNull("container_id"), S.gt("id_count", 1));
  const counts = {
    container_count: S.call("count", "*"),
    ...{
      invalid_count: countWhere(isInvalid),
      invalid_example: S.shown(exampleWhere(isInvalid), "NULL"),
    },
    ...{ spanless_count: countWhere(lacksSpan), spanless_example: exampleWhere(lacksSpan) },
    comparable_count: countWhere(isComparable),
    contradicting_count: countWhere(
      S.and(isComparable, S.or(dwarfs(length, "clock_length"), dwarfs("clock_length", length))),
    ),
  };
  const { lastModifiedColumn, containerTimeUnit } = lowering.settings.source;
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
        ". They have no windows.",
      ],
    },
    {
      kind: "timeUnitContradiction",
      applies: S.and(S.gt("comparable_count", 0), S.eq("contradicting_count", "comparable_count")),
      message: [`Read as ${containerTimeUnit}, start_ts and stop_ts contradict start_dt and stop_dt. ${UNIT_FIX}`],
    },
    {
      kind: "noLastModified",
      applies: lowering.mode.kind === "incremental" && lastModifiedOf(lowering) === undefined,
      message: [
        `container_metrics has no column ${lastModifiedColumn}, so changed samples go unnoticed. Set incremental.silver_last_modified_column.`,
      ],
    },
  ];
  return [
    logFindings(findings, S.select([counts], { from: perId })),
    logRows("containers", { amount: S.call("count", "*") }, { from: containers }),
  ];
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
    report.channels.map(({ track, span, optional, unit }) => ({
      node: schedule.numberOf(track),
      selector_key: S.text(track.key.slice(0, 16)),
      selector_text: S.text(`${describeSelector(track.selector)} (${placeOf(span)})`),
      is_optional: optional,
      declared_unit: S.text(unit),
    })),
  );
}

function channelFindings(lowering: Lowering, channels: Relation): Query {
  const differs = S.and(S.ne("unit", "declared_unit"), S.ne("unit", S.text("")), S.isNotNull("factor"));
  const inconvertible = S.and(S.isNotNull("container_id"), S.isNull("factor"));
  const counts = {
    found_count: S.call("count", "container_id"),
    ...{ ambiguous_count: countWhere(S.gt("matched", 1)), ambiguous_example: exampleWhere(S.gt("matched", 1)) },
    ...{ other_unit: exampleWhere(differs, "unit"), failed_conversion: exampleWhere(inconvertible, "unit") },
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
  return logFindings(findings, perSelector, "selector_key");
}

/** For a plan compiled without looking at the tables: they exist, and their columns are as it was told. */
export function assumptionFindings({ silver }: Lowering): Query {
  const columnsOf = ([name, columns]: [SilverTable, Map<string, UsedColumn>]): Query => {
    const used = [...columns.values()];
    const types = used.map(({ column }, index) => ({
      [`sample_${index + 1}`]: S.call("max", S.column(column.name)),
    }));
    const rows = used.map(({ column, accepted }, index) => {
      // Any number can be read as a value, but the SQL for ids, times and metrics depends on their kind.
      const isFree = accepted === ANY_KIND && column.kind !== "timestamp";
      const kinds = accepted === NUMBER_KINDS ? accepted : [column.kind];
      const pattern = isFree ? "" : kinds.map((kind) => (kind === "other" ? "" : TYPE_PATTERNS[kind])).join("|");
      return {
        column_number: index + 1,
        column_text: S.text(`${column.name} of ${name}`),
        assumed_kind: S.text(column.kind),
        type_pattern: S.text(pattern),
      };
    });
    // Spark 4.1.2 fails in FoldablePropagation if typeof() is a column of its own.
    const type = S.cases(
      used.map((_, index) => [S.eq("column_number", index + 1), S.call("typeof", `sample_${index + 1}`)]),
    );
    return S.select(["column_text", "assumed_kind", "type_pattern", { actual_type: S.call("lower", type) }], {
      from: [S.select(types, { from: present(silver.snapshot.tables[name]).relation, where: false }), "t"],
      joins: [S.crossJoin(S.values(rows), "c")],
    });
  };
  const finding: Finding = {
    kind: "wrongColumnType",
    applies: S.not(S.call("matches", "actual_type", "type_pattern")),
    message: [
      "The column ",
      expr("column_text"),
      " is ",
      expr("actual_type"),
      ", but this script was compiled for ",
      expr("assumed_kind"),
      ". Run `mda catalog`, and compile again.",
    ],
  };
  return logFindings([finding], S.unionAll([...silver.used].map(columnsOf)));
}
