import { at, largest, unique } from "../../../base/support/collections.js";
import { decimalPlaces, scaledToWhole, toDecimal } from "../../../base/support/decimal.js";

/**
 * Places a value among breakpoints by arithmetic. Its marks are `(origin + k * step) / divisor` for k from 0 to `last`.
 * All four are whole, and a division of whole doubles rounds as reading a decimal does, so a mark is exactly its edge.
 */
export interface Ruler {
  readonly origin: number;
  readonly step: number;
  readonly divisor: number;
  readonly last: number;
  /** The breakpoints that are no marks, in order. */
  readonly rest: readonly number[];
}

/** Far enough below 2^53 that the guess of k is off by much less than one. */
const LARGEST_WHOLE = 2n ** 40n;
const MOST_DECIMALS = 12;

/** `slack` is how many marks it may have for each breakpoint. More cost only where rows are kept for each cell. */
export function rulerOf(lists: Iterable<readonly number[]>, slack: number): Ruler {
  const finite = [...lists].map((list) => list.filter(Number.isFinite));
  const all = sorted(finite.flat());
  const longest = finite.reduce((a, b) => (b.length > a.length ? b : a), []);
  const single = { origin: all[0] ?? Number.POSITIVE_INFINITY, step: 0, divisor: 1, last: 0 };
  const marks = fit(all, slack) ?? fit(sorted(longest), slack) ?? single;
  const isMark = (point: number): boolean => {
    const k = marks.step === 0 ? 0 : Math.round((point * marks.divisor - marks.origin) / marks.step);
    return k >= 0 && k <= marks.last && (marks.origin + k * marks.step) / marks.divisor === point;
  };
  return { ...marks, rest: all.filter((point) => !isMark(point)) };
}

const sorted = (points: readonly number[]): number[] => unique(points).sort((a, b) => a - b);

const gcd = (a: bigint, b: bigint): bigint => (b === 0n ? a : gcd(b, a % b));

function fit(points: readonly number[], slack: number): Omit<Ruler, "rest"> | undefined {
  const decimals = points.map(toDecimal);
  const places = largest(decimals.map(decimalPlaces));
  if (points.length < 2 || places > MOST_DECIMALS) return undefined;
  const wholes = decimals.map((decimal) => scaledToWhole(decimal, places));
  const [origin, end] = [at(wholes, 0), at(wholes, -1)];
  if (origin < -LARGEST_WHOLE || end > LARGEST_WHOLE) return undefined;
  const step = wholes.reduce((common, whole) => gcd(whole - origin, common), 0n);
  const last = Number((end - origin) / step);
  if (last + 1 > slack * points.length) return undefined;
  return { origin: Number(origin), step: Number(step), divisor: Number(10n ** BigInt(places)), last };
}
