import { at, groupBy, present, unique } from "../../../base/support/collections.js";
import { type Formula, inputsOf } from "../../../language/ir/formula.js";
import type { Histogram } from "../../../language/ir/report.js";
import * as S from "../../../sql/build.js";
import type { Expr, Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import { amountOf } from "../optimizer/probes.js";
import type { ScanWork, View } from "../optimizer/scans.js";
import { cellsOf } from "../rows/cells.js";
import { Family } from "../rows/family.js";
import { Relations } from "../rows/relations.js";
import { RowProgram } from "../rows/row-program.js";
import { sampleRows } from "../silver/samples.js";
import { binTotals, type Evaluate, histogramJob } from "./histograms.js";
import { Masks } from "./masks.js";
import { scanTable } from "./read.js";
import { reductionJobs, WHOLE_CONTAINER } from "./reductions.js";
import { finishStatistics, fromAreaUnits, isDistribution, LENGTH, PARTS, type Part, partsFor } from "./statistics.js";

/** Within a cell a probe has data throughout or not at all, so these are the same for every probe. */
const SHARED_PARTS: readonly Part[] = ["ticks", "pieces", "first_at", "last_at"];
const RULER_SLACK = 4;

const partColumn = (part: Part, slot: number): string => (SHARED_PARTS.includes(part) ? part : `${part}_${slot + 1}`);

const weightPart = ({ weight }: Histogram): Part =>
  amountOf(weight.value).kind === "constant" ? "ticks" : weight.per === "tick" ? "area" : "value_sum";

/**
 * The grouped scan: one pass, without a sort, groups each view's samples into cells that all its consumers treat
 * alike. Each consumer then evaluates its formulas on one value per cell, and adds cells up.
 */
export class Scan {
  readonly masks: Masks;
  private readonly table: Table;
  /** The columns that tell instances apart, if the cells have them. */
  private readonly instance: readonly string[];

  constructor(
    private readonly lowering: Lowering,
    private readonly work: ScanWork,
  ) {
    this.masks = new Masks(lowering, work);
    this.table = scanTable(lowering, work, "cells");
    this.instance = work.views.some(({ mask }) => mask?.perInstance) ? Object.keys(WHOLE_CONTAINER) : [];
  }

  cells(): Query {
    const { lowering, work, masks, instance } = this;
    const relations = new Relations();
    const family = new Family(relations, work.views, ({ probes }) => lowering.schedule.nameOf(probes.channel));
    const channels = work.views.map(({ probes }) => probes.channel);
    const pieces = masks.areUsed ? masks.pieces(relations, family.name) : sampleRows(lowering, channels);
    const node = family.column("job_node", (view) => masks.numberOf(view));
    const samples = S.select(
      ["s.node", "s.container_id", "s.tstart", "s.tend", ...instance, { v1: "s.value" }, "j.*"],
      {
        from: [family.add("samples", pieces), "s"],
        joins: [S.join(family.table, "j", S.eq(node, "s.node"))],
      },
    );

    const program = new RowProgram();
    const slots = cellsOf(family, program, RULER_SLACK);
    const wanted: [Part, number][] = [
      ...(["ticks", "pieces", "first_at", "low_value", "high_value"] as const).map((part): [Part, number] => [part, 0]),
      ...[...work.histograms.values()].map(({ histogram }): [Part, number] => [
        weightPart(histogram),
        this.weightSlot(histogram),
      ]),
      ...[...work.reductions.values()].flatMap(({ track, view }) =>
        partsFor([track]).map((part): [Part, number] => [part, view.probes.slotOf(track.of)]),
      ),
    ];
    const parts = Object.fromEntries(
      wanted.map(([part, slot]) => [partColumn(part, slot), PARTS[part].of(at(slots, slot).value)]),
    );
    const direction = program.bind("direction", S.call("coalesce", S.cast(S.call("sign", LENGTH), "int"), -1));
    const owner = ["node", "container_id", ...instance];
    return relations.finish(
      S.select([...owner, { time_direction: direction }, parts, { last_end: S.call("max", "tend") }], {
        from: program.apply(relations, family.name, family.add("rows", samples)),
        groupBy: [...owner, direction, ...slots.flatMap(({ keys }) => keys)],
      }),
    );
  }

  histogramTotals(): Query {
    const relations = new Relations();
    const all = [...this.work.histograms.values()].map(({ histogram }) => histogram);
    const queries = [...groupBy(all, ({ kind }) => kind).values()].map((histograms) => {
      const family = new Family(relations, histograms.map(histogramJob), ({ label }) => label);
      const rows = this.cellsFor(family, ({ histogram }) => this.viewOf(histogram));
      const evaluate: Evaluate = (name, program, formulaOf) =>
        family.formula(name, program, formulaOf, ({ formulas }) => inputsOf(...formulas));
      const amount = choose(
        family,
        "amount_from",
        ({ histogram }) => partColumn(weightPart(histogram), this.weightSlot(histogram)),
        (name) => (name.startsWith("area") ? fromAreaUnits(name) : S.cast(name, "double")),
      );
      return binTotals(family, rows, evaluate, () => amount);
    });
    return relations.finish(S.unionAll(queries));
  }

  reductions(): Query {
    const relations = new Relations();
    const { reductions } = this.work;
    const all = reductionJobs(
      this.lowering,
      [...reductions.values()].map(({ track }) => track),
    );
    const viewOf = ({ tracks }: (typeof all)[number]): View => present(reductions.get(at(tracks, 0).key)).view;
    const queries = [...groupBy(all, isDistribution).values()].map((jobs) => {
      const family = new Family(relations, jobs, ({ label }) => label);
      const rows = this.cellsFor(family, viewOf);
      const program = new RowProgram();
      const value = family.formula(
        "value",
        program,
        ({ formulas }): Formula => formulas[0],
        ({ formulas }) => inputsOf(...formulas),
      );
      const parts = partsFor(jobs.flatMap(({ tracks }) => tracks)).map((part) => {
        const columnOf = (job: (typeof jobs)[number]): string | undefined =>
          partsFor(job.tracks).includes(part)
            ? partColumn(part, viewOf(job).probes.slotOf(job.formulas[0]))
            : undefined;
        return { [part]: choose(family, `${part}_from`, columnOf, S.expr) };
      });
      const instance = this.instance.length > 0 ? this.instance : [WHOLE_CONTAINER];
      const summaries = S.select(["job", "container_id", ...instance, ...parts], {
        from: program.apply(relations, family.name, rows),
        where: S.isNotNull(value),
      });
      return finishStatistics(this.lowering, family, family.add("summaries", summaries));
    });
    return relations.finish(S.unionAll(queries));
  }

  private viewOf({ stepId }: Histogram): View {
    return present(this.work.histograms.get(stepId)).view;
  }

  private weightSlot(histogram: Histogram): number {
    return weightPart(histogram) === "ticks" ? 0 : this.viewOf(histogram).probes.slotOf(histogram.weight.value);
  }

  /** Each job's cells, with a value that stands for the cell as `v1`. */
  private cellsFor<Job>(family: Family<Job>, viewOf: (job: Job) => View): Table {
    const node = family.column("job_node", (job) => this.masks.numberOf(viewOf(job)));
    return family.add(
      "cells",
      S.select(["c.*", { v1: "c.low_value_1" }, "j.*"], {
        from: [this.table, "c"],
        joins: [S.join(family.table, "j", S.eq(node, "c.node"))],
        where: S.and(S.eq("c.time_direction", 1), S.isNotNull("c.low_value_1")),
      }),
    );
  }
}

/** The column that each job reads. */
function choose<Job>(
  family: Family<Job>,
  name: string,
  columnOf: (job: Job) => string | undefined,
  read: (column: string) => Expr,
): Expr {
  const columns = unique(family.jobs.flatMap((job) => columnOf(job) ?? []));
  if (columns.length === 1) return read(at(columns, 0));
  const chosen = family.column(name, (job) => S.text(columnOf(job)));
  return S.cases(columns.map((column) => [S.eq(chosen, S.text(column)), read(column)]));
}
