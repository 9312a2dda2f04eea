import { type Formula, inputsOf } from "../../ir/formula.js";
import type { Histogram } from "../../ir/report.js";
import type { Track } from "../../ir/track.js";
import { amountOf, Probes } from "../../optimizer/probes.js";
import * as S from "../../sql/build.js";
import type { Expr, Query, Table } from "../../sql/tree.js";
import { at, groupBy, indexes, largest, unique } from "../../support/collections.js";
import type { Lowering } from "../context.js";
import { Family } from "../rows/family.js";
import { Relations } from "../rows/relations.js";
import { RowProgram } from "../rows/row-program.js";
import { search } from "../rows/search.js";
import { sampleRows } from "../silver/samples.js";
import { binTotals, type Evaluate, histogramJob } from "./histograms.js";
import { reductionJobs, WHOLE_CONTAINER } from "./reductions.js";
import { finishStatistics, isDistribution, PARTS, type Part, partsFor } from "./statistics.js";

/** Within a cell a probe has data throughout or not at all, so these are the same for every probe. */
const SHARED_PARTS: readonly Part[] = ["ticks", "pieces", "first_at", "last_at"];

const partColumn = (part: Part, slot: number): string => (SHARED_PARTS.includes(part) ? part : `${part}_${slot + 1}`);

const weightPart = ({ weight }: Histogram): Part =>
  amountOf(weight.value).kind === "constant" ? "ticks" : weight.per === "tick" ? "area" : "value_sum";

/**
 * The grouped scan: one pass, without a sort, groups each channel's samples into cells that all its consumers treat
 * alike. Each consumer then evaluates its formulas on one value per cell, and adds cells up.
 */
export class Scan {
  private readonly probes: Probes;
  private readonly table: Table;

  constructor(private readonly lowering: Lowering) {
    this.probes = new Probes(lowering.schedule.scan);
    this.table = lowering.layout.scratch("cells");
  }

  cells(): Query {
    const { schedule } = this.lowering;
    const { channels, histograms, reductions } = schedule.scan;
    const relations = new Relations();
    const family = new Family(relations, channels, (channel) => schedule.nameOf(channel));
    const samples = S.select(["s.node", "s.container_id", "s.tstart", "s.tend", { v1: "s.value" }, "j.*"], {
      from: [family.add("samples", sampleRows(this.lowering, channels)), "s"],
      joins: [
        S.join(
          family.table,
          "j",
          S.eq(
            family.column("job_node", (channel) => schedule.numberOf(channel)),
            "s.node",
          ),
        ),
      ],
    });

    const program = new RowProgram();
    const slots = indexes(largest(channels.map((channel) => this.probes.of(channel).length))).map((slot) =>
      this.probe(family, program, slot),
    );
    const wanted: [Part, number][] = [
      ...(["ticks", "pieces", "first_at", "low_value"] as const).map((part): [Part, number] => [part, 0]),
      ...histograms.map((histogram): [Part, number] => [weightPart(histogram), this.weightSlot(histogram)]),
      ...reductions.flatMap((track) =>
        partsFor([track]).map((part): [Part, number] => [part, this.probes.slotOf(track.of)]),
      ),
    ];
    const parts = Object.fromEntries(
      wanted.map(([part, slot]) => [partColumn(part, slot), PARTS[part].of(at(slots, slot).value)]),
    );
    const direction = program.bind(
      "direction",
      S.cases(
        [
          [S.gt("tend", "tstart"), 1],
          [S.eq("tend", "tstart"), 0],
        ],
        -1,
      ),
    );
    return relations.finish(
      S.select(["node", "container_id", { time_direction: direction }, parts, { last_end: S.call("max", "tend") }], {
        from: program.apply(relations, family.name, family.add("rows", samples)),
        groupBy: ["node", "container_id", direction, ...slots.flatMap(({ keys }) => keys)],
      }),
    );
  }

