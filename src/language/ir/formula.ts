import { at, remember, uniqueBy } from "../../base/support/collections.js";
import { digest } from "./hash.js";
import type { Track } from "./track.js";

/** `ticks` is an exact count of the source's smallest unit of time. */
export type Scalar = "number" | "boolean" | "text" | "ticks";

/** A value computed from one row, or NULL for no data. Equal formulas have equal keys. */
export type Formula = { readonly key: string; readonly type: Scalar } & (
  | { readonly kind: "constant"; readonly value: number | boolean | string | bigint }
  /** A list of constants. It is one node, however long it is. */
  | { readonly kind: "list"; readonly items: readonly number[] | readonly string[] }
  /** A track's value at this time. */
  | { readonly kind: "input"; readonly track: Track }
  /** A part of the row that a `reshape` or `measure` track is looking at, or a figure of a summary's group. */
  | { readonly kind: "field"; readonly field: Field }
  /** `name` is the function that `sql` calls. */
  | { readonly kind: "apply"; readonly operator: Operator; readonly args: readonly Formula[]; readonly name?: string }
);

export type Field = "start" | "end" | "value" | "span_start" | "span_end" | `figure_${string}`;

/** A value of which only the bin matters. */
export interface Binned {
  readonly value: Formula;
  readonly edges: readonly number[];
  readonly closed: "left" | "right";
  /** Each distinct value is kept apart. Only the states of a summary's key are. */
  readonly isExact?: boolean;
}

/** How many combinations of bins there are. */
export const binCountOf = (axes: readonly Pick<Binned, "edges">[]): number =>
  axes.reduce((count, { edges }) => count * (edges.length - 1), 1);

/** The result type of each operator. A number means the type of the argument at that index. */
const RESULT_TYPES = {
  add: "number",
  subtract: "number",
  multiply: "number",
  divide: "number",
  negate: "number",
  abs: "number",
  sqrt: "number",
  exp: "number",
  ln: "number",
  log10: "number",
  sin: "number",
  cos: "number",
  tan: "number",
  asin: "number",
  acos: "number",
  atan: "number",
  atan2: "number",
  floor: "number",
  ceil: "number",
  round: "number",
  pow: "number",
  mod: "number",
  sql: "number",
  to_number: "number",
  /** Its arguments are a value, a list of rising numbers, and a list of the results at those numbers. */
  lookup: "number",
  /** The calendar day of a time in a zone, counted from 1970. */
  local_day: "number",
  /** The first characters of such a day's ISO date. Its second argument says how many. */
  date_text: "text",
  week_text: "text",
  /** The number by which a text signal stands for this label. */
  label_code: "number",
  least: 0,
  greatest: 0,
  /** A time plus, or minus, a number of ticks. */
  later: "ticks",
  earlier: "ticks",
  ">": "boolean",
  ">=": "boolean",
  "==": "boolean",
  "!=": "boolean",
  in: "boolean",
  /** Like `in`, but the choices are one list. Numbers in that list must rise. */
  in_list: "boolean",
  not: "boolean",
  /** Gives its second argument where its first is true, and no data elsewhere. */
  when: 1,
  /** Changes no value. It marks a condition in which each stretch of true or of false counts as one sample. */
  stretches: 0,
  // From here on, a result may exist where an argument has none.
  and: "boolean",
  or: "boolean",
  if: 1,
  coalesce: 0,
  /** Like `if`, for use inside a built-in. Its arguments are not the user's signals, so their bounds do not matter. */
  choose: 1,
  // These stand only in a `reshape`. They read the container's other rows, in order of time.
  previous: 0,
  next: 0,
  running_sum: 0,
  running_max: 0,
  /** This stands only in a summary's measure. It adds up the groups that agree in every key but the last. */
  sum_of_siblings: "number",
} as const satisfies Record<string, Scalar | number>;

export type Operator = keyof typeof RESULT_TYPES;

export function constant(value: number | boolean | string | bigint): Formula {
  const types: Record<string, Scalar> = { boolean: "boolean", string: "text", bigint: "ticks" };
  const type = types[typeof value] ?? "number";
  return { kind: "constant", key: digest(type, String(value)), type, value };
}

export function list(items: readonly number[] | readonly string[]): Formula {
  const type = typeof items[0] === "string" ? "text" : "number";
  return { kind: "list", key: digest("list", items), type, items };
}

export function input(track: Track): Formula {
  return { kind: "input", key: `input ${track.key}`, type: track.holdsText ? "text" : "number", track };
}

export function field(name: Field): Formula {
  const isNumber = name === "value" || name.startsWith("figure_");
  return { kind: "field", key: name, type: isNumber ? "number" : "ticks", field: name };
}

export type Operand = Formula | number | boolean | bigint;

export function apply(operator: Operator, ...operands: Operand[]): Formula {
  const args = operands.map((operand) => (typeof operand === "object" ? operand : constant(operand)));
  const result = RESULT_TYPES[operator];
  const type = typeof result === "number" ? at(args, result).type : result;
  return { kind: "apply", key: digest(operator, ...args.map(({ key }) => key)), type, operator, args };
}

export function sqlCall(name: string, args: Formula[]): Formula {
  const call = apply("sql", ...args);
  return { kind: "apply", key: digest(call.key, name), type: "number", operator: "sql", args, name };
}

export const when = (condition: Formula, value: Operand): Formula => apply("when", condition, value);
/** True where `formula` has data. */
export const known = (formula: Formula): Formula => apply("==", formula, formula);
export const orElse = (formula: Formula, fallback: Operand): Formula => apply("coalesce", formula, fallback);
export const asNumber = (formula: Formula): Formula =>
  formula.type === "boolean" || formula.type === "ticks" ? apply("to_number", formula) : formula;

const inputCache = new WeakMap<Formula, Track[]>();

/** The tracks that formulas read, in order of appearance. */
export function inputsOf(...formulas: Formula[]): Track[] {
  const tracks = formulas.flatMap((formula) => {
    if (formula.kind !== "apply") return formula.kind === "input" ? [formula.track] : [];
    if (!inputCache.has(formula)) inputCache.set(formula, inputsOf(...formula.args));
    return inputCache.get(formula) ?? [];
  });
  return uniqueBy(tracks, ({ key }) => key);
}

/** The keys of the tracks without which `formula` has no data. */
export function requiredInputs(root: Formula): Set<string> {
  const cache = new Map<string, string[]>();
  const common = (lists: string[][]): string[] => at(lists, 0).filter((key) => lists.every((l) => l.includes(key)));
  const needs = (formula: Formula, toBeTrue: boolean): string[] =>
    remember(cache, `${formula.key} ${toBeTrue}`, () => [...new Set(compute(formula, toBeTrue))]);
  const compute = (formula: Formula, toBeTrue: boolean): string[] => {
    if (formula.kind !== "apply") return formula.kind === "input" ? [formula.track.key] : [];
    const { operator, args } = formula;
    const each = (truth: boolean): string[][] => args.map((arg) => needs(arg, truth));
    if (operator === "when") return [...needs(at(args, 0), true), ...needs(at(args, 1), toBeTrue)];
    if (operator === "and") return toBeTrue ? each(true).flat() : common(each(false));
    if (operator === "or" || operator === "coalesce") return common(each(false));
    if (operator === "if" || operator === "choose") return [...at(each(false), 0), ...common(each(false).slice(1))];
    return each(false).flat();
  };
  return new Set(needs(root, false));
}
