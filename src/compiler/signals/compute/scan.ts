import { at, groupBy, present, unique } from "../../../base/support/collections.js";
import { inputsOf } from "../../../language/ir/formula.js";
import * as S from "../../../sql/build.js";
import type { Expr, Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import type { Binning, OperatorOf, Scanned, ScanWork, View } from "../optimizer/operators.js";
import { amountOf, quantityIndexOf } from "../optimizer/value-ranges.js";
import { inputOf } from "../results.js";
import { Pipeline } from "../rows/pipeline.js";
import { NO_VALUE, rangeKeysOf } from "../rows/range-keys.js";
import { Relations } from "../rows/relations.js";
import { RowProgram } from "../rows/row-program.js";
import { sampleRows } from "../silver/samples.js";
import { binTotals, type Evaluate, histogramMember } from "./histograms.js";
import { clippedSamples, viewNumbers } from "./masks.js";
import { type Member as ReductionMember, reductionMembers, WHOLE_CONTAINER } from "./reductions.js";
import { finishStatistics, isDistribution, PARTS, type Part, partsFor, unscaledArea } from "./statistics.js";

// One pass, without a sort, summarises the samples of each view by value range. Each consumer then evaluates its
// formulas on one value of each range, and adds the summaries up.

/** A quantity has data either throughout a value range or nowhere in it, so these parts are the same for every quantity. */
const SHARED_PARTS: readonly Part[] = ["ticks", "pieces", "first_at", "last_at"];
/** What the inspection of samples reads. */
const INSPECTED_PARTS: readonly Part[] = ["ticks", "pieces", "first_at", "low_value", "high_value"];
const MARKS_PER_BREAKPOINT = 4;

/** A column of the summaries: one part of the quantity at this position. */
type SummaryColumn = readonly [part: Part, quantity: number];

const nameOf = ([part, quantity]: SummaryColumn): string =>
  SHARED_PARTS.includes(part) ? part : `${part}_${quantity + 1}`;

function weightColumn({ consumer: { weight }, view }: Scanned<Binning>): SummaryColumn {
  if (amountOf(weight.value).kind === "constant") return ["ticks", 0];
  return [weight.per === "tick" ? "area" : "value_sum", quantityIndexOf(view.ranges, weight.value)];
}

/** The columns that tell instances apart, if the summaries have them. */
const instanceColumns = ({ views }: ScanWork): string[] =>
  views.some(({ mask }) => mask?.perInstance) ? Object.keys(WHOLE_CONTAINER) : [];

/** A summary for each view, container, instance and value range. */
export function groupedScan(lowering: Lowering, operator: OperatorOf<"grouped_scan">): Query {
  const { views, histograms, reductions } = operator.scan;
  const instance = instanceColumns(operator.scan);
  const relations = new Relations();
  const pipeline = new Pipeline(relations, views, ({ ranges }) => lowering.schedule.nameOf(ranges.channel));
  const channels = views.map(({ ranges }) => ranges.channel);
  const pieces = views.some(({ mask }) => mask)
    ? clippedSamples(lowering, operator, relations, pipeline.name)
    : sampleRows(lowering, channels);
  const node = pipeline.column("job_node", viewNumbers(lowering, operator.scan));
  const samples = S.select(["s.node", "s.container_id", "s.tstart", "s.tend", ...instance, { v1: "s.value" }, "j.*"], {
    from: [pipeline.add("samples", pieces), "s"],
    joins: [S.join(pipeline.table, "j", S.eq(node, "s.node"))],
  });

  const program = new RowProgram();
  const quantities = rangeKeysOf(pipeline, program, MARKS_PER_BREAKPOINT);
  const wanted: SummaryColumn[] = [
    ...INSPECTED_PARTS.map((part): SummaryColumn => [part, 0]),
    ...histograms.map(weightColumn),
    ...reductions.flatMap(({ consumer, view }) =>
      partsFor([consumer]).map((part): SummaryColumn => [part, quantityIndexOf(view.ranges, consumer.of)]),
    ),
  ];
  const parts = Object.fromEntries(
    wanted.map(([part, quantity]) => [nameOf([part, quantity]), PARTS[part].of(at(quantities, quantity).value)]),
  );
  // Samples without a length get keys below all others. A key of their own would make every sample dearer to group.
  const [first, ...otherKeys] = quantities.flatMap(({ keys }) => keys);
  const byLength = S.cases(
    [
      [S.gt("tend", "tstart"), present(first)],
      [S.eq("tend", "tstart"), NO_VALUE - 1],
    ],
    NO_VALUE - 2,
  );
  const key = program.bind("cell", byLength);
  const direction = S.call("least", S.subtract(key, NO_VALUE - 1), 1);
  const owner = ["node", "container_id", ...instance];
  return relations.finish(
    S.select([...owner, { time_direction: direction }, parts, { last_end: S.call("max", "tend") }], {
      from: program.apply(relations, pipeline.name, pipeline.add("rows", samples)),
      groupBy: [...owner, key, ...otherKeys],
    }),
  );
}

export function scanHistograms(lowering: Lowering, operator: OperatorOf<"scan_histograms">): Query {
  const relations = new Relations();
  const all = operator.scan.histograms.map((scanned) => ({ ...histogramMember(scanned.consumer), scanned }));
  const queries = [...groupBy(all, ({ histogram }) => histogram.kind).values()].map((members) => {
    const pipeline = new Pipeline(relations, members, ({ label }) => label);
    const rows = summariesFor(lowering, operator, pipeline, ({ scanned }) => scanned.view);
    const evaluate: Evaluate = (name, program, formulaOf) =>
      pipeline.formula(name, program, formulaOf, ({ formulas }) => inputsOf(...formulas));
    const amount = chosenColumn(
      pipeline,
      "amount_from",
      ({ scanned }) => nameOf(weightColumn(scanned)),
      (name) => (name.startsWith("area") ? unscaledArea(name) : S.cast(name, "double")),
    );
    return binTotals(pipeline, rows, evaluate, () => amount);
  });
  return relations.finish(S.unionAll(queries));
}

export function scanReductions(lowering: Lowering, operator: OperatorOf<"scan_reductions">): Query {
  const relations = new Relations();
  const { reductions } = operator.scan;
  const views = new Map(reductions.map(({ consumer, view }) => [consumer.key, view]));
  const viewOf = ({ tracks }: ReductionMember): View => present(views.get(at(tracks, 0).key));
  const all = reductionMembers(
    lowering,
    reductions.map(({ consumer }) => ({ consumer, stretched: [] })),
  );
  const instance = instanceColumns(operator.scan);
  const queries = [...groupBy(all, isDistribution).values()].map((members) => {
    const pipeline = new Pipeline(relations, members, ({ label }) => label);
    const rows = summariesFor(lowering, operator, pipeline, viewOf);
    const program = new RowProgram();
    const value = pipeline.formula(
      "value",
      program,
      ({ formulas }) => formulas[0],
      ({ formulas }) => inputsOf(...formulas),
    );
    const parts = partsFor(members.flatMap(({ tracks }) => tracks)).map((part) => {
      const columnOf = (member: ReductionMember): string | undefined =>
        partsFor(member.tracks).includes(part)
          ? nameOf([part, quantityIndexOf(viewOf(member).ranges, member.formulas[0])])
          : undefined;
      return { [part]: chosenColumn(pipeline, `${part}_from`, columnOf, S.expr) };
    });
    const summaries = S.select(
      ["job", "container_id", ...(instance.length > 0 ? instance : [WHOLE_CONTAINER]), ...parts],
      {
        from: program.apply(relations, pipeline.name, rows),
        where: S.isNotNull(value),
      },
    );
    return finishStatistics(lowering, pipeline, pipeline.add("summaries", summaries));
  });
  return relations.finish(S.unionAll(queries));
}

/** The summaries of each member's view. The lowest value of a range stands for all of them, in the column `v1`. */
function summariesFor<Member>(
  lowering: Lowering,
  operator: OperatorOf<"scan_histograms" | "scan_reductions">,
  pipeline: Pipeline<Member>,
  viewOf: (member: Member) => View,
): Table {
  const numberOf = viewNumbers(lowering, operator.scan);
  const node = pipeline.column("job_node", (member) => numberOf(viewOf(member)));
  return pipeline.add(
    "cells",
    S.select(["c.*", { v1: "c.low_value_1" }, "j.*"], {
      from: [inputOf(lowering, operator, "grouped_scan"), "c"],
      joins: [S.join(pipeline.table, "j", S.eq(node, "c.node"))],
      where: S.and(S.eq("c.time_direction", 1), S.isNotNull("c.low_value_1")),
    }),
  );
}

/** One expression that reads, for each member, the column that `columnOf` names. */
function chosenColumn<Member>(
  pipeline: Pipeline<Member>,
  name: string,
  columnOf: (member: Member) => string | undefined,
  read: (column: string) => Expr,
): Expr {
  const columns = unique(pipeline.members.flatMap((member) => columnOf(member) ?? []));
  if (columns.length === 1) return read(at(columns, 0));
  const chosen = pipeline.column(name, (member) => S.text(columnOf(member)));
  return S.cases(columns.map((column) => [S.eq(chosen, S.text(column)), read(column)]));
}
