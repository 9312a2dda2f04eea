import { at, indexes } from "../../../base/support/collections.js";
import type { Formula } from "../../../language/ir/formula.js";
import * as S from "../../../sql/build.js";
import type { Expr } from "../../../sql/tree.js";
import type { RowProgram } from "./row-program.js";

// `lookup` and `in_list`. Their SQL grows with the lists, and the work for each row with the lists' logarithm.

/** A formula whose first argument is a value, and whose others are lists. */
type ListUser = Formula & { kind: "apply" };

/** The lists of several members, which one piece of SQL serves. They have the same `shapeOfList`. */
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

const numbersOf = (user: ListUser, position: 1 | 2): readonly number[] => itemsOf(user, position) as readonly number[];

/** From this length on, what an engine does with a whole array costs more than keeping it from doing so. */
export const LONG_ARRAY = 4096;

/** An array that is read for each row. */
export function constantArray(numbers: readonly number[]): Expr {
  return numbers.length >= LONG_ARRAY ? S.call("once", S.doubles(numbers)) : S.doubles(numbers);
}

/**
 * Each step of a search reads the one before it twice, so a filter that was pushed below them would double with each.
 * And without a fence Spark derives constraints from a column, for which it hashes the whole array again and again.
 */
export const bindFenced = (program: RowProgram, hint: string, value: Expr): Expr =>
  program.bind(hint, S.call("fence", value));

/** What one user of lists puts into an array. */
type Part = (user: ListUser) => readonly number[];

/** Reads an array at the place that was found: the count of the searched numbers that are at or below the value. */
type Reader = (name: string, partOf: Part) => Expr;

/**
 * A binary search in each user's first list, one projection for each step. A step has an array of just the numbers
 * that it can meet, so each number is written once.
 */
function locate(program: RowProgram, value: Expr, { users, index }: SharedLists): Reader {
  const steps = stepsFor(itemsOf(at(users, 0), 1).length);
  const key = users.map(listsKeyOf).join();
  let position = index;
  // The users' parts stand in one array, `width` items apart.
  const read = (name: string, width: number, partOf: Part): Expr => {
    const padded = (part: readonly number[], number: number): readonly number[] =>
      number === users.length - 1 ? part : indexes(width).map((place) => part[place] ?? Number.POSITIVE_INFINITY);
    const array = program.constants(`${name} of ${key}`, () => constantArray(users.map(partOf).flatMap(padded)));
    return S.call("element", array, position);
  };
  for (const step of indexes(steps)) {
    const stride = 2 ** (steps - step);
    const middles: Part = (user) => {
      const numbers = numbersOf(user, 1);
      return indexes(Math.round(numbers.length / stride)).map((middle) => at(numbers, (middle + 0.5) * stride - 1));
    };
    const isPassed = S.le(read(`step ${step}`, 2 ** step, middles), value);
    const next = S.add(S.multiply(position, 2), S.when(isPassed, 1, 0));
    const isLong = users.length * 2 ** step >= LONG_ARRAY;
    position = isLong || step === steps - 1 ? bindFenced(program, "position", next) : program.bind("position", next);
  }
  return (name, partOf) => read(name, 2 ** steps, partOf);
}

// The lines before, between and after a table's points. The outer two are level, and start at 0, since the
// distance from a point could overflow.
const lineStarts: Part = (user) => [0, ...numbersOf(user, 1).slice(0, -1), 0];
const lineHeights: Part = (user) => [at(numbersOf(user, 2), 0), ...numbersOf(user, 2)];
const lineSlopes: Part = (user) => {
  const [xs, ys] = [numbersOf(user, 1), numbersOf(user, 2)];
  return [0, ...indexes(xs.length - 1).map((i) => (at(ys, i + 1) - at(ys, i)) / (at(xs, i + 1) - at(xs, i))), 0];
};

export function lowerLookup(program: RowProgram, x: Expr, lists: SharedLists): Expr {
  const read = locate(program, x, lists);
  const rise = S.multiply(S.subtract(x, read("starts", lineStarts)), read("slopes", lineSlopes));
  return bindFenced(program, "looked_up", S.add(read("heights", lineHeights), rise));
}

export function lowerMembership(program: RowProgram, x: Expr, lists: SharedLists): Expr {
  const first = at(lists.users, 0);
  if (at(first.args, 1).type === "text") {
    // Texts are not searched, since their order is the engine's. In a projection of its own, both engines hash an IN.
    const choices = itemsOf(first, 1).map((item) => S.text(String(item)));
    return bindFenced(program, "listed", S.isIn(x, choices));
  }
  const nearestBelow: Part = (user) => [at(numbersOf(user, 1), 0), ...numbersOf(user, 1)];
  return bindFenced(program, "listed", S.eq(x, locate(program, x, lists)("choices", nearestBelow)));
}
