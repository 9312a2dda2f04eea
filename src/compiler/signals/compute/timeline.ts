import { at, groupBy, present, remember, uniqueBy } from "../../../base/support/collections.js";
import { type Formula, inputsOf, requiredInputs } from "../../../language/ir/formula.js";
import { isPerContainer, type Track } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Expr, Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import { Family, slotColumn } from "../rows/family.js";
import type { Relations } from "../rows/relations.js";
import type { RowProgram } from "../rows/row-program.js";
import { RUNS_OFFSET, readRuns, readTracks } from "./read.js";

export interface TimelineJob {
  readonly label: string;
  /** The job uses only pieces on which all of these have data. */
  readonly formulas: readonly Formula[];
  /** Rows that do not overlap, to which each piece is attributed: `instance_start`, `instance_end`, `v1`. */
  readonly within?: Track;
  /** The channels whose runs will do in place of their samples. */
  readonly coarse?: readonly Track[];
}

/**
 * `single` needs no sort. `strict` ends a piece where any input ends; `loose` also marks the ends of rows, to see
 * missing data; `anchored` gives a piece per instant of the last input, which may repeat.
 */
type Alignment = "single" | "strict" | "loose" | "anchored";

export const SIDES = S.values([{ is_end: false }, { is_end: true }]);

function slotsOf({ formulas, within }: TimelineJob): Track[] {
  const inputs = inputsOf(...formulas).sort((a, b) => Number(a.mayOverlap) - Number(b.mayOverlap));
  return within ? [within, ...inputs] : inputs;
}

function alignmentOf(job: TimelineJob): Alignment {
  if (slotsOf(job).length === 1) return "single";
  const inputs = inputsOf(...job.formulas);
  if (inputs.some(({ mayOverlap }) => mayOverlap)) return "anchored";
  const required = new Set(job.formulas.flatMap((formula) => [...requiredInputs(formula)]));
  return inputs.every((track) => required.has(track.key) || isPerContainer(track)) ? "strict" : "loose";
}

/** Groups jobs that can share one sort. `kindOf` keeps apart those that their consumer treats differently. */
export function timelines<Job extends TimelineJob>(
  lowering: Lowering,
  relations: Relations,
  jobs: readonly Job[],
  kindOf: (job: Job) => string = () => "",
): Timeline<Job>[] {
  const groups = groupBy(jobs, (job) => [slotsOf(job).length, alignmentOf(job), !job.within, kindOf(job)].join());
  return [...groups.values()].map((group) => new Timeline(lowering, relations, group));
}

/** Sorts each job's inputs onto one time axis per container, and cuts them at each other's bounds. */
export class Timeline<Job extends TimelineJob> extends Family<Job> {
  private readonly slots = new Map<Job, Track[]>();

  constructor(
    private readonly lowering: Lowering,
    relations: Relations,
    jobs: readonly Job[],
  ) {
    super(relations, jobs, ({ label }) => label);
    for (const job of jobs) this.slots.set(job, slotsOf(job));
  }

  value(name: string, program: RowProgram, formulaOf: (job: Job) => Formula | undefined): Expr {
    return this.formula(name, program, formulaOf, (job) => present(this.slots.get(job)));
  }

