import { indexes, largest, present } from "../../../base/support/collections.js";
import * as S from "../../../sql/build.js";
import type { Expr } from "../../../sql/tree.js";
import { type EvenMarks, evenMarksOf } from "../optimizer/even-marks.js";
import type { Quantity, ValueRanges } from "../optimizer/value-ranges.js";
import { nearestMark } from "./nearest-mark.js";
import type { Pipeline } from "./pipeline.js";
import type { RowProgram } from "./row-program.js";
import { search } from "./search.js";

/** Up to this many breakpoints outside the even marks are compared one by one. More are found by a search. */
const MOST_COMPARED = 4;
/** The key of a sample without a value. It is lower than every place. */
export const NO_VALUE = -2 - MOST_COMPARED;

/** The first quantity of every member, or the second, and so on. */
export interface QuantityColumns {
  readonly value: Expr;
  /** Equal for the samples of one value range. Never NULL, which would keep a row out of Spark's fast hash map. */
  readonly keys: readonly Expr[];
}

/** Finds the value range of each sample, whose value is in the column `v1`. For `marksPerPoint`, see `evenMarksOf`. */
export function rangeKeysOf<Member extends { readonly ranges: ValueRanges }>(
  pipeline: Pipeline<Member>,
  program: RowProgram,
  marksPerPoint: number,
): QuantityColumns[] {
  const { members } = pipeline;
  return indexes(largest(members.map(({ ranges }) => ranges.quantities.length))).map((position) => {
    const name = `probe_${position + 1}`;
    const quantityOf = ({ ranges }: Member): Quantity | undefined => ranges.quantities[position];
    const formula = pipeline.formula(
      name,
      program,
      (member) => quantityOf(member)?.value,
      ({ ranges }) => [ranges.channel],
    );
    const value = program.bind(name, formula);
    const marks = new Map(
      members.map((member) => [member, evenMarksOf(quantityOf(member)?.breakpoints ?? [], marksPerPoint)]),
    );
    const isDivided = members.some((member) => quantityOf(member)?.breakpoints.length);
    const place = isDivided
      ? S.cast(
          placeOf(pipeline, name, program, value, (member) => present(marks.get(member))),
          "int",
        )
      : S.when(S.isNotNull(value), 0);
    const key = program.bind("cell", S.call("coalesce", place, NO_VALUE));
    const isExact = (member: Member): boolean => quantityOf(member)?.needsEachValue ?? false;
    if (!members.some(isExact)) return { value, keys: [key] };
    const exact = S.when(S.and(pipeline.parameter(`${name}_exact`, isExact), S.isNotNull(value)), value, S.double(0));
    return { value, keys: [key, program.bind("exact", exact)] };
  });
}

const sideOf = (value: Expr, point: Expr): Expr => S.call("sign", S.subtract(value, point));

/** A number that rises by one on reaching a breakpoint, and by one on passing it. It is NULL without a value. */
function placeOf<Member>(
  pipeline: Pipeline<Member>,
  name: string,
  program: RowProgram,
  value: Expr,
  marksOf: (member: Member) => EvenMarks,
): Expr {
  const constant = (part: string, numberOf: (marks: EvenMarks) => number): Expr =>
    pipeline.parameter(`${name}_${part}`, (member) => S.double(numberOf(marksOf(member))));
  const allMarks = pipeline.members.map(marksOf);
  const terms: Expr[] = [];
  if (allMarks.some(({ last }) => last > 0)) {
    const { number, mark } = nearestMark(pipeline, name, program, value, marksOf);
    terms.push(S.multiply(2, number), sideOf(value, mark));
  } else {
    const only = constant("origin", ({ origin }) => origin);
    terms.push(sideOf(value, only));
  }

  const others = largest(allMarks.map(({ rest }) => rest.length));
  if (others > MOST_COMPARED) {
    const { passed, onEdge } = search(pipeline, `${name}_edges`, program, value, (member) => marksOf(member).rest);
    terms.push(S.subtract(S.multiply(2, passed), onEdge));
  } else {
    for (const index of indexes(others)) {
      const point = constant(`edge_${index + 1}`, ({ rest }) => rest[index] ?? Number.POSITIVE_INFINITY);
      terms.push(sideOf(value, point));
    }
  }
  return terms.reduce((sum, term) => S.add(sum, term));
}
