import { fail } from "../../base/diagnostics/diagnostic.js";
import { at, remember, uniqueBy } from "../../base/support/collections.js";
import { toDecimal, toFraction, wholeProduct } from "../../base/support/decimal.js";
import { compareText } from "../../base/support/text.js";
import { apply, type Formula, known, type Operator, when } from "../ir/formula.js";
import { codeOf, codesOf, isCoded } from "../ir/labels.js";
import { collection, constantLike, constantTerm, numberTerm, type Term } from "../ir/term.js";
import { describeType, type Element, hasType, TYPE, typeName, type ValueType } from "../ir/value-type.js";
import { type Builtin, type Call, constantParameter, EVENTS, NUMERIC, parameter, repeated } from "./builtin.js";
import { membership } from "./lists.js";
import { readAs } from "./sources.js";
import { coversTime, overSpan, points, pointwise, trueDuring } from "./views.js";

const isConstant = (term: Term): boolean => term.constant !== undefined;
const truth = (value: boolean): Term => constantTerm("boolean", value);

/** A `rewrite` that computes the result when compiling, if all arguments are constant numbers. */
export function foldConstants(compute: (...values: number[]) => number): (call: Call) => Term | undefined {
  return ({ args }) => {
    if (!args.every((arg) => hasType(arg, TYPE.number) && isConstant(arg))) return undefined;
    const result = compute(...args.map((arg) => Number(arg.constant)));
    return Number.isFinite(result) ? numberTerm(result) : fail("invalidValue", "This has no finite result.");
  };
}

/** An `expand` that applies one operator of a formula to the arguments, at each moment. */
export function applyPointwise(operator: Operator): Builtin["expand"] {
  return ({ args }) => pointwise(args, apply(operator, ...args.map(({ formula }) => formula)));
}

/** Reducers give times in seconds. So a duration that meets a reducer's result becomes its number of seconds. */
function inSeconds(term: Term, other: Term): Term {
  const mayBeSeconds = !isConstant(other) && hasType(other, TYPE.number, TYPE.pointSignal);
  return term.type.element === "duration" && mayBeSeconds ? numberTerm(Number(term.constant) / 1e9) : term;
}

function mismatch(verb: string, a: Term, b: Term): never {
  const fixes: Partial<Record<Element, string>> = {
    percentage: "Write the plain number: 50 for a signal in percent, 0.5 for a share.",
    duration: "A duration goes with durations, or with a reducer's seconds.",
  };
  const message = `Cannot ${verb} ${describeType(a.type)} and ${describeType(b.type)}.`;
  return fail("wrongType", message, undefined, fixes[a.type.element] ?? fixes[b.type.element]);
}

function foldDurations(name: string, a: Term, b: Term): Term | undefined {
  if (!isConstant(a) || !isConstant(b)) return undefined;
  const nanos = (term: Term): bigint => term.constant as bigint;
  const exact = (value: bigint | undefined): Term =>
    constantTerm("duration", value ?? fail("invalidValue", "This duration is not a whole number of nanoseconds."));
  const isUsable = (term: Term): boolean => Number.isFinite(Number(term.constant));
  if (!isUsable(a) || !isUsable(b) || (name === "/" && Number(b.constant) === 0)) return undefined;
  switch (`${a.type.element} ${name} ${b.type.element}`) {
    case "duration + duration":
      return exact(nanos(a) + nanos(b));
    case "duration - duration":
      return exact(nanos(a) - nanos(b));
    case "duration / duration":
      return numberTerm(Number(a.constant) / Number(b.constant));
    case "number * duration":
      return foldDurations(name, b, a);
    case "duration * number":
      return exact(wholeProduct(toDecimal(Number(b.constant)), nanos(a)));
    case "duration / number": {
      const [numerator, denominator] = toFraction(toDecimal(Number(b.constant)));
      return exact((nanos(a) * denominator) % numerator === 0n ? (nanos(a) * denominator) / numerator : undefined);
    }
    default:
      return undefined;
  }
}

function arithmetic(
  name: string,
  operator: Operator,
  fold: (a: number, b: number) => number,
  summary: string,
  result: string,
): Builtin {
  return {
    name,
    summary,
    example: [`y ${name} 4`, result],
    parameters: [parameter("a", ...NUMERIC, TYPE.duration), parameter("b", ...NUMERIC, TYPE.duration)],
    unordered: name === "+" || name === "*",
    rewrite: (call) => {
      const [a, b] = [call.arg(0), call.arg(1)];
      if (a.type.element !== "duration" && b.type.element !== "duration") return foldConstants(fold)(call);
      const [left, right] = [inSeconds(a, b), inSeconds(b, a)];
      if (left !== a || right !== b) return call.call(name, left, right);
      return foldDurations(name, a, b) ?? mismatch(operator, a, b);
    },
    expand: applyPointwise(operator),
  };
}

