import { at, largest, unique } from "../../../base/support/collections.js";
import { decimalPlaces, scaledToWhole, toDecimal } from "../../../base/support/decimal.js";

/**
 * Evenly spaced marks that cover most of a list of breakpoints, so that arithmetic finds a value's place among them.
 * Mark k is `(origin + k * step) / divisor`, for k from 0 to `last`. All four numbers are whole. Dividing whole doubles
 * rounds just as reading a decimal does, so a mark is exactly the edge that the user wrote.
 */
export interface EvenMarks {
  readonly origin: number;
  readonly step: number;
  readonly divisor: number;
  readonly last: number;
  /** The breakpoints that are not among the marks, in order. */
  readonly rest: readonly number[];
}

/** This is so far below 2^53 that the computed k is off by much less than one. */
const LARGEST_WHOLE = 2n ** 40n;
const MOST_DECIMALS = 12;

/** Marks that are no breakpoints divide the value ranges further than needed. `marksPerPoint` limits how many there are. */
export function evenMarksOf(lists: Iterable<readonly number[]>, marksPerPoint: number): EvenMarks {
  const finite = [...lists].map((list) => list.filter(Number.isFinite));
  const all = sorted(finite.flat());
  const longest = finite.reduce((a, b) => (b.length > a.length ? b : a), []);
  const single = { origin: all[0] ?? Number.POSITIVE_INFINITY, step: 0, divisor: 1, last: 0 };
  const marks = fit(all, marksPerPoint) ?? fit(sorted(longest), marksPerPoint) ?? single;
  const isMark = (point: number): boolean => {
    const k = marks.step === 0 ? 0 : Math.round((point * marks.divisor - marks.origin) / marks.step);
    return k >= 0 && k <= marks.last && (marks.origin + k * marks.step) / marks.divisor === point;
  };
  return { ...marks, rest: all.filter((point) => !isMark(point)) };
}

const sorted = (points: readonly number[]): number[] => unique(points).sort((a, b) => a - b);

const gcd = (a: bigint, b: bigint): bigint => (b === 0n ? a : gcd(b, a % b));

function fit(points: readonly number[], marksPerPoint: number): Omit<EvenMarks, "rest"> | undefined {
  const decimals = points.map(toDecimal);
  const places = largest(decimals.map(decimalPlaces));
  if (points.length < 2 || places > MOST_DECIMALS) return undefined;
  const wholes = decimals.map((decimal) => scaledToWhole(decimal, places));
  const [origin, end] = [at(wholes, 0), at(wholes, -1)];
  if (origin < -LARGEST_WHOLE || end > LARGEST_WHOLE) return undefined;
  const step = wholes.reduce((common, whole) => gcd(whole - origin, common), 0n);
  const last = Number((end - origin) / step);
  if (last + 1 > marksPerPoint * points.length) return undefined;
  return { origin: Number(origin), step: Number(step), divisor: Number(10n ** BigInt(places)), last };
}
