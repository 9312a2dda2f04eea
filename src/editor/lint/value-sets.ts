/** Doubles from `low` to `high`, both included. */
export type Stretch = readonly [low: number, high: number];

/** Ranges in rising order that do not overlap. An open bound is the next double, so all bounds are closed. */
export type ValueSet = readonly Stretch[];

const MOST = Number.MAX_VALUE;
export const ANY: ValueSet = [[-MOST, MOST]];

const double = new Float64Array(1);
const bits = new BigInt64Array(double.buffer);

export function above(value: number): number {
  if (value === 0) return Number.MIN_VALUE;
  if (value === Number.POSITIVE_INFINITY) return value;
  double[0] = value;
  bits[0] = (bits[0] ?? 0n) + (value > 0 ? 1n : -1n);
  return double[0];
}

export const below = (value: number): number => -above(-value);

export const between = (low: number, high: number): ValueSet => (low <= high ? [[low, high]] : []);
export const atLeast = (low: number): ValueSet => between(low, MOST);
export const atMost = (high: number): ValueSet => between(-MOST, high);
export const oneOf = (values: readonly number[]): ValueSet => union(values.map((value) => between(value, value)));

export function union(sets: readonly ValueSet[]): ValueSet {
  const joined: [number, number][] = [];
  for (const [low, high] of sets.flat().sort(([a], [b]) => a - b)) {
    const last = joined.at(-1);
    if (last && low <= last[1]) last[1] = Math.max(last[1], high);
    else joined.push([low, high]);
  }
  return joined;
}

export function complement(set: ValueSet): ValueSet {
  const starts = [-MOST, ...set.map(([, high]) => above(high))];
  return starts.flatMap((start, index) => {
    const next = set[index];
    return between(start, next ? below(next[0]) : MOST);
  });
}

export function intersection(a: ValueSet, b: ValueSet): ValueSet {
  const common: Stretch[] = [];
  let [i, j] = [0, 0];
  for (let [x, y] = [a[0], b[0]]; x && y; [x, y] = [a[i], b[j]]) {
    common.push(...between(Math.max(x[0], y[0]), Math.min(x[1], y[1])));
    if (x[1] < y[1]) i++;
    else j++;
  }
  return common;
}