type Comparator = ">" | ">=" | "==" | "!=";
const TRUTHS: readonly ValueType[] = [TYPE.boolean, TYPE.condition];
const COMPARABLE: readonly ValueType[] = [
  ...NUMERIC,
  ...TRUTHS,
  TYPE.text,
  TYPE.textPointSignal,
  TYPE.attribute,
  TYPE.time,
  TYPE.duration,
  TYPE.percentage,
  TYPE.textSignal,
];

/** Values can be compared if their elements agree, whatever their shapes. */
const elementOf = ({ type }: Term): Element => type.element;

/** Converts `term` for a comparison with `other`. For example, a tag is read as a number if `other` is one. */
function convertForComparison(term: Term, other: Term, isEquality: boolean): Term {
  const element = elementOf(other);
  if (element === "boolean" && (term.constant === 0 || term.constant === 1)) return truth(term.constant === 1);
  if (element === "text" || element === "time") return readAs(term, element);
  return readAs(inSeconds(term, other), element === "attribute" && isEquality ? "text" : "number");
}

const canonicalChoices = new WeakMap<Term, Map<string, Term>>();

/**
 * The list after `in`, in the form that is hashed: sorted, without repeats, and of the type of the tested value.
 * `written` is that value as the user wrote it, and `x` is the same value after its conversion for the comparison.
 * A loop may test many values against one long list, so the result is kept for each type.
 */
function choicesFor(written: Term, x: Term, list: Term): Term {
  const byType = remember(canonicalChoices, list, () => new Map());
  return remember(byType, [typeName(written.type), isConstant(written), typeName(x.type)].join(), () => {
    const listed = list.args.map((choice) => convertForComparison(choice, written, true));
    for (const choice of listed) if (elementOf(choice) !== elementOf(x)) mismatch("compare", x, choice);
    const sorted = uniqueBy(listed, ({ hash }) => hash).sort((a, b) => compareText(a.hash, b.hash));
    return collection("list", sorted);
  });
}

function comparison(name: Comparator, summary: string, result: string): Builtin {
  const isEquality = name === "==" || name === "!=";
  return {
    name,
    summary,
    example: [`x ${name} 2`, result],
    parameters: [parameter("a", ...COMPARABLE), parameter("b", ...COMPARABLE)],
    unordered: isEquality,
    rewrite: ({ arg, call }) => {
      const [a, b] = [
        convertForComparison(arg(0), arg(1), isEquality),
        convertForComparison(arg(1), arg(0), isEquality),
      ];
      if (a !== arg(0) || b !== arg(1)) return call(name, a, b);
      if (elementOf(a) !== elementOf(b) || (elementOf(a) === "boolean" && !isEquality)) mismatch("compare", a, b);
      if (!isConstant(a) || !isConstant(b)) return undefined;
      const [left, right] = [a.constant as number, b.constant as number];
      return truth({ ">": left > right, ">=": left >= right, "==": left === right, "!=": left !== right }[name]);
    },
    expand: (call) => {
      if (!call.args.some(isCoded)) return applyPointwise(name)(call);
      if (!isEquality) fail("wrongType", "States have no order.", undefined, "Use `==`, `!=` or `in`.");
      return pointwise(call.args, apply(name, ...call.args.map(codesOf)));
    },
  };
}

/** `a < b` is rewritten as `b > a`, so that both have one hash. */
function mirrored(name: string, of: Builtin, summary: string, result: string): Builtin {
  const rewrite: Builtin["rewrite"] = ({ arg, call }) => call(of.name, arg(1), arg(0));
  return { ...of, name, summary, example: [`x ${name} 2`, result], rewrite };
}

function connective(name: "and" | "or", summary: string, example: Builtin["example"]): Builtin {
  const neutral = name === "and";
  return {
    name,
    summary,
    example,
    parameters: [repeated(parameter("conditions", TYPE.boolean, ...EVENTS))],
    unordered: true,
    rewrite: ({ args, call }) => {
      const flat = args.flatMap((arg) => (arg.operator === name && !arg.sealed ? arg.args : [arg]));
      const kept = flat.filter((arg) => arg.constant !== neutral);
      if (kept.every(isConstant)) return truth(kept.length === 0 ? neutral : !neutral);
      if (kept.length === 1 && at(kept, 0).type.shape !== "intervals") return at(kept, 0);
      return kept.length === args.length && kept.every((arg, i) => arg === args[i]) ? undefined : call(name, ...kept);
    },
    expand: ({ args }) => {
      if (args.some(({ type }) => type.shape === "points")) return points(when(joinPoints(name, args), 1));
      const withData = args.filter(coversTime).map(({ formula }) => known(formula));
      const anyData = withData.length > 0 ? apply("coalesce", ...withData) : undefined;
      const operand = (arg: Term): Formula => (anyData ? overSpan(arg, anyData) : arg.formula);
      return pointwise(args, apply(name, ...args.map(operand)));
    },
  };
}

