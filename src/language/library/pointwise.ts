import { fail } from "../../base/diagnostics/diagnostic.js";
import { apply, known, type Operator, orElse, sqlCall, when } from "../ir/formula.js";
import { codesOf, isCoded } from "../ir/labels.js";
import { type Expansion, numberTerm, type Term } from "../ir/term.js";
import { SPAN } from "../ir/track.js";
import { hasType, TYPE } from "../ir/value-type.js";
import { type Builtin, constantParameter, EVENTS, NUMERIC, type Parameter, parameter, repeated } from "./builtin.js";
import { bilinearLookup, lookupTable } from "./lists.js";
import { applyPointwise, foldConstants } from "./operators.js";
import { coversTime, inside, instancesOf, overSpan, pointwise, union } from "./views.js";

const numeric = (name: string): Parameter => parameter(name, ...NUMERIC);

interface NumberFunction extends Pick<Builtin, "summary" | "example"> {
  /** Also the operator of a formula that the compiler turns into SQL. */
  readonly name: Operator;
  /** Default: one number, `x`. */
  readonly parameters?: readonly Parameter[];
  /** Gives the result when compiling, if all arguments are constants. */
  readonly compute: (...values: number[]) => number;
}

/** A function from numbers to a number that is one operator of a formula. */
function numberFunction({ compute, parameters = [numeric("x")], ...described }: NumberFunction): Builtin {
  return { ...described, parameters, rewrite: foldConstants(compute), expand: applyPointwise(described.name) };
}

const PI = numberTerm(Math.PI);
const roundHalfAway = (x: number): number => Math.sign(x) * Math.round(Math.abs(x));
const modulo = (a: number, b: number): number => (a % b !== 0 && a % b < 0 !== b < 0 ? (a % b) + b : a % b);

const branch = (name: string): Parameter =>
  parameter(name, TYPE.number, TYPE.signal, TYPE.boolean, TYPE.condition, TYPE.intervals, TYPE.text, TYPE.textSignal);

/** The result of `if` or `coalesce`. The values that it chooses from are all numbers, all conditions or all states. */
function chosen(
  name: "if" | "coalesce",
  conditions: readonly Term[],
  values: readonly Term[],
  needsSpan: boolean,
): Expansion {
  const isText = ({ type }: Term): boolean => type.element === "text";
  const kinds = new Set(values.map((term) => (isText(term) ? "text" : term.formula.type)));
  if (kinds.size > 1)
    fail(
      "wrongType",
      `\`${name}\` chooses between numbers, between conditions or between texts, but does not mix them.`,
    );
  if (values.some((term) => isText(term) && !isCoded(term) && term.constant === undefined))
    fail("wrongType", `The texts that \`${name}\` chooses from are strings in quotes, or states.`);
  const formulas = values
    .map((term) => (isText(term) ? { ...term, formula: codesOf(term) } : term))
    .map((term) => (needsSpan ? overSpan(term) : term.formula));
  const result = pointwise(
    [...conditions, ...values],
    apply(name, ...conditions.map(({ formula }) => formula), ...formulas),
  );
  return kinds.has("text") ? { ...result, type: { ...result.type, element: "text" } } : result;
}

