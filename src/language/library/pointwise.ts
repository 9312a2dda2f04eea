import { fail } from "../../base/diagnostics/diagnostic.js";
import { apply, known, type Operator, orElse, sqlCall, when } from "../ir/formula.js";
import type { Term } from "../ir/term.js";
import { SPAN } from "../ir/track.js";
import { hasType, TYPE } from "../ir/value-type.js";
import { type Builtin, EVENTS, fixed, NUMERIC, type Parameter, parameter, repeated } from "./builtin.js";
import { lookupTable } from "./lists.js";
import { applying, folding } from "./operators.js";
import { inside, instancesOf, isTimed, overSpan, pointwise, union } from "./views.js";

const numeric = (name: string): Parameter => parameter(name, ...NUMERIC);
const X = [numeric("x")];

function mathematical(
  name: Operator,
  parameters: Parameter[],
  compute: (...values: number[]) => number,
  summary: string,
  [expression, first, second]: [expression: string, untilFive: number, afterFive: number],
): Builtin {
  const example = [expression, `[(1s, 5s, ${first}), (5s, 10s, ${second})]`] as const;
  const unordered = name === "least" || name === "greatest";
  const expand = unordered ? extreme(name, compute) : applying(name);
  return { name, summary, example, parameters, unordered, rewrite: folding(compute), expand };
}

const roundHalfAway = (x: number): number => Math.sign(x) * Math.round(Math.abs(x));
const modulo = (a: number, b: number): number => (a % b !== 0 && a % b < 0 !== b < 0 ? (a % b) + b : a % b);

const branch = (name: string): Parameter =>
  parameter(name, TYPE.number, TYPE.signal, TYPE.boolean, TYPE.condition, TYPE.intervals);

/** The values that `if` or `coalesce` chooses from. */
function alternatives(name: string, values: readonly Term[]): readonly Term[] {
  if (new Set(values.map(({ formula }) => formula.type)).size === 1) return values;
  return fail("wrongType", `\`${name}\` chooses between numbers or between conditions, not both.`);
}

/** `least` or `greatest`. Of many constants only one can be the result, so the others stay out of the SQL. */
function extreme(name: "least" | "greatest", pick: (...values: number[]) => number): Builtin["expand"] {
  return ({ args }) => {
    const constants = args.flatMap((arg) => (typeof arg.constant === "number" ? [arg.constant] : []));
    const others = args.filter((arg) => arg.constant === undefined).map(({ formula }) => formula);
    return pointwise(args, apply(name, ...others, ...(constants.length > 0 ? [pick(...constants)] : [])));
  };
}

