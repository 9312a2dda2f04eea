import { at, groupBy, present, remember, uniqueBy } from "../../../base/support/collections.js";
import { type Formula, inputsOf, requiredInputs } from "../../../language/ir/formula.js";
import { isPerContainer, type Track } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Expr, Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import type { Operator } from "../optimizer/operators.js";
import { Pipeline, slotColumn } from "../rows/pipeline.js";
import type { Relations } from "../rows/relations.js";
import type { RowProgram } from "../rows/row-program.js";
import { readStretches, readTracks, STRETCHES_OFFSET } from "./read.js";

export interface TimelineMember {
  readonly label: string;
  /** The member uses only pieces on which all of these have data. */
  readonly formulas: readonly Formula[];
  /** Rows that do not overlap, to which each piece is attributed: `instance_start`, `instance_end`, `v1`. */
  readonly within?: Track;
  /** The channels whose stretches it reads in place of their samples. */
  readonly stretched?: readonly Track[];
}

/**
 * How the inputs are cut into pieces.
 * - `single`: there is one input, whose rows are the pieces. Nothing is sorted.
 * - `strict`: every input is needed, so a piece ends where any input ends.
 * - `loose`: an input may be missing, so the ends of rows are sorted too.
 * - `anchored`: each instant of the last input is a piece, even if several are at one time.
 */
type Alignment = "single" | "strict" | "loose" | "anchored";

/** A cross join with this gives each row twice: once for its start, and once for its end. */
export const SIDES = S.values([{ is_end: false }, { is_end: true }]);

function slotsOf({ formulas, within }: TimelineMember): Track[] {
  const inputs = inputsOf(...formulas).sort((a, b) => Number(a.mayOverlap) - Number(b.mayOverlap));
  return within ? [within, ...inputs] : inputs;
}

function alignmentOf(member: TimelineMember): Alignment {
  if (slotsOf(member).length === 1) return "single";
  const inputs = inputsOf(...member.formulas);
  if (inputs.some(({ mayOverlap }) => mayOverlap)) return "anchored";
  const required = new Set(member.formulas.flatMap((formula) => [...requiredInputs(formula)]));
  return inputs.every((track) => required.has(track.key) || isPerContainer(track)) ? "strict" : "loose";
}

/** Groups members that can share one sort. `kindOf` keeps apart those that their consumer treats differently. */
export function timelines<Member extends TimelineMember>(
  lowering: Lowering,
  operator: Operator,
  relations: Relations,
  members: readonly Member[],
  kindOf: (member: Member) => string = () => "",
): Timeline<Member>[] {
  const groups = groupBy(members, (member) =>
    [slotsOf(member).length, alignmentOf(member), !member.within, kindOf(member)].join(),
  );
  return [...groups.values()].map((group) => new Timeline(lowering, operator, relations, group));
}

/** Sorts each member's inputs onto one time axis per container, and cuts them at each other's bounds. */
export class Timeline<Member extends TimelineMember> extends Pipeline<Member> {
  private readonly slots = new Map<Member, Track[]>();

  constructor(
    private readonly lowering: Lowering,
    private readonly operator: Operator,
    relations: Relations,
    members: readonly Member[],
  ) {
    super(relations, members, ({ label }) => label);
    for (const member of members) this.slots.set(member, slotsOf(member));
  }

  /** Each member's formula, over the columns of its pieces. */
  value(name: string, program: RowProgram, formulaOf: (member: Member) => Formula | undefined): Expr {
    return this.formula(name, program, formulaOf, (member) => present(this.slots.get(member)));
  }

  /**
   * A row per member and piece: `container_id`, `tstart`, `tend`, a column per input, and the member's own columns.
   * `withinRows` stands in for the rows of the members' `within` tracks, under their negated numbers.
   */
  pieces(withinRows?: Query): Table {
    const { lowering } = this;
    const numbers = new Map<string, number>();
    const feeds: Record<string, S.In>[] = [];
    const isReplaced = (slot: number): boolean => slot === 0 && withinRows !== undefined;
    const inputsFor = (member: Member): { track: Track; slot: number; node: number; isStretched: boolean }[] =>
      present(this.slots.get(member)).map((track, slot) => {
        const isStretched = member.stretched?.some(({ key }) => key === track.key) ?? false;
        const number = lowering.schedule.numberOf(track);
        return {
          track,
          slot,
          isStretched,
          node: isReplaced(slot) ? -number : number + (isStretched ? STRETCHES_OFFSET : 0),
        };
      });
    this.column("job_timeline", (member) => {
      const own = inputsFor(member);
      return remember(numbers, own.map(({ node }) => node).join(), () => {
        const timeline = numbers.size + 1;
        for (const { track, slot, node } of own)
          feeds.push({ timeline, slot: slot + 1, node, label: S.text(lowering.schedule.nameOf(track)) });
        return timeline;
      });
    });
    const inputs = this.members.flatMap(inputsFor);
    const toRead = inputs.filter(({ slot }) => !isReplaced(slot));
    const whole = toRead.filter(({ isStretched }) => !isStretched).map(({ track }) => track);
    const stretched = toRead.filter(({ isStretched }) => isStretched).map(({ track }) => track);
    const sources = [
      ...(whole.length > 0 ? [readTracks(lowering, whole)] : []),
      ...(stretched.length > 0 ? [readStretches(lowering, this.operator, stretched)] : []),
    ];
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
    const alignment = alignmentOf(at(this.members, 0));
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

  /** Sorts the starts of all rows, and carries the latest value and end of each input forward to each start. */
  private align(
    alignment: Exclude<Alignment, "single">,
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
    const hasInstance = at(this.members, 0).within !== undefined;
    const carried = this.add(
      "timeline",
      S.select(
        [
          "timeline",
          "container_id",
          "t",
          "slot",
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
    const tend = ends[alignment];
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