export const POINTWISE: Builtin[] = [
  numberFunction({
    name: "abs",
    summary: "The absolute value: x without its sign.",
    example: ["abs(y - 12)", "[(1s, 5s, 2), (5s, 10s, 8)]"],
    compute: Math.abs,
  }),
  numberFunction({
    name: "sqrt",
    summary: "The square root. There is no data where x is below 0.",
    example: ["sqrt(y * 1.2 - 8)", "[(1s, 5s, 2), (5s, 10s, 4)]"],
    compute: Math.sqrt,
  }),
  numberFunction({
    name: "exp",
    summary: "e to the power of x.",
    example: ["exp(y / 10 - 1)", `[(1s, 5s, 1), (5s, 10s, ${Math.E})]`],
    compute: Math.exp,
  }),
  numberFunction({
    name: "ln",
    summary: "The natural logarithm. There is no data where x is 0 or below.",
    example: ["ln(y / 10)", `[(1s, 5s, 0), (5s, 10s, ${Math.LN2})]`],
    compute: Math.log,
  }),
  numberFunction({
    name: "log10",
    summary: "The logarithm to base 10. There is no data where x is 0 or below.",
    example: ["log10(y * 9 - 80)", "[(1s, 5s, 1), (5s, 10s, 2)]"],
    compute: Math.log10,
  }),
  numberFunction({
    name: "sin",
    summary: "The sine of an angle in radians.",
    example: ["sin(y * 0.1570796326795)", "[(1s, 5s, 1), (5s, 10s, 0)]"],
    compute: Math.sin,
  }),
  numberFunction({
    name: "cos",
    summary: "The cosine of an angle in radians.",
    example: ["cos(y * 0.1570796326795)", "[(1s, 5s, 0), (5s, 10s, -1)]"],
    compute: Math.cos,
  }),
  numberFunction({
    name: "tan",
    summary: "The tangent of an angle in radians.",
    example: ["tan((y - 10) * 0.07853981633974)", "[(1s, 5s, 0), (5s, 10s, 1)]"],
    compute: Math.tan,
  }),
  numberFunction({
    name: "asin",
    summary: "The angle in radians whose sine is x. There is no data where x is not between -1 and 1.",
    example: ["asin(y / 20)", `[(1s, 5s, ${Math.PI / 6}), (5s, 10s, ${Math.PI / 2})]`],
    compute: Math.asin,
  }),
  numberFunction({
    name: "acos",
    summary: "The angle in radians whose cosine is x. There is no data where x is not between -1 and 1.",
    example: ["acos(y / 10)", "[(1s, 5s, 0)]"],
    compute: Math.acos,
  }),
  numberFunction({
    name: "atan",
    summary: "The angle in radians whose tangent is x.",
    example: ["atan(y / 10 - 1)", `[(1s, 5s, 0), (5s, 10s, ${Math.PI / 4})]`],
    compute: Math.atan,
  }),
  {
    name: "pi",
    summary: "The constant π. Write it without brackets.",
    example: ["cos(y / 10 * pi)", "[(1s, 5s, -1), (5s, 10s, 1)]"],
    parameters: [],
    isBareWord: true,
    rewrite: () => PI,
    expand: () => PI,
  },
  numberFunction({
    name: "atan2",
    summary: "The angle from the x axis to the point (x, y), in radians.",
    example: ["atan2(y - 10, 10)", `[(1s, 5s, 0), (5s, 10s, ${Math.PI / 4})]`],
    parameters: [numeric("y"), numeric("x")],
    compute: Math.atan2,
  }),
  numberFunction({
    name: "floor",
    summary: "x rounded down to a whole number.",
    example: ["floor(y / 3)", "[(1s, 5s, 3), (5s, 10s, 6)]"],
    compute: Math.floor,
  }),
  numberFunction({
    name: "ceil",
    summary: "x rounded up to a whole number.",
    example: ["ceil(y / 3)", "[(1s, 5s, 4), (5s, 10s, 7)]"],
    compute: Math.ceil,
  }),
  numberFunction({
    name: "round",
    summary: "x rounded to the nearest whole number. A half is rounded away from zero.",
    example: ["round((y - 15) / 2)", "[(1s, 5s, -3), (5s, 10s, 3)]"],
    compute: roundHalfAway,
  }),
  numberFunction({
    name: "pow",
    summary: "x raised to a power.",
    example: ["pow(y, 2)", "[(1s, 5s, 100), (5s, 10s, 400)]"],
    parameters: [numeric("x"), numeric("power")],
    compute: Math.pow,
  }),
  numberFunction({
    name: "mod",
    summary: "The remainder of x divided by `divisor`. It has the sign of the divisor.",
    example: ["mod(-y, 3)", "[(1s, 5s, 2), (5s, 10s, 1)]"],
    parameters: [numeric("x"), numeric("divisor")],
    compute: modulo,
  }),
  {
    name: "if",
    summary:
      "`a` where the condition is true, and `b` where it is false. There is no data where the condition or the chosen value has none.",
    example: ["if(x > 2, y, 0)", "[(0s, 2s, 0), (2s, 4s, 10), (4s, 6s, 0), (8s, 10s, 20)]"],
    parameters: [parameter("c", TYPE.boolean, TYPE.condition, TYPE.intervals), branch("a"), branch("b")],
    rewrite: ({ arg }) => (arg(0).constant === undefined ? undefined : arg(arg(0).constant ? 1 : 2)),
    expand: ({ args, arg }) => chosen("if", [arg(0)], args.slice(1), !coversTime(arg(0)) && args.some(coversTime)),
  },
  {
    name: "coalesce",
    summary:
      "At each moment, the first of the values, or of a list of them, that has data. A constant fills the gaps between the start and the end of the recording.",
    example: ["coalesce(y, 0)", "[(0s, 1s, 0), (1s, 5s, 10), (5s, 10s, 20)]"],
    parameters: [{ ...repeated(branch("values")), takesList: true }],
    rewrite: ({ arg }) => (arg(0).constant === undefined ? undefined : arg(0)),
    expand: ({ args }) => chosen("coalesce", [], args, args.some(coversTime)),
  },
  {
    name: "has_data",
    summary: "True where x has data, and false in the rest of the recording.",
    example: ["has_data(x)", "[(0s, 6s, true), (6s, 8s, false), (8s, 10s, true)]"],
    parameters: [parameter("x", TYPE.signal, TYPE.condition, TYPE.textSignal)],
    expand: ({ args, arg }) => pointwise(args, orElse(known(arg(0).formula), apply("not", inside(SPAN)))),
  },
  {
    name: "bit",
    summary: "True where bit `n` of x is 1. The lowest bit is number 0.",
    example: ["bit(x, 1)", "[(2s, 6s)]"],
    parameters: [numeric("x"), constantParameter("n", TYPE.number)],
    expand: ({ arg }) => {
      const n = Number(arg(1).constant);
      if (!Number.isInteger(n) || n < 0 || n > 52) fail("invalidValue", "A number holds the bits 0 to 52.");
      const shifted = apply("floor", apply("divide", arg(0).formula, 2 ** n));
      return pointwise([arg(0)], apply("==", apply("mod", shifted, 2), 1));
    },
  },
  {
    name: "lookup",
    summary:
      "Looks x up in a table of inputs `xs` and results `ys`, and interpolates linearly between them. Outside the table, the result is that of its nearer end.",
    example: ["lookup(y, [0, 16], [0, 8])", "[(1s, 5s, 5), (5s, 10s, 8)]"],
    parameters: [numeric("x"), constantParameter("xs", TYPE.list), constantParameter("ys", TYPE.list)],
    expand: ({ arg }) => pointwise([arg(0)], apply("lookup", arg(0).formula, ...lookupTable(arg(1), arg(2)))),
  },
  {
    name: "lookup2",
    summary:
      "Looks x and y up in a map, and interpolates linearly in both directions. `rows` has a list for each of `xs`, with a result for each of `ys`. Outside the map, the result is that at its nearest edge.",
    example: ["lookup2(y, 1, [0, 20], [0, 4], [[0, 4], [20, 64]])", "[(1s, 5s, 16), (5s, 10s, 31)]"],
    parameters: [numeric("x"), numeric("y"), ...["xs", "ys", "rows"].map((name) => constantParameter(name, TYPE.list))],
    expand: ({ arg }) =>
      pointwise([arg(0), arg(1)], bilinearLookup(arg(0).formula, arg(1).formula, arg(2), arg(3), arg(4))),
  },
  {
    name: "sql",
    summary:
      "Calls a SQL function of the database, such as `catalog.schema.fn`, on the values at each moment. The function must always give the same result for the same arguments.",
    example: ['sql("cbrt", y * 0.7 - 6)', "[(1s, 5s, 1), (5s, 10s, 2)]"],
    parameters: [constantParameter("function", TYPE.text), repeated(numeric("arguments"))],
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
      "Keeps x only where `c` is true, or within the intervals `c`. If `c` is points, the result is a point signal with the value of x at each of them. If `c` is one true or false for the whole recording, all of x is kept or none of it.",
    example: ["where(x, y > 10)", "[(5s, 6s, 2), (8s, 10s, 5)]"],
    parameters: [
      parameter("x", TYPE.signal, TYPE.condition, TYPE.pointSignal, TYPE.textPointSignal, TYPE.textSignal),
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