  histogramTotals(): Query {
    const relations = new Relations();
    const groups = groupBy(this.lowering.schedule.scan.histograms, ({ kind }) => kind);
    const queries = [...groups.values()].map((histograms) => {
      const family = new Family(relations, histograms.map(histogramJob), ({ label }) => label);
      const rows = this.cellsFor(family, ({ formulas }) => formulas);
      const evaluate: Evaluate = (name, program, formulaOf) =>
        family.formula(name, program, formulaOf, ({ formulas }) => inputsOf(...formulas));
      const amount = choose(
        family,
        "amount_from",
        ({ histogram }) => partColumn(weightPart(histogram), this.weightSlot(histogram)),
        (name) => S.cast(name, "double"),
      );
      return binTotals(family, rows, evaluate, () => amount);
    });
    return relations.finish(S.unionAll(queries));
  }

  reductions(): Query {
    const relations = new Relations();
    const groups = groupBy(reductionJobs(this.lowering, this.lowering.schedule.scan.reductions), isDistribution);
    const queries = [...groups.values()].map((jobs) => {
      const family = new Family(relations, jobs, ({ label }) => label);
      const rows = this.cellsFor(family, ({ formulas }) => formulas);
      const program = new RowProgram();
      const value = family.formula(
        "value",
        program,
        ({ formulas }) => formulas[0],
        ({ formulas }) => inputsOf(...formulas),
      );
      const parts = partsFor(jobs.flatMap(({ tracks }) => tracks)).map((part) => {
        const columnOf = ({ tracks, formulas }: (typeof jobs)[number]): string | undefined =>
          partsFor(tracks).includes(part) ? partColumn(part, this.probes.slotOf(formulas[0])) : undefined;
        return { [part]: choose(family, `${part}_from`, columnOf, S.expr) };
      });
      const summaries = S.select(["job", "container_id", WHOLE_CONTAINER, ...parts], {
        from: program.apply(relations, family.name, rows),
        where: S.isNotNull(value),
      });
      return finishStatistics(this.lowering, family, family.add("summaries", summaries));
    });
    return relations.finish(S.unionAll(queries));
  }

  private weightSlot(histogram: Histogram): number {
    return weightPart(histogram) === "ticks" ? 0 : this.probes.slotOf(histogram.weight.value);
  }

  private probe(family: Family<Track>, program: RowProgram, slot: number): { value: Expr; keys: Expr[] } {
    const name = `probe_${slot + 1}`;
    const value = program.bind(
      name,
      family.formula(
        name,
        program,
        (channel) => this.probes.of(channel)[slot]?.value,
        (channel) => [channel],
      ),
    );
    const edgesOf = (channel: Track): number[] =>
      [...(this.probes.of(channel)[slot]?.breakpoints ?? [])].sort((a, b) => a - b);
    const longest = largest(family.jobs.map((channel) => edgesOf(channel).length));
    const position =
      longest > 0
        ? search(
            program,
            value,
            family.column(`${name}_edges`, (channel) => S.doubles(edgesOf(channel))),
            longest,
          )
        : undefined;
    const cell = S.when(S.isNotNull(value), position ? S.subtract(S.multiply(2, position.passed), position.onEdge) : 0);
    const isExact = (channel: Track): boolean => this.probes.of(channel)[slot]?.exact ?? false;
    const exact = family.jobs.some(isExact)
      ? [program.bind("exact", S.when(family.parameter(`${name}_exact`, isExact), value))]
      : [];
    return { value, keys: [program.bind("cell", cell), ...exact] };
  }

  /** Each job's cells, with a value that stands for the cell as `v1`. */
  private cellsFor<Job>(family: Family<Job>, formulasOf: (job: Job) => readonly Formula[]): Table {
    const node = family.column("job_node", (job) =>
      this.lowering.schedule.numberOf(at(inputsOf(...formulasOf(job)), 0)),
    );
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
