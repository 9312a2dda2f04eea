import { type Formula, inputsOf } from "../../../language/ir/formula.js";
import { isPerContainer, type Track } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import { Pipeline, slotColumn } from "../rows/pipeline.js";
import type { Relations } from "../rows/relations.js";
import { RowProgram } from "../rows/row-program.js";
import { ALL_TIME, readTracks } from "./read.js";

export interface MeasureMember {
  readonly label: string;
  readonly value: Formula;
  /** Text that goes with a `value` that is a number. */
  readonly text?: Formula;
  readonly over: Track;
}

const formulasOf = ({ value, text }: MeasureMember): Formula[] => (text ? [value, text] : [value]);
const tracksOf = (member: MeasureMember): readonly Track[] => inputsOf(...formulasOf(member));

/**
 * A row for each member and instance, also where the formula has no data: `container_id`, `tstart`, `tend`, `value`,
 * `text_value` and the member's own columns. Its inputs are joined by the instance's bounds, so nothing is sorted.
 */
export function measured<Member extends MeasureMember>(
  lowering: Lowering,
  relations: Relations,
  members: readonly Member[],
): { pipeline: Pipeline<Member>; rows: Table } {
  const { schedule } = lowering;
  const pipeline = new Pipeline(relations, members, ({ label }) => label);
  const overNode = pipeline.column("over_node", ({ over }) => schedule.numberOf(over));
  const feeds = members.flatMap((member, index) =>
    tracksOf(member).map((track, slot) => ({ track, slot, job: index + 1 })),
  );
  const feedRows = feeds.map(({ track, slot, job }) => ({
    job,
    slot: slot + 1,
    node: schedule.numberOf(track),
    is_whole: isPerContainer(track),
  }));
  const bound = (name: "tstart" | "tend"): S.In => S.eq(`v.${name}`, S.when("f.is_whole", ALL_TIME[name], `i.${name}`));
  const lookUps = (): S.Clauses["joins"] => [
    S.leftJoin(S.values(feedRows), "f", S.matching("f", "j", "job")),
    S.leftJoin(
      readTracks(
        lowering,
        feeds.map(({ track }) => track),
      ),
      "v",
      S.matching("v", "f", "node"),
      S.matching("v", "i", "container_id"),
      bound("tstart"),
      bound("tend"),
    ),
  ];
  const inputs = feeds.map(({ track, slot }) => [
    slotColumn(slot, track),
    S.call("max", S.when(S.eq("f.slot", slot + 1), track.holdsText ? "v.text_value" : "v.value")),
  ]);
  const instance = ["j.job", "i.container_id", "i.tstart", "i.tend"];
  const gathered = S.select([...instance, Object.fromEntries(inputs)], {
    from: [
      readTracks(
        lowering,
        members.map(({ over }) => over),
      ),
      "i",
    ],
    joins: [S.join(pipeline.table, "j", S.eq(overNode, "i.node")), ...((feeds.length > 0 && lookUps()) || [])],
    groupBy: instance,
  });
  const own = ["g.container_id", "g.tstart", "g.tend", ...Object.keys(Object.fromEntries(inputs)), "j.*"];
  const joined = S.select(own, {
    from: [pipeline.add("inputs", gathered), "g"],
    joins: [S.join(pipeline.table, "j", S.matching("j", "g", "job"))],
  });

  const program = new RowProgram();
  const resultOf = (name: string, holdsText: boolean): S.In => {
    const formulaOf = (member: Member): Formula | undefined =>
      formulasOf(member).find(({ type }) => (type === "text") === holdsText);
    return S.cast(pipeline.formula(name, program, formulaOf, tracksOf), holdsText ? "string" : "double");
  };
  const values = { value: resultOf("value", false), text_value: resultOf("text", true) };
  const from = program.apply(relations, pipeline.name, pipeline.add("instances", joined));
  return { pipeline, rows: relations.add(pipeline.name, S.select(["*", values], { from })) };
}
