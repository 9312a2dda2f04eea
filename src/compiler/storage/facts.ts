import { at, unique } from "../../base/support/collections.js";
import { definitionKey } from "../../language/definitions/kinds.js";
import { type Definition, definitionsOf, type Histogram } from "../../language/ir/report.js";
import { ALWAYS, type Track } from "../../language/ir/track.js";
import * as S from "../../sql/build.js";
import type { Expr, Join, Query, Relation } from "../../sql/tree.js";
import { measured } from "../signals/compute/measures.js";
import { ALL_TIME, readTracks, scanTable } from "../signals/compute/read.js";
import type { Lowering } from "../signals/context.js";
import { Relations } from "../signals/rows/relations.js";
import { joinedText } from "../signals/silver/containers.js";
import { finite, fromTicks } from "../signals/silver/conversions.js";
import { definitionsIn, keyOfRow, stagedSchema, storedId } from "./columns.js";
import { type Entity, FACTS } from "./entities.js";

type Row = Record<string, S.In>;

/** The rows of one fact table that the work list asks for. */
export function stagedFacts(lowering: Lowering, entity: Entity): Query {
  const relations = new Relations();
  const schema = stagedSchema(lowering, entity);
  const typed = (query: Query): Query =>
    S.select([S.mapRecord(schema, (type, name) => S.cast(S.column(name), type))], { from: query });
  const computed = computedFacts(lowering, relations, entity).map(typed);
  return relations.finish(
    S.unionAll(lowering.mode.kind === "full" ? computed : [...computed, typed(copiedFacts(lowering, entity))]),
  );
}

function computedFacts(lowering: Lowering, relations: Relations, entity: Entity): Query[] {
  const of = <Kind extends Definition["kind"]>(...kinds: Kind[]): (Definition & { kind: Kind })[] =>
    definitionsOf(definitionsIn(lowering, entity), ...kinds);
  if (entity === FACTS.events) return [eventFacts(lowering)];
  if (entity === FACTS.statistics) return [statisticsFacts(lowering, relations)];
  if (entity === FACTS.samples) return [sampleFacts(lowering)];
  if (entity === FACTS.channelMetrics)
    return [perContainer(lowering, relations, entity, of("channel"), ["duration", "min", "max", "mean"], 1)];
  if (entity !== FACTS.totals) return [histogramFacts(lowering, relations, of("histogram", "histogram2d"))];
  const [checks, histograms] = [of("check"), of("histogram", "histogram2d")];
  const { ticksPerSecond } = lowering.settings.source;
  return [
    ...(checks.length > 0
      ? [perContainer(lowering, relations, entity, checks, ["valid_amount", "invalid_amount"], ticksPerSecond)]
      : []),
    ...(histograms.length > 0 ? [histogramCoverage(lowering, histograms)] : []),
  ];
}

/** Keeps the rows of `rows` whose container and definition are to be computed. */
const isWanted = ({ layout }: Lowering, rows: string, definitions: string): Join =>
  S.semiJoin(
    layout.scratch("work"),
    "w",
    S.matching("w", rows, "container_id"),
    S.matching("w", definitions, "definition_key"),
    S.isNull("w.copy_from"),
  );

const withSpan = ({ layout }: Lowering): Join =>
  S.join(layout.scratch("containers"), "c", S.matching("c", "r", "container_id"));

const eventIdOf = (definition: Definition): S.In =>
  "event" in definition && definition.event ? definition.event.id : S.nothing("int");

const identityOf = (definition: Definition): Row => ({
  definition_key: definitionKey(definition),
  label: S.text(definition.name),
});

/** The bounds and the id of the instance `r`. All time stands for the container's span. */
function instanceOf(eventHash: S.In, isPoint: S.In): { start: Expr; end: Expr; id: Expr } {
  const isWhole = S.eq("r.tstart", ALL_TIME.tstart);
  const start = S.when(isWhole, "c.span_start", "r.tstart");
  const end = S.cases(
    [
      [isWhole, "c.span_end"],
      [isPoint, "r.tstart"],
    ],
    "r.tend",
  );
  return { start, end, id: S.call("hash64", joinedText("r.container_id", eventHash, start, end)) };
}

/** Joins each definition's row of `rows` to the rows `r` of its track. */
function trackRows<T extends Definition>(
  lowering: Lowering,
  definitions: T[],
  trackOf: (definition: T) => Track,
  rowOf: (definition: T) => Row,
): S.Clauses {
  const rows = definitions.map((each) => ({
    ...identityOf(each),
    node: lowering.schedule.numberOf(trackOf(each)),
    ...rowOf(each),
  }));
  return {
    from: [readTracks(lowering, definitions.map(trackOf)), "r"],
    joins: [
      S.join(S.values(rows), "d", S.matching("d", "r", "node")),
      withSpan(lowering),
      isWanted(lowering, "r", "d"),
    ],
  };
}