  /**
   * A row per job and piece: `container_id`, `tstart`, `tend`, a column per input, and the job's own columns.
   * `withinRows` stands in for the rows of the jobs' `within` tracks, under their negated numbers.
   */
  pieces(withinRows?: Query): Table {
    const { lowering } = this;
    const numbers = new Map<string, number>();
    const feeds: Record<string, S.In>[] = [];
    const isReplaced = (slot: number): boolean => slot === 0 && withinRows !== undefined;
    const inputsFor = (job: Job): { track: Track; slot: number; node: number; isCoarse: boolean }[] =>
      present(this.slots.get(job)).map((track, slot) => {
        const isCoarse = job.coarse?.some(({ key }) => key === track.key) ?? false;
        const number = lowering.schedule.numberOf(track);
        return { track, slot, isCoarse, node: isReplaced(slot) ? -number : number + (isCoarse ? RUNS_OFFSET : 0) };
      });
    this.column("job_timeline", (job) => {
      const own = inputsFor(job);
      return remember(numbers, own.map(({ node }) => node).join(), () => {
        const timeline = numbers.size + 1;
        for (const { track, slot, node } of own)
          feeds.push({ timeline, slot: slot + 1, node, label: S.text(lowering.schedule.nameOf(track)) });
        return timeline;
      });
    });
    const inputs = this.jobs.flatMap(inputsFor);
    const sources = [readTracks, readRuns].flatMap((read) => {
      const own = inputs.filter(({ slot, isCoarse }) => !isReplaced(slot) && isCoarse === (read === readRuns));
      const tracks = own.map(({ track }) => track);
      return tracks.length > 0 ? [read(lowering, tracks)] : [];
    });
    const rows = this.add("inputs", S.unionAll([...sources, ...(withinRows ? [withinRows] : [])]));
    const fed = { from: [rows, "r"] as const, joins: [S.join(S.values(feeds), "f", S.matching("f", "r", "node"))] };
    const columns = uniqueBy(
      inputs.map(({ track, slot }) => ({
        slot: slot + 1,
        name: slotColumn(slot, track),
        source: track.holdsText ? "text_value" : "value",
      })),
      ({ name }) => name,
    );
    const alignment = alignmentOf(at(this.jobs, 0));
    const aligned =
      alignment === "single"
        ? S.select(
            [
              "f.timeline",
              "r.container_id",
              "r.tstart",
              "r.tend",
              ...columns.map(({ name, source }) => ({ [name]: source })),
            ],
            fed,
          )
        : this.align(alignment, fed, columns);
    return this.add(
      "pieces",
      S.select(["p.*", "j.*"], {
        from: [aligned, "p"],
        joins: [S.join(this.table, "j", S.eq("j.job_timeline", "p.timeline"))],
      }),
    );
  }

  private align(
    alignment: Alignment,
    fed: S.Clauses,
    columns: { slot: number; name: string; source: string }[],
  ): Query {
    const isLoose = alignment === "loose";
    const mark = isLoose
      ? { t: S.when("is_end", "r.tend", "r.tstart"), slot: S.when("is_end", 0, "f.slot") }
      : { t: "r.tstart", slot: "f.slot" };
    const joins = [...(fed.joins ?? []), isLoose ? S.crossJoin(SIDES, "e") : undefined];
    const marks = this.add(
      "marks",
      S.select(["f.timeline", "r.container_id", mark, "r.tend", "r.value", "r.text_value"], { ...fed, joins }),
    );

    const order = S.window(["timeline", "container_id"], ["t", "slot"]);
    const latest = (slot: number, source: string): Expr =>
      S.over({ ...order, frame: "so far" }, "last_known", S.when(S.eq("slot", slot), source));
    const slots = uniqueBy(columns, ({ slot }) => slot).map(({ slot }) => slot);
    const hasInstance = at(this.jobs, 0).within !== undefined;
    const carried = this.add(
      "timeline",
      S.select(
        [
          ...["timeline", "container_id", "t", "slot"],
          {
            next_t: alignment === "anchored" ? undefined : S.over(order, "lead", "t"),
            instance_start: hasInstance ? latest(1, "t") : undefined,
          },
          ...columns.map(({ slot, name, source }) => ({ [name]: latest(slot, source) })),
          ...slots.map((slot) => ({ [`e${slot}`]: latest(slot, "tend") })),
        ],
        { from: marks },
      ),
    );

    const isOpen = (slot: number): Expr => S.gt(`e${slot}`, "t");
    const ends = {
      strict: S.call("least", "next_t", ...slots.map((slot) => `e${slot}`)),
      loose: "next_t",
      anchored: S.add("t", 1),
    };
    const tend = ends[alignment as keyof typeof ends];
    const values = columns.map(({ slot, name }) =>
      alignment === "strict" ? name : { [name]: S.when(isOpen(slot), name) },
    );
    const instance = hasInstance ? ["instance_start", { instance_end: "e1" }] : [];
    return S.select(["timeline", "container_id", { tstart: "t", tend }, ...values, ...instance], {
      from: carried,
      where: S.and(
        alignment === "anchored" ? S.eq("slot", Math.max(...slots)) : S.gt(tend, "t"),
        hasInstance ? isOpen(1) : undefined,
      ),
    });
  }
}
