import { at, present, remember } from "../../../base/support/collections.js";
import type { Field, Formula, Operator } from "../../../language/ir/formula.js";
import type { Track } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Expr, FunctionName, Window } from "../../../sql/tree.js";
import { structureOf } from "../../../sql/walk.js";
import { finite } from "../silver/conversions.js";
import { labelCode } from "../silver/states.js";
import { dateText, localDay, weekText } from "./calendar.js";
import { lowerLookup, lowerMembership, type SharedLists } from "./lists.js";
import type { RowProgram } from "./row-program.js";

export type Application = Formula & { kind: "apply" };

export interface FormulaContext {
  readonly program: RowProgram;
  input(track: Track): Expr;
  /** Stands in for the constant that is argument `index` of `parent`. */
  constant?(parent: Application, index: number): Expr;
  /** The lists of all formulas that share the SQL of this `lookup` or `in_list`. */
  lists?(parent: Application): SharedLists;
  /** True on the rows that the formula is meant for, where others share its relation. */
  readonly applies?: Expr;
  /** In a summary, the groups that agree in every key but the last. */
  readonly siblings?: Window;
}

/** A figure of a summary has a column of its own name. */
const FIELDS: Record<Field, string> = {
  start: "tstart",
  end: "tend",
  value: "value",
  span_start: "span_start",
  span_end: "span_end",
};

export function literalOf(formula: Formula & { kind: "constant" }): Expr {
  const { value } = formula;
  if (typeof value === "number") return S.double(value);
  return typeof value === "string"
    ? S.text(value)
    : typeof value === "bigint"
      ? S.cast(value, "bigint")
      : S.expr(value);
}

/** These carry an infinity or NaN through, so a chain of them is checked once, at its end. */
const CARRYING: readonly Operator[] = ["add", "subtract", "multiply", "negate"];
const MAY_OVERFLOW: readonly Operator[] = [
  ...CARRYING,
  "divide",
  "exp",
  "pow",
  "sql",
  "lookup",
  "running_sum",
  "sum_of_siblings",
];

/** The result is NULL for no data, and never NaN or infinite. No operator raises, whatever the ANSI mode. */
export function lowerFormula(root: Formula, context: FormulaContext): Expr {
  const { program } = context;
  const uses = countUses(root);
  const cache = new Map<string, Expr>();
  const unchecked = (formula: Formula): Expr => {
    if (formula.kind === "constant") return literalOf(formula);
    if (formula.kind === "input") return context.input(formula.track);
    if (formula.kind === "field") return S.column(FIELDS[formula.field] ?? formula.field);
    // The operator that takes a list reads it from the formula.
    if (formula.kind === "list") return S.NULL;
    return remember(cache, formula.key, () => {
      const [first] = formula.args;
      // One window does the work of two.
      if (formula.operator === "running_sum" && first?.kind === "apply" && first.operator === "previous")
        return program.bind(
          "sum_before",
          S.over({ ...NEIGHBOURS, frame: "before" }, "sum", checked(at(first.args, 0))),
        );
      const lower = CARRYING.includes(formula.operator) ? unchecked : checked;
      const args = formula.args.map(
        (arg, index) => (arg.kind === "constant" && context.constant?.(formula, index)) || lower(arg),
      );
      const result = lowerOperator(formula, args, context);
      return (uses.get(formula.key) ?? 0) > 1 ? program.bind("shared", result) : result;
    });
  };
  const checked = (formula: Formula): Expr =>
    formula.kind === "apply" && MAY_OVERFLOW.includes(formula.operator)
      ? finite(program.bind("raw", unchecked(formula)))
      : unchecked(formula);
  return checked(root);
}

function countUses(root: Formula): Map<string, number> {
  const uses = new Map<string, number>();
  const visit = (formula: Formula): void => {
    uses.set(formula.key, (uses.get(formula.key) ?? 0) + 1);
    if (formula.kind === "apply" && uses.get(formula.key) === 1) formula.args.forEach(visit);
  };
  visit(root);
  return uses;
}

const ZERO = S.double(0);
const NEIGHBOURS = S.window(["job", "container_id"], ["tstart", "tend", "value"]);