function joinPoints(name: "and" | "or", args: readonly Term[]): Formula {
  if (name === "or" && args.some(({ type }) => type.shape !== "points")) {
    const fix = "Turn the points into intervals with `expand`, or the condition into points with `start_points`.";
    fail("wrongType", "`or` unites points only with other points.", undefined, fix);
  }
  return apply(name, ...args.map(trueDuring));
}

const greater = comparison(">", "True where the first value is greater than the second.", "[(2s, 4s), (8s, 10s)]");
const atLeast = comparison(
  ">=",
  "True where the first value is greater than the second, or equal to it.",
  "[(2s, 6s), (8s, 10s)]",
);

export const OPERATORS: Builtin[] = [
  arithmetic("+", "add", (a, b) => a + b, "The sum of two values.", "[(1s, 5s, 14), (5s, 10s, 24)]"),
  arithmetic("-", "subtract", (a, b) => a - b, "The first value minus the second.", "[(1s, 5s, 6), (5s, 10s, 16)]"),
  arithmetic("*", "multiply", (a, b) => a * b, "The product of two values.", "[(1s, 5s, 40), (5s, 10s, 80)]"),
  arithmetic(
    "/",
    "divide",
    (a, b) => a / b,
    "The first value divided by the second. There is no data where the second is 0.",
    "[(1s, 5s, 2.5), (5s, 10s, 5)]",
  ),
  {
    name: "unary -",
    summary: "The value with its sign reversed.",
    example: ["-y", "[(1s, 5s, -10), (5s, 10s, -20)]"],
    parameters: [parameter("x", ...NUMERIC, TYPE.duration, TYPE.percentage)],
    rewrite: ({ arg }) => (isConstant(arg(0)) ? constantLike(arg(0), -(arg(0).constant as number)) : undefined),
    expand: applyPointwise("negate"),
  },
  greater,
  atLeast,
  mirrored("<", greater, "True where the first value is less than the second.", "[(0s, 2s)]"),
  mirrored(
    "<=",
    atLeast,
    "True where the first value is less than the second, or equal to it.",
    "[(0s, 2s), (4s, 6s)]",
  ),
  comparison(
    "==",
    "True where the two values are equal. A condition may be compared with `true`, `false`, 1 or 0.",
    "[(4s, 6s)]",
  ),
  comparison(
    "!=",
    "True where the two values differ. As with every comparison, there is no data where either side has none.",
    "[(0s, 4s), (8s, 10s)]",
  ),
  {
    name: "in",
    summary: "True where the value equals one of the constants in a list.",
    example: ["x in [1, 5]", "[(0s, 2s), (8s, 10s)]"],
    parameters: [parameter("x", ...COMPARABLE), constantParameter("choices", TYPE.list)],
    rewrite: ({ arg, call }) => {
      const [first] = arg(1).args;
      if (!first) fail("invalidValue", "`in` needs at least one value.");
      const x = convertForComparison(arg(0), convertForComparison(first, arg(0), true), true);
      const choices = choicesFor(arg(0), x, arg(1));
      if (isConstant(x)) return truth(choices.args.some(({ hash }) => hash === x.hash));
      return x === arg(0) && choices.hash === arg(1).hash ? undefined : call("in", x, choices);
    },
    expand: ({ arg }) => {
      const choices = isCoded(arg(0))
        ? collection(
            "list",
            arg(1).args.map((label) => numberTerm(codeOf(String(label.constant)))),
          )
        : arg(1);
      return pointwise([arg(0)], membership(arg(0).formula, choices));
    },
  },
  connective(
    "and",
    "True where both sides are true, and false where either is false, even if the other has no data. Otherwise there is no data. If one side is points, the result is those of its instants at which the other side is true.",
    ["x > 1 and y > 10", "[(5s, 6s), (8s, 10s)]"],
  ),
  connective(
    "or",
    "True where either side is true, even if the other has no data, and false where both are false. Otherwise there is no data. If both sides are points, the result has the instants of both.",
    ["x > 2 or y > 10", "[(2s, 4s), (5s, 10s)]"],
  ),
  {
    name: "not",
    summary:
      "True where the condition is false, and false where it is true. Where it has no data, neither has the result.",
    example: ["not x > 2", "[(0s, 2s), (4s, 6s)]"],
    parameters: [parameter("c", TYPE.boolean, TYPE.condition, TYPE.intervals)],
    rewrite: ({ arg }) => (isConstant(arg(0)) ? truth(!arg(0).constant) : undefined),
    expand: applyPointwise("not"),
  },
];
