// Conversion formulas, such as `X * 0.5 + sin(X)`. A formula is parsed into functions of ours, and never run as code.
import jsep from "jsep";

type Formula = (x: number) => number;
type Operation = (...operands: number[]) => number;

/** This bounds both the depth of the recursion and the work for each value. */
const LONGEST_FORMULA = 2000;

const bitwise =
  (operate: (a: bigint, b: bigint) => bigint): Operation =>
  (a, b) =>
    Number.isFinite(a + b) ? Number(operate(BigInt(Math.trunc(a)), BigInt(Math.trunc(b)))) : Number.NaN;

// `^` is missing on purpose: it is a power in older versions of ASAM's formulas, and an exclusive or in newer ones.
const BINARY = new Map<string, Operation>([
  ["+", (a, b) => a + b],
  ["-", (a, b) => a - b],
  ["*", (a, b) => a * b],
  ["/", (a, b) => a / b],
  ["%", (a, b) => a % b],
  ["**", (a, b) => a ** b],
  ["<", (a, b) => Number(a < b)],
  ["<=", (a, b) => Number(a <= b)],
  [">", (a, b) => Number(a > b)],
  [">=", (a, b) => Number(a >= b)],
  ["==", (a, b) => Number(a === b)],
  ["!=", (a, b) => Number(a !== b)],
  ["&&", (a, b) => Number(a !== 0 && b !== 0)],
  ["||", (a, b) => Number(a !== 0 || b !== 0)],
  ["&", bitwise((a, b) => a & b)],
  ["|", bitwise((a, b) => a | b)],
  ["<<", (a, b) => Math.trunc(a) * 2 ** b],
  [">>", (a, b) => Math.floor(Math.trunc(a) / 2 ** b)],
]);

const UNARY = new Map<string, Operation>([
  ["+", (a) => a],
  ["-", (a) => -a],
  ["!", (a) => Number(a === 0)],
  ["~", (a) => -Math.trunc(a) - 1],
]);

const { abs, sqrt, exp, log, log10, pow, min, max, floor, ceil } = Math;
const { sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh } = Math;
const FUNCTIONS = new Map<string, Operation>(
  Object.entries({
    ...{ abs, sqrt, exp, log, ln: log, log10, pow, power: pow, min, max, floor, ceil },
    ...{ sin, cos, tan, asin, acos, atan, arcsin: asin, arccos: acos, arctan: atan },
    ...{ sinh, cosh, tanh, asinh, acosh, atanh },
  }),
);

const NAMES = new Map<string, Formula>([
  ["x", (x) => x],
  ["x1", (x) => x],
  ["pi", () => Math.PI],
]);

function known<T>(value: T | undefined): T {
  if (value === undefined) throw new SyntaxError();
  return value;
}

function applied(operation: Operation | undefined, operands: readonly jsep.Expression[]): Formula {
  const operate = known(operation);
  if (operate.length !== operands.length) throw new SyntaxError();
  const [first, b] = operands.map(compiled);
  const a = known(first);
  return b ? (x) => operate(a(x), b(x)) : (x) => operate(a(x));
}

function isComparison(expression: jsep.Expression): boolean {
  const node = expression as jsep.CoreExpression;
  if (node.type !== "BinaryExpression") return false;
  return /^[&|]$/.test(node.operator) ? isComparison(node.left) : /^([<>]=?|[=!]=)$/.test(node.operator);
}

function compiled(expression: jsep.Expression): Formula {
  const node = expression as jsep.CoreExpression;
  switch (node.type) {
    case "Literal": {
      const value = known(typeof node.value === "number" ? node.value : undefined);
      return () => value;
    }
    case "Identifier":
      return known(NAMES.get(node.name.toLowerCase()));
    case "UnaryExpression":
      return applied(UNARY.get(node.operator), [node.argument]);
    case "BinaryExpression":
      // `X & 1 == 0` is `X & (1 == 0)` in C, and `(X & 1) == 0` in Python.
      if (/^[&|]$/.test(node.operator) && isComparison(node.left) !== isComparison(node.right)) throw new SyntaxError();
      return applied(BINARY.get(node.operator), [node.left, node.right]);
    case "CallExpression":
      return applied(FUNCTIONS.get(String(node.callee.name).toLowerCase()), node.arguments);
    case "ConditionalExpression": {
      const [test, ifTrue, ifFalse] = [compiled(node.test), compiled(node.consequent), compiled(node.alternate)];
      return (x) => (test(x) === 0 ? ifFalse(x) : ifTrue(x));
    }
    default:
      throw new SyntaxError();
  }
}

/** Undefined if the formula has anything that is unknown, or that could be read in two ways. */
export function parseFormula(text: string): Formula | undefined {
  // jsep takes `-X ** 2` for `(-X) ** 2`, and Python for `-(X ** 2)`.
  if (text.length > LONGEST_FORMULA || (text.includes("**") && /(^|[^\w.)\s])\s*-\s*([\w.]+\s*\*\*|\w*\()/.test(text)))
    return undefined;
  try {
    return compiled(jsep(text.replace(/\b0x[\da-f]+\b/gi, (digits) => String(Number(digits)))));
  } catch {
    return undefined;
  }
}
