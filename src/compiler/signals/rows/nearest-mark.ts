import * as S from "../../../sql/build.js";
import type { Expr } from "../../../sql/tree.js";
import type { EvenMarks } from "../optimizer/even-marks.js";
import type { Pipeline } from "./pipeline.js";
import type { RowProgram } from "./row-program.js";

/**
 * The even mark that is nearest to a value: its `number`, counted from 0, and the `mark` itself. The caller has to compare
 * the value with the mark. Arithmetic alone would misplace values on edges such as 0.07.
 */
export function nearestMark<Member>(
  pipeline: Pipeline<Member>,
  name: string,
  program: RowProgram,
  value: Expr,
  marksOf: (member: Member) => EvenMarks,
): { number: Expr; mark: Expr } {
  const constant = (part: string, numberOf: (marks: EvenMarks) => number): Expr =>
    pipeline.parameter(`${name}_${part}`, (member) => S.double(numberOf(marksOf(member))));
  const scale = constant("scale", ({ divisor, step }) => (step === 0 ? 0 : divisor / step));
  const shift = constant("shift", ({ origin, step }) => (step === 0 ? 0 : 0.5 - origin / step));
  const [origin, step, divisor, last] = (["origin", "step", "divisor", "last"] as const).map((part) =>
    constant(part, (marks) => marks[part]),
  ) as [Expr, Expr, Expr, Expr];
  const guess = program.bind("guess", S.add(S.multiply(value, scale), shift));
  // DuckDB takes five times as long for `least` and `greatest` as for this.
  const bounded = S.cases(
    [
      [S.lt(guess, S.double(0)), S.double(0)],
      [S.gt(guess, last), last],
    ],
    guess,
  );
  const number = program.bind("mark", S.call("floor", bounded));
  const isConstant = (part: Expr, wanted: number): boolean => part.kind === "double" && part.value === wanted;
  const whole = isConstant(origin, 0) ? S.multiply(number, step) : S.add(origin, S.multiply(number, step));
  return { number, mark: program.bind("edge", isConstant(divisor, 1) ? whole : S.divide(whole, divisor)) };
}
