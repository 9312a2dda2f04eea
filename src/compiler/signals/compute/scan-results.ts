import { at, groupBy, present, unique } from "../../../base/support/collections.js";
import { inputsOf } from "../../../language/ir/formula.js";
import * as S from "../../../sql/build.js";
import type { Expr, Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import type { Binning, OperatorOf, Scanned, View } from "../optimizer/operators.js";
import { quantityIndexOf } from "../optimizer/value-ranges.js";
import { inputOf } from "../results.js";
import { Pipeline } from "../rows/pipeline.js";
import { Relations } from "../rows/relations.js";
import { RowProgram } from "../rows/row-program.js";
import { type Evaluate, histogramMember, shapeOf } from "./binned-rows.js";
import { binTotals } from "./histograms.js";
import { viewNumbers } from "./passes.js";
import { type PoolParts, poolTotals } from "./pools.js";
import { type Member as ReductionMember, reductionMembers, WHOLE_CONTAINER } from "./reductions.js";
import { finishStatistics, isDistribution, PARTS, partsFor, scaledArea, unscaledArea } from "./statistics.js";
import { columnsOfBinning, instanceColumns, nameOf, weightColumn } from "./summary-columns.js";

// A consumer of a scan evaluates its formulas on one value of each range, and adds the summaries up.

export function scanHistograms(lowering: Lowering, operator: OperatorOf<"scan_histograms">): Query {
  const relations = new Relations();
  const all = operator.scan.histograms.map((scanned) => ({ ...histogramMember(scanned.consumer), scanned }));
  const queries = [...groupBy(all, ({ histogram }) => shapeOf(histogram)).values()].map((members) => {
    const pipeline = new Pipeline(relations, members, ({ label }) => label);
    const rows = summariesFor(lowering, operator, pipeline, ({ scanned }) => scanned.view);
    const evaluate: Evaluate = (name, program, formulaOf) =>
      pipeline.formula(name, program, formulaOf, ({ formulas }) => inputsOf(...formulas));
    if (at(members, 0).histogram.pool)
      return poolTotals(pipeline, rows, evaluate, (value) => pooledParts(pipeline, value));
    const amount = chosenColumn(
      pipeline,
      "amount_from",
      ({ scanned }) => nameOf(weightColumn(scanned)),
      (name) => (name.startsWith("area") ? unscaledArea(name) : S.cast(name, "double")),
    );
    return binTotals(
      pipeline,
      rows,
      evaluate,
      () => amount,
      all.some(({ histogram }) => histogram.pool),
    );
  });
  return relations.finish(S.unionAll(queries));
}

/** The summaries hold no parts of a constant, so those are worked out from its `value`. */
function pooledParts<Member extends { scanned: Scanned<Binning> }>(pipeline: Pipeline<Member>, value: Expr): PoolParts {
  const isConstant = ({ scanned }: Member): boolean => columnsOfBinning(scanned).length === 1;
  const ofConstant = pipeline.parameter("is_constant", isConstant);
  const read = (part: keyof PoolParts, otherwise: Expr): Expr => {
    const columnOf = (member: Member): string | undefined =>
      isConstant(member) ? undefined : nameOf([part, weightColumn(member.scanned)[1]]);
    return S.when(ofConstant, otherwise, chosenColumn(pipeline, `${part}_from`, columnOf, S.expr));
  };
  return {
    ticks: PARTS.ticks.merged,
    area: S.call("sum", read("area", scaledArea(value, "ticks"))),
    low_value: S.call("min", read("low_value", value)),
    high_value: S.call("max", read("high_value", value)),
  };
}

export function scanReductions(lowering: Lowering, operator: OperatorOf<"scan_reductions">): Query {
  const relations = new Relations();
  const { reductions } = operator.scan;
  const views = new Map(reductions.map(({ consumer, view }) => [consumer.key, view]));
  const viewOf = ({ tracks }: ReductionMember): View => present(views.get(at(tracks, 0).key));
  // Two views may have the same formula, if a mask stands for the condition that was around one of them.
  const all = [...groupBy(reductions, ({ view }) => view).values()].flatMap((ofOneView) =>
    reductionMembers(
      lowering,
      ofOneView.map(({ consumer }) => ({ consumer, stretched: [] })),
    ),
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
