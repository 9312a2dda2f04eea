/** The groups keep the order in which their keys first appear, so that generated SQL is always the same. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) remember(groups, keyOf(item), () => []).push(item);
  return groups;
}

/** A `Map` or a `WeakMap`. */
interface Cache<K, V> {
  has(key: K): boolean;
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/** Returns the cached value of `key`, and computes it on first use. */
export function remember<K, V>(cache: Cache<K, V>, key: K, compute: () => V): V {
  if (!cache.has(key)) cache.set(key, compute());
  return cache.get(key) as V;
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  return [...groupBy(items, keyOf).values()].map((group) => at(group, 0));
}

/** Returns an element that the caller knows to exist. A negative index counts from the end. */
export function at<T>(items: readonly T[], index: number): T {
  return present(items.at(index));
}

/** Returns a value that the caller knows to exist. A missing one is an internal error. */
export function present<T>(value: T | undefined): T {
  if (value === undefined) throw new Error("Internal error: a required value is missing");
  return value;
}

/** The largest of the numbers, but at least 0. */
export function largest(numbers: Iterable<number>): number {
  let result = 0;
  for (const number of numbers) result = Math.max(result, number);
  return result;
}

/** 0, 1, …, length - 1. */
export function indexes(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

export const chunksOf = <T>(items: readonly T[], size: number): T[][] =>
  indexes(Math.ceil(items.length / size)).map((index) => items.slice(index * size, (index + 1) * size));
