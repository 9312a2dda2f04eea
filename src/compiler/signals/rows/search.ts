import { largest, present, remember } from "../../../base/support/collections.js";
import type { Binned } from "../../../language/ir/formula.js";
import * as S from "../../../sql/build.js";
import type { Expr } from "../../../sql/tree.js";
import { evenMarksOf } from "../optimizer/even-marks.js";
import { bindFenced, constantArray, LONG_ARRAY } from "./lists.js";
import { nearestMark } from "./nearest-mark.js";
import type { Pipeline } from "./pipeline.js";
import type { RowProgram } from "./row-program.js";

export interface Position {
  /** How many edges are at or below the value. */
  readonly passed: Expr;
  /** 1 if the value is exactly on an edge, else 0. */
  readonly onEdge: Expr;
  /** How many edges there are. */
  readonly count: Expr;
}

/** Finds a value's place among each member's sorted edges. */
export function search<Member>(
  pipeline: Pipeline<Member>,
  name: string,
  program: RowProgram,
  value: Expr,
  edgesOf: (member: Member) => readonly number[],
): Position {
  const marks = new Map(pipeline.members.map((member) => [member, evenMarksOf([edgesOf(member)], 1)]));
  const areEven = [...marks].every(([member, { last }]) => last > 0 && last === edgesOf(member).length - 1);
  if (!areEven) return binarySearch(pipeline, name, program, value, edgesOf);
  const { number, mark } = nearestMark(pipeline, name, program, value, (member) => present(marks.get(member)));
  return {
    passed: program.bind("passed", S.add(S.cast(number, "int"), S.cast(S.ge(value, mark), "int"))),
    onEdge: S.cast(S.eq(value, mark), "int"),
    count: pipeline.parameter(`${name}_count`, (member) => edgesOf(member).length),
  };
}

/** The number of a value's bin, counted from 0. Outside the edges it is -1, or the one past the last. */
export function binNumber<Member>(
  pipeline: Pipeline<Member>,
  axis: string,
  program: RowProgram,
  value: Expr,
  binsOf: (member: Member) => Omit<Binned, "value">,
): Expr {
  const closedRight = pipeline.parameter(`${axis}_closed_right`, (member) => binsOf(member).closed === "right");
  const { passed, onEdge, count } = search(pipeline, `${axis}_edges`, program, value, (member) => binsOf(member).edges);
  // A value on an edge belongs to the bin below if that edge is the last, or if bins are closed on the right.
  const [onRight, onLeft] = [S.gt(passed, 1), S.eq(passed, count)];
  const goesBelow =
    closedRight.kind === "literal" ? (closedRight.value ? onRight : onLeft) : S.when(closedRight, onRight, onLeft);
  return program.bind(`${axis}_bin`, S.subtract(S.subtract(passed, 1), S.when(goesBelow, onEdge, 0)));
}

/**
 * One projection for each step. All edges stand in one constant array: an array in the members' table would be copied to
 * each row, which made DuckDB's scan four times slower.
 */
function binarySearch<Member>(
  pipeline: Pipeline<Member>,
  name: string,
  program: RowProgram,
  value: Expr,
  edgesOf: (member: Member) => readonly number[],
): Position {
  const all: number[] = [];
  const offsets = new Map<string, number>();
  const offset = pipeline.parameter(`${name}_offset`, (member) =>
    remember(offsets, edgesOf(member).join(), () => {
      const start = all.length;
      for (const edge of edgesOf(member)) all.push(edge);
      return start;
    }),
  );
  const count = pipeline.parameter(`${name}_count`, (member) => edgesOf(member).length);
  const edges = program.bind(name, constantArray(all));
  const edgeNumber = (number: S.In): Expr => S.call("element", edges, S.subtract(S.add(offset, number), 1));

  const isLong = all.length >= LONG_ARRAY;
  let passed: Expr | undefined;
  const longest = largest(pipeline.members.map((member) => edgesOf(member).length));
  for (let step = 2 ** Math.floor(Math.log2(longest)); step >= 1; step /= 2) {
    const reach: S.In = passed ? S.add(passed, step) : step;
    const advanced = S.when(S.and(S.le(reach, count), S.le(edgeNumber(reach), value)), reach, passed ?? 0);
    passed = isLong ? bindFenced(program, "passed", advanced) : program.bind("passed", advanced);
  }
  passed ??= S.expr(0);
  return { passed, count, onEdge: S.when(S.and(S.gt(passed, 0), S.eq(edgeNumber(passed), value)), 1, 0) };
}