export const POINTWISE: Builtin[] = [
  mathematical("abs", X, Math.abs, "The magnitude.", ["abs(y - 12)", 2, 8]),
  mathematical("sqrt", X, Math.sqrt, "The square root; no data below 0.", ["sqrt(y * 1.2 - 8)", 2, 4]),
  mathematical("exp", X, Math.exp, "e to the power of x.", ["exp(y / 10 - 1)", 1, Math.E]),
  mathematical("ln", X, Math.log, "The natural logarithm; no data at 0 and below.", ["ln(y / 10)", 0, Math.LN2]),
  mathematical("log10", X, Math.log10, "The decimal logarithm.", ["log10(y * 9 - 80)", 1, 2]),
  mathematical("sin", X, Math.sin, "The sine of radians.", ["sin(y * 0.1570796326795)", 1, 0]),
  mathematical("cos", X, Math.cos, "The cosine of radians.", ["cos(y * 0.1570796326795)", 0, -1]),
  mathematical("tan", X, Math.tan, "The tangent of radians.", ["tan((y - 10) * 0.07853981633974)", 0, 1]),
  mathematical("atan2", [numeric("y"), numeric("x")], Math.atan2, "The angle of the point (x, y), in radians.", [
    "atan2(y - 10, 10)",
    0,
    Math.PI / 4,
  ]),
  mathematical("floor", X, Math.floor, "Rounded down.", ["floor(y / 3)", 3, 6]),
  mathematical("ceil", X, Math.ceil, "Rounded up.", ["ceil(y / 3)", 4, 7]),
  mathematical("round", X, roundHalfAway, "Rounded, halves away from zero.", ["round((y - 15) / 2)", -3, 3]),
  mathematical("pow", [numeric("x"), numeric("power")], Math.pow, "x to a power.", ["pow(y, 2)", 100, 400]),
  mathematical("mod", [numeric("x"), numeric("divisor")], modulo, "The remainder, with the divisor's sign.", [
    "mod(-y, 3)",
    2,
    1,
  ]),
  mathematical("least", [repeated(numeric("values"))], Math.min, "The smallest; needs every operand.", [
    "least(y, 15)",
    10,
    15,
  ]),
  mathematical("greatest", [repeated(numeric("values"))], Math.max, "The largest; needs every operand.", [
    "greatest(y, 15)",
    15,
    20,
  ]),
  {
    name: "if",
    summary: "`a` where the condition is true, `b` where it is false. It needs the condition and the chosen branch.",
    example: ["if(x > 2, y, 0)", "[(0s, 2s, 0), (2s, 4s, 10), (4s, 6s, 0), (8s, 10s, 20)]"],
    parameters: [parameter("c", TYPE.boolean, TYPE.condition, TYPE.intervals), branch("a"), branch("b")],
    rewrite: ({ arg }) => (arg(0).constant === undefined ? undefined : arg(arg(0).constant ? 1 : 2)),
    expand: ({ args, arg }) => {
      const needsSpan = !isTimed(arg(0)) && args.some(isTimed);
      const branches = alternatives("if", args.slice(1)).map((term) => (needsSpan ? overSpan(term) : term.formula));
      return pointwise(args, apply("if", arg(0).formula, ...branches));
    },
  },
  {
    name: "coalesce",
    summary: "The first operand that has data. A constant fills gaps within the container's span.",
    example: ["coalesce(y, 0)", "[(0s, 1s, 0), (1s, 5s, 10), (5s, 10s, 20)]"],
    parameters: [repeated(branch("values"))],
    rewrite: ({ arg }) => (arg(0).constant === undefined ? undefined : arg(0)),
    expand: ({ args }) => {
      const needsSpan = args.some(isTimed);
      const values = alternatives("coalesce", args).map((term) => (needsSpan ? overSpan(term) : term.formula));
      return pointwise(args, apply("coalesce", ...values));
    },
  },
  {
    name: "has_data",
    summary: "True where x has data, and false in the rest of the container's span.",
    example: ["has_data(x)", "[(0s, 6s, true), (6s, 8s, false), (8s, 10s, true)]"],
    parameters: [parameter("x", TYPE.signal, TYPE.condition)],
    expand: ({ args, arg }) => pointwise(args, orElse(known(arg(0).formula), apply("not", inside(SPAN)))),
  },
  {
    name: "bit",
    summary: "True where bit n of x is set, counting from 0.",
    example: ["bit(x, 1)", "[(2s, 6s)]"],
    parameters: [numeric("x"), fixed("n", TYPE.number)],
    expand: ({ arg }) => {
      const n = Number(arg(1).constant);
      if (!Number.isInteger(n) || n < 0 || n > 52) fail("invalidValue", "A number holds the bits 0 to 52.");
      const shifted = apply("floor", apply("divide", arg(0).formula, 2 ** n));
      return pointwise([arg(0)], apply("==", apply("mod", shifted, 2), 1));
    },
  },
  {
    name: "lookup",
    summary: "Linear interpolation in a table, clamped at its ends.",
    example: ["lookup(y, [0, 16], [0, 8])", "[(1s, 5s, 5), (5s, 10s, 8)]"],
    parameters: [numeric("x"), fixed("xs", TYPE.list), fixed("ys", TYPE.list)],
    expand: ({ arg }) => pointwise([arg(0)], apply("lookup", arg(0).formula, ...lookupTable(arg(1), arg(2)))),
  },
  {
    name: "sql",
    summary: "A function of the engine, such as `catalog.schema.fn`, applied pointwise. It must be deterministic.",
    example: ['sql("cbrt", y * 0.7 - 6)', "[(1s, 5s, 1), (5s, 10s, 2)]"],
    parameters: [fixed("function", TYPE.text), repeated(numeric("arguments"))],
    expand: ({ args: [name, ...operands] }) => {
      const text = String(name?.constant);
      if (!/^[\w-]+(\.[\w-]+){0,2}$/.test(text)) fail("invalidValue", `\`${text}\` is not the name of a SQL function.`);
      const formulas = operands.map(({ formula }) => formula);
      return pointwise(operands, sqlCall(text, formulas));
    },
  },
  {
    name: "where",
    summary:
      "x clipped to a condition or intervals; or its value at each of some points, as a point signal. A per-container condition keeps all of x or none.",
    example: ["where(x, y > 10)", "[(5s, 6s, 2), (8s, 10s, 5)]"],
    parameters: [
      parameter("x", TYPE.signal, TYPE.condition, TYPE.pointSignal, TYPE.textPointSignal),
      parameter("c", ...EVENTS, TYPE.boolean),
    ],
    rewrite: ({ arg }) => (arg(1).constant === true ? arg(0) : undefined),
    expand: ({ arg }) => {
      const [x, event] = [arg(0), arg(1)];
      if (hasType(event, TYPE.boolean)) return { type: x.type, formula: when(event.formula, x.formula) };
      if (event.type.shape !== "points")
        return { type: x.type, formula: when(inside(union(instancesOf(event))), x.formula) };
      if (hasType(x, TYPE.condition))
        fail("wrongType", "Points cannot hold a condition.", undefined, "Write `points and c`.");
      return { type: { ...x.type, shape: "point signal" }, formula: when(event.formula, x.formula) };
    },
  },
];