function lowerOperator(
  formula: Application,
  args: Expr[],
  { program, applies, lists, siblings }: FormulaContext,
): Expr {
  const { operator } = formula;
  const [a = S.NULL, b = S.NULL, c = S.NULL] = args;
  const reused = (value: Expr): Expr => program.bind("operand", value);
  const sharedLists = (): SharedLists => lists?.(formula) ?? { users: [formula], index: S.expr(0) };
  const nonZero = (value: Expr): Expr =>
    value.kind === "double" && value.value !== 0 ? value : S.call("nullif", reused(value), ZERO);
  const onlyIf = (test: (x: Expr) => Expr, name: FunctionName): Expr =>
    S.call(name, S.when(test(reused(a)), reused(a)));
  // Spark's floor and ceil give a BIGINT, which large doubles overflow; those are whole already.
  const whole = (name: "floor" | "ceil", x: Expr): Expr =>
    S.when(S.lt(S.call("abs", x), S.double(2 ** 52)), S.cast(S.call(name, x), "double"), x);

  switch (operator) {
    case "add":
    case "later":
      return S.add(a, b);
    case "subtract":
    case "earlier":
      return S.subtract(a, b);
    case "multiply":
      return S.multiply(a, b);
    case "divide":
      return S.divide(a, nonZero(b));
    case "negate":
      return S.subtract(ZERO, a);
    case "abs":
    case "exp":
    case "sin":
    case "cos":
    case "tan":
    case "atan":
    case "pow":
    case "coalesce":
      return args.length === 1 && operator === "coalesce" ? a : S.call(operator, ...args);
    case "atan2":
      // Adding 0 turns -0 into 0, whose sign would choose between π and -π.
      return S.call("atan2", S.add(a, ZERO), S.add(b, ZERO));
    case "sqrt":
      return onlyIf((x) => S.ge(x, ZERO), "sqrt");
    case "asin":
    case "acos":
      return onlyIf((x) => S.le(S.call("abs", x), S.double(1)), operator);
    case "ln":
    case "log10":
      return onlyIf((x) => S.gt(x, ZERO), operator);
    case "floor":
    case "ceil":
      return whole(operator, reused(a));
    case "round": {
      const size = S.call("abs", reused(a));
      const below = reused(whole("floor", size));
      const rounded = S.add(below, S.when(S.ge(S.subtract(size, below), S.double(0.5)), S.double(1), ZERO));
      return S.multiply(S.when(S.lt(reused(a), ZERO), S.double(-1), S.double(1)), rounded);
    }
    case "mod": {
      const rest = reused(S.remainder(a, nonZero(b)));
      const hasOtherSign = S.and(S.ne(rest, ZERO), S.ne(S.lt(rest, ZERO), S.lt(reused(b), ZERO)));
      return S.when(hasOtherSign, S.add(rest, reused(b)), rest);
    }
    case "least":
    case "greatest": {
      const operands = args.map(reused);
      return operands.length === 1 ? a : S.when(S.and(...operands.map(S.isNotNull)), S.call(operator, ...operands));
    }
    case "sql": {
      const operands = args.map(reused);
      const call: Expr = { kind: "userCall", name: (formula.name ?? "").split("."), args: operands };
      return S.when(S.and(applies, ...operands.map(S.isNotNull)), S.cast(call, "double"));
    }
    case "to_number":
      return S.cast(a, "double");
    case "==":
      return structureOf(a) === structureOf(b) ? S.when(S.isNotNull(a), true) : S.eq(a, b);
    case "!=":
      return S.ne(a, b);
    case ">":
    case ">=":
      return S.binary(operator)(a, b);
    case "in":
      return S.isIn(a, args.slice(1));
    case "in_list":
      return lowerMembership(program, reused(a), sharedLists());
    case "lookup":
      return lowerLookup(program, reused(a), sharedLists());
    case "local_day":
      return localDay(reused(a), b);
    case "date_text":
      return dateText(a, b);
    case "week_text":
      return weekText(reused(a));
    case "label_code":
      return labelCode(reused(a));
    case "sum_of_siblings":
      return program.bind("siblings", S.over(present(siblings), "sum", a));
    case "not":
      return S.not(a);
    case "and":
      return S.and(...args);
    case "or":
      return S.or(...args);
    case "when":
      return S.when(a, b);
    case "stretches":
      return a;
    case "if":
    case "choose":
      return S.cases([
        [reused(a), b],
        [S.not(reused(a)), c],
      ]);
    case "previous":
    case "next":
      return program.bind(operator, S.over(NEIGHBOURS, operator === "next" ? "lead" : "lag", a));
    case "running_sum":
    case "running_max":
      return program.bind(
        operator,
        S.over({ ...NEIGHBOURS, frame: "so far" }, operator === "running_sum" ? "sum" : "max", a),
      );
  }
}