function eventFacts(lowering: Lowering): Query {
  const unit = lowering.silver.goldTimeUnit;
  const { start, end, id } = instanceOf("d.event_hash", "d.is_point");
  return S.select(
    [
      "r.container_id",
      "d.event_id",
      { event_instance_id: id, start_ts: fromTicks(start, unit), end_ts: fromTicks(end, unit) },
    ],
    trackRows(
      lowering,
      definitionsOf(lowering.report.definitions, "event"),
      ({ instances }) => instances,
      (event) => ({ event_id: event.id, event_hash: event.hash, is_point: event.term.type.shape === "points" }),
    ),
  );
}

function sampleFacts(lowering: Lowering): Query {
  const unit = lowering.silver.goldTimeUnit;
  return S.select(
    [
      "r.container_id",
      "d.channel_id",
      "r.value",
      { tstart: fromTicks("r.tstart", unit), tend: fromTicks("r.tend", unit) },
    ],
    trackRows(
      lowering,
      definitionsOf(lowering.report.definitions, "channel"),
      ({ samples }) => samples,
      ({ id }) => ({ channel_id: id }),
    ),
  );
}

/** The columns of a definition's fact rows that its names decide: one set for each output of a statistics. */
function labelsOf(entity: Entity, definition: Definition): Row[] {
  const ids = {
    ...("event_id" in entity.columns ? { event_id: eventIdOf(definition) } : {}),
    [entity.idColumn]: storedId(entity, definition),
  };
  if (!("outputs" in definition)) return [ids];
  return definition.outputs.map(({ channelName, label, hash }) => ({
    ...ids,
    channel_name: S.text(channelName),
    aggregation_label: S.text(label),
    measure_hash: hash,
  }));
}

function statisticsFacts(lowering: Lowering, relations: Relations): Query {
  const jobs = definitionsOf(lowering.report.definitions, "stats", "values").flatMap((definition) => {
    const { name, over, outputs, eventHash, kind } = definition;
    const labels = labelsOf(FACTS.statistics, definition);
    const own = { definition_key: definitionKey(definition), event_hash: eventHash, is_point: kind === "values" };
    return outputs.map(({ value, text }, index) => ({
      label: name,
      value,
      text,
      over,
      row: { ...own, ...at(labels, index) } as Row,
    }));
  });
  const { family, rows } = measured(lowering, relations, jobs);
  for (const name of Object.keys(at(jobs, 0).row)) family.column(name, ({ row }) => row[name] ?? S.NULL);
  return S.select(
    [
      "r.*",
      {
        event_instance_id: instanceOf("r.event_hash", "r.is_point").id,
        statistic_value: "r.value",
        string_value: "r.text_value",
      },
    ],
    {
      from: [rows, "r"],
      joins: [withSpan(lowering), isWanted(lowering, "r", "r")],
      where: S.or(S.not("r.is_point"), S.isNotNull("r.value"), S.isNotNull("r.text_value")),
    },
  );
}

/** A row per container and definition, with a column for each of its `metrics`. */
function perContainer(
  lowering: Lowering,
  relations: Relations,
  entity: Entity,
  definitions: (Definition & { kind: "channel" | "check" })[],
  columns: string[],
  divisor: number,
): Query {
  const jobs = definitions.flatMap((definition) =>
    definition.metrics.map((value, index) => ({ label: definition.name, value, over: ALWAYS, definition, index })),
  );
  const { family, rows } = measured(lowering, relations, jobs);
  family.column("definition_key", ({ definition }) => definitionKey(definition));
  family.column("stored_id", ({ definition }) => storedId(entity, definition));
  family.column("metric_number", ({ index }) => index);
  const value = divisor === 1 ? "r.value" : S.divide("r.value", S.double(divisor));
  const metrics = columns.map((name, index) => ({
    [name]: S.call("max", S.when(S.eq("r.metric_number", index), value)),
  }));
  return S.select(["r.container_id", { [entity.idColumn]: "r.stored_id" }, ...metrics], {
    from: [rows, "r"],
    joins: [isWanted(lowering, "r", "r")],
    groupBy: ["r.container_id", "r.stored_id"],
  });
}

function binTotalsOf(lowering: Lowering, histograms: readonly Histogram[]): Relation {
  const scans = unique(histograms.map((histogram) => lowering.schedule.scanOf(histogram)));
  const tables = scans.map((scan) =>
    scan ? scanTable(lowering, scan, "bins") : lowering.layout.scratch("timeline_bins"),
  );
  return S.unionAll(tables.map((table) => S.selectAll(table)));
}

const scaleOf = ({ weight }: Histogram): Row => ({
  scale_times: S.double(weight.times),
  scale_over: S.double(weight.over),
});
const scaled = (amount: S.In): Expr =>
  finite(S.divide(S.multiply(S.call("coalesce", amount, S.double(0)), "d.scale_times"), "d.scale_over"));

