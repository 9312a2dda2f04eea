import { at, groupBy, present, remember } from "../../../base/support/collections.js";
import { type Formula, inputsOf, requiredInputs } from "../../../language/ir/formula.js";
import { isPerContainer, type Track } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Expr, Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import type { Operator } from "../optimizer/operators.js";
import { Pipeline, slotColumn } from "../rows/pipeline.js";
import type { Relations } from "../rows/relations.js";
import type { RowProgram } from "../rows/row-program.js";
import { type Alignment, align, type Slot } from "./align.js";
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

function slotsOf({ formulas, within }: TimelineMember): Track[] {
  const inputs = inputsOf(...formulas).sort((a, b) => Number(a.mayOverlap) - Number(b.mayOverlap));
  return within ? [within, ...inputs] : inputs;
}

const requiredBy = ({ formulas }: TimelineMember): Set<string> =>
  new Set(formulas.flatMap((formula) => [...requiredInputs(formula)]));

/** The rows of a `single` input are the pieces, so nothing is sorted. */
function alignmentOf(member: TimelineMember): Alignment | "single" {
  if (slotsOf(member).length === 1) return "single";
  const inputs = inputsOf(...member.formulas);
  if (inputs.some(({ mayOverlap }) => mayOverlap)) return "anchored";
  const required = requiredBy(member);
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
    const fed = this.add(
      "rows",
      S.select(["f.timeline", "f.slot", "r.container_id", "r.tstart", "r.tend", "r.value", "r.text_value"], {
        from: [rows, "r"],
        joins: [S.join(S.values(feeds), "f", S.matching("f", "r", "node"))],
      }),
    );
    const first = at(this.members, 0);
    const hasInstances = first.within !== undefined;
    const required = new Map(this.members.map((member) => [member, requiredBy(member)]));
    const slots = slotsOf(first).map((_, slot): Slot => {
      const trackOf = (member: Member): Track => at(present(this.slots.get(member)), slot);
      const tracks = this.members.map(trackOf);
      return {
        number: slot + 1,
        columns: Object.fromEntries(
          tracks.map((track) => [slotColumn(slot, track), track.holdsText ? "text_value" : "value"]),
        ),
        isRequired:
          (hasInstances && slot === 0) ||
          this.members.every((member) => required.get(member)?.has(trackOf(member).key)),
      };
    });
    const alignment = alignmentOf(first);
    const aligned =
      alignment === "single"
        ? S.select(["timeline", "container_id", "tstart", "tend", at(slots, 0).columns], { from: fed })
        : align(lowering, this, fed, { alignment, slots, hasInstances, hasOneTimeline: numbers.size === 1 });
    return this.add(
      "pieces",
      S.select(["p.*", "j.*"], {
        from: [aligned, "p"],
        joins: [S.join(this.table, "j", S.eq("j.job_timeline", "p.timeline"))],
      }),
    );
  }
}
