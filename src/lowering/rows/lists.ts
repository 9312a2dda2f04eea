import type { Formula } from "../../ir/formula.js";
import * as S from "../../sql/build.js";
import type { Expr } from "../../sql/tree.js";
import { at, indexes } from "../../support/collections.js";
import type { RowProgram } from "./row-program.js";

// `lookup` and `in_list`. Their SQL grows with the lists, and the work for each row with the lists' logarithm.

/** A formula whose first argument is a value, and whose others are lists. */
type ListUser = Formula & { kind: "apply" };

/** The lists of several jobs, which one piece of SQL serves. They have the same `shapeOfList`. */
export interface SharedLists {
  readonly users: readonly ListUser[];
  /** Which of them a row belongs to, counted from 0. */
  readonly index: Expr;
}

/** How many halvings find a value's place among this many numbers. */
const stepsFor = (length: number): number => 32 - Math.clz32(length);

/** Equal for lists that can share their SQL. */
export function shapeOfList({ type, key, items }: Formula & { kind: "list" }): string {
  return type === "text" ? key : `[${stepsFor(items.length)}]`;
}

export const listsKeyOf = ({ args }: ListUser): string =>
  args
    .slice(1)
    .map(({ key }) => key)
    .join();

function itemsOf({ args }: ListUser, position: 1 | 2): readonly number[] | readonly string[] {
  const argument = at(args, position);
  return argument.kind === "list" ? argument.items : [];
}

const numbersOf = (user: ListUser, position: 1 | 2): number[] => itemsOf(user, position).map(Number);

/** An array that is read for each row. */
export function constantArray(numbers: readonly number[]): Expr {
  return numbers.length > S.LONGEST_PLAIN_ARRAY ? S.call("once", S.doubles(numbers)) : S.doubles(numbers);
}

/** Reads from parts that stand in one array, `width` items apart. */
function read(parts: readonly (readonly number[])[], width: number, position: Expr): Expr {
  const padded = parts.flatMap((part, index) =>
    index === parts.length - 1 ? part : indexes(width).map((place) => part[place] ?? Number.POSITIVE_INFINITY),
  );
  return S.call("element", constantArray(padded), position);
}

/**
 * A binary search, one projection for each step. A step has an array of just the numbers that it can meet, so each
 * number is written once. The result reads, from an array for each list, the item at the count of numbers up to `value`.
 */
function locate(
  program: RowProgram,
  value: Expr,
  lists: readonly (readonly number[])[],
  index: Expr,
): (arrays: readonly (readonly number[])[]) => Expr {
  const steps = stepsFor(at(lists, 0).length);
  let position = index;
  for (const step of indexes(steps)) {
    const stride = 2 ** (steps - step);
    const middles = lists.map((numbers) => numbers.filter((_, place) => (place + 1) % stride === stride / 2));
    const isPassed = S.le(read(middles, 2 ** step, position), value);
    const next = S.add(S.multiply(position, 2), S.when(isPassed, 1, 0));
    // Each step reads the one before it twice, so a filter that was pushed below them would double with each.
    position = program.bind("position", step === steps - 1 ? S.call("fence", next) : next);
  }
  return (arrays) => read(arrays, 2 ** steps, position);
}

/** The lines before, between and after a table's points. The outer two are level. */
function linesOf(user: ListUser): Record<"xs" | "starts" | "heights" | "slopes", number[]> {
  const [xs, ys] = [numbersOf(user, 1), numbersOf(user, 2)];
  const slopes = indexes(xs.length - 1).map((i) => (at(ys, i + 1) - at(ys, i)) / (at(xs, i + 1) - at(xs, i)));
  // The level lines start at 0, since the distance from a point could overflow.
  return { xs, starts: [0, ...xs.slice(0, -1), 0], heights: [at(ys, 0), ...ys], slopes: [0, ...slopes, 0] };
}

export function lowerLookup(program: RowProgram, x: Expr, { users, index }: SharedLists): Expr {
  const tables = users.map(linesOf);
  const all = (part: keyof (typeof tables)[number]): number[][] => tables.map((table) => table[part]);
  const pick = locate(program, x, all("xs"), index);
  const distance = S.subtract(x, pick(all("starts")));
  return program.bind("looked_up", S.add(pick(all("heights")), S.multiply(distance, pick(all("slopes")))));
}

export function lowerMembership(program: RowProgram, x: Expr, { users, index }: SharedLists): Expr {
  const first = at(users, 0);
  if (at(first.args, 1).type === "text") {
    // Texts are not searched, since their order is the engine's. In a projection of its own, both engines hash an IN.
    const choices = itemsOf(first, 1).map((item) => S.text(String(item)));
    return program.bind("listed", S.call("fence", program.bind("among", S.isIn(x, choices))));
  }
  const lists = users.map((user) => numbersOf(user, 1));
  const pick = locate(program, x, lists, index);
  return program.bind("listed", S.eq(x, pick(lists.map((numbers) => [at(numbers, 0), ...numbers]))));
}