/** As Python prints a float, which is what Impulse's dashboards show. */
export function edgeName(edge: number): string {
  if (!Number.isFinite(edge)) return edge > 0 ? "inf" : "-inf";
  const size = Math.abs(edge);
  if (size >= 1e16 || (size > 0 && size < 1e-4)) return edge.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
  return Number.isInteger(edge) ? `${edge}.0` : String(edge);
}

function histogramFacts(lowering: Lowering, relations: Relations, histograms: Histogram[]): Query {
  const axes =
    at(histograms, 0).kind === "histogram"
      ? [{ prefix: "", total: "x_bin" }]
      : ["x", "y"].map((name) => ({ prefix: `${name}_`, total: `${name}_bin` }));
  const rows = histograms.map((histogram) => {
    const perAxis = histogram.axes.flatMap(({ edges }, index) => {
      const { prefix } = at(axes, index);
      return Object.entries({
        [`${prefix}edges`]: S.doubles(edges),
        [`${prefix}edge_names`]: S.texts(edges.map(edgeName)),
        [`${prefix}last_bin`]: edges.length - 2,
      });
    });
    return {
      ...identityOf(histogram),
      visual_id: histogram.id,
      event_id: eventIdOf(histogram),
      ...scaleOf(histogram),
      ...Object.fromEntries(perAxis),
    };
  });
  let bins: Relation = relations.add("histogram_edges", S.selectAll(S.values(rows)));
  for (const { prefix } of axes) {
    const bin = `${prefix}bin_id`;
    const edge = (list: string, offset: number): Expr =>
      S.call("element", `${prefix}${list}`, S.cast(offset ? S.add(bin, offset) : bin, "int"));
    const bounds = {
      [`${prefix}lower_bound`]: edge("edges", 0),
      [`${prefix}upper_bound`]: edge("edges", 1),
      [`${prefix}bin_name`]: S.concat(edge("edge_names", 0), S.text("-"), edge("edge_names", 1)),
    };
    const numbered = S.select(["*", { [bin]: S.call("series", 0, `${prefix}last_bin`) }], { from: bins });
    bins = relations.add(`histogram_${prefix}bins`, S.select(["*", bounds], { from: numbered }));
  }
  const sameBin = axes.map(({ prefix, total }) => S.eq(`t.${total}`, `d.${prefix}bin_id`));
  return S.select(["w.container_id", "d.*", { hist_value: scaled("t.amount") }], {
    from: [lowering.layout.scratch("work"), "w"],
    joins: [
      S.join(bins, "d", S.matching("d", "w", "definition_key")),
      S.leftJoin(
        binTotalsOf(lowering, histograms),
        "t",
        S.matching("t", "w", "container_id", "definition_key"),
        ...sameBin,
      ),
    ],
    where: S.isNull("w.copy_from"),
  });
}

function histogramCoverage(lowering: Lowering, histograms: Histogram[]): Query {
  const rows = histograms.map((histogram) => {
    const [x_bins = 1, y_bins = 1] = histogram.axes.map(({ edges }) => edges.length - 1);
    return { ...identityOf(histogram), ...scaleOf(histogram), x_bins, y_bins };
  });
  const isInside = S.and(
    ...["x", "y"].flatMap((axis) => [S.ge(`t.${axis}_bin`, 0), S.lt(`t.${axis}_bin`, `d.${axis}_bins`)]),
  );
  const total = (test: Expr): Expr => scaled(S.call("sum", S.when(test, "t.amount")));
  return S.select(
    ["t.container_id", "t.definition_key", { valid_amount: total(isInside), invalid_amount: total(S.not(isInside)) }],
    {
      from: [binTotalsOf(lowering, histograms), "t"],
      joins: [S.join(S.values(rows), "d", S.matching("d", "t", "definition_key")), isWanted(lowering, "t", "t")],
      groupBy: ["t.container_id", "t.definition_key", "d.scale_times", "d.scale_over"],
    },
  );
}

/** Gold rows under the labels of the definition that they now belong to. */
function copiedFacts(lowering: Lowering, entity: Entity): Query {
  const rows = definitionsIn(lowering, entity).flatMap((definition) =>
    labelsOf(entity, definition).map((labels) => ({ new_key: definitionKey(definition), ...labels })),
  );
  const columns = S.mapRecord(stagedSchema(lowering, entity), (_, name) =>
    S.column(name, name in at(rows, 0) ? "d" : "g"),
  );
  const hasOutputs = entity === FACTS.statistics;
  return S.select([columns], {
    // Two labels may have held the same number.
    distinct: hasOutputs,
    from: [lowering.layout.gold(entity.name), "g"],
    joins: [
      S.join(
        lowering.layout.scratch("work"),
        "w",
        S.matching("w", "g", "container_id"),
        S.eq("w.copy_from", keyOfRow(entity, "g")),
      ),
      S.join(
        S.values(rows),
        "d",
        S.eq("d.new_key", "w.definition_key"),
        hasOutputs ? S.matching("d", "g", "measure_hash") : undefined,
      ),
    ],
  });
}
