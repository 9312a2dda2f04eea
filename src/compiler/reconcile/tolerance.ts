import { fail } from "../../base/diagnostics/diagnostic.js";
import { plainDecimal, toDecimal, toFraction } from "../../base/support/decimal.js";
import type { Bounds } from "../../language/ir/reconciliation.js";
import * as S from "../../sql/build.js";
import { MOST_DIGITS } from "../../sql/data-type.js";
import type { Expr } from "../../sql/tree.js";
import { asDecimal, type Form } from "./form.js";
import { WORKING_SCALE } from "./numbers.js";

type Pair = readonly [source: Expr, target: Expr];

/** One end of a tolerance. Source − target must be at least the lower end, and at most the upper end. */
interface End {
  readonly bound: string;
  readonly isLower: boolean;
  readonly isPercent: boolean;
}

export const isFiniteNumber = (value: Expr): Expr => S.lt(S.call("abs", value), S.double(Number.POSITIVE_INFINITY));

/**
 * Whether a pair lies outside the tolerance. The result is never NULL: equal values are inside every tolerance, and
 * NULL against a value is outside.
 */
export function isOutside(pair: Pair, form: Form, bounds: Bounds, subject: string): Expr {
  const { unit, lower, upper, span } = bounds;
  const isNeutral = [lower, upper].every((bound) => !Number(bound));
  if (!["time", "exact", "float", "spelled"].includes(form.kind)) {
    const fix = "Convert it with a transform, or for a CSV file with `types`.";
    fail("unsuitableColumn", `${subject} has a tolerance, but is not a number or a time on both sides.`, span, fix);
  }
  if (!isNeutral && (form.kind === "time") !== (unit === "seconds")) {
    const kind = form.kind === "time" ? "time, so its tolerance is a duration, such as -2s..2s" : "number, not a time";
    fail("unsuitableColumn", `${subject} is a ${kind}.`, span);
  }
  const ends = [lower, upper].flatMap((bound, index): End[] => {
    if (bound === undefined) return [];
    const inTicks = form.kind === "time" ? plainDecimal(`${bound}e${form.digits}`) : bound;
    return [{ bound: inTicks, isLower: index === 0, isPercent: unit === "percent" }];
  });
  const isInside = S.and(S.isNotNull(pair[0]), S.isNotNull(pair[1]), ...ends.map((end) => keepsTo(pair, form, end)));
  return S.not(S.or(S.same(...pair), S.call("coalesce", isInside, false)));
}

function keepsTo(pair: Pair, form: Form, end: End): Expr {
  if (form.kind === "exact") return exactly(pair, form.whole, form.scale, end);
  if (form.kind === "time") return exactly(pair, 24, 0, end);
  if (form.kind !== "spelled") return roughly(pair, form.kind === "float" ? form.bits : 64, end);
  const scale = form.scale ?? WORKING_SCALE;
  const asNumber = (value: Expr): Expr => S.tryCast(value, { precision: MOST_DIGITS, scale });
  const decimals: Pair = [asNumber(pair[0]), asNumber(pair[1])];
  const exact = exactly(decimals, MOST_DIGITS - scale, scale, end);
  if (form.scale !== undefined) return S.call("coalesce", exact, roughly(pair, 64, end));

  // This compares a float with an exact number. It uses doubles, unless their precision is too low for the bound.
  const [source, target] = doubles(pair);
  const bound = S.call("abs", limitOf(target, end));
  const lastPlace = lastPlaceOf([source, target], 64);
  const isCoarse = S.gt(lastPlace, S.multiply(bound, S.double(1e-6)));
  // The values differ, but neither decimals nor doubles can say by how much.
  const isUndecided = S.and(S.eq(source, target), S.gt(lastPlace, bound));
  return S.cases(
    [
      [S.and(isCoarse, S.not(S.eq(...decimals))), exact],
      [isUndecided, S.expr(false)],
    ],
    roughly(pair, 64, end),
  );
}

const compare = ({ isLower }: End): typeof S.ge => (isLower ? S.ge : S.le);
const doubles = ([source, target]: Pair): Pair => [S.cast(source, "double"), S.cast(target, "double")];
const isBelow = (value: Expr, exponent: number): Expr => S.lt(S.call("abs", value), S.double(0.9 * 10 ** exponent));

function limitOf(target: Expr, end: End): Expr {
  const bound = S.double(Number(end.bound));
  return end.isPercent ? S.divide(S.multiply(bound, S.call("abs", target)), S.double(100)) : bound;
}

function lastPlaceOf([source, target]: Pair, bits: 32 | 64): Expr {
  const size = S.call("greatest", S.call("abs", source), S.call("abs", target));
  return S.multiply(size, S.double(2 ** (bits === 32 ? -23 : -52)));
}

/**
 * Tests one end in floating point. It allows for rounding, so that a difference right on the bound passes: 1.1 − 1.0
 * comes out as a little over 0.1.
 */
function roughly(pair: Pair, bits: 32 | 64, end: End): Expr {
  const [source, target] = doubles(pair);
  const limit = limitOf(target, end);
  const lastPlace = lastPlaceOf([source, target], bits);
  const slack = S.call("least", lastPlace, S.multiply(S.call("abs", limit), S.double(bits === 32 ? 1e-3 : 1e-6)));
  const widened = (end.isLower ? S.subtract : S.add)(limit, slack);
  return S.and(isFiniteNumber(source), isFiniteNumber(target), compare(end)(S.subtract(source, target), widened));
}

/**
 * Tests one end in decimal arithmetic. That rounds or overflows near 38 digits, so values or differences of that size
 * are tested with `roughly`.
 */
function exactly(pair: Pair, whole: number, scale: number, end: End): Expr {
  const [numerator, denominator] = toFraction(toDecimal(end.bound));
  if (numerator === 0n) return compare(end)(...pair);
  const literal = (digits: string, places = 0): Expr =>
    asDecimal(S.text(digits), digits.replace(/^-|\..*/g, "").length, places);
  const narrowed = (digits: number): Pair => [asDecimal(pair[0], digits, scale), asDecimal(pair[1], digits, scale)];
  const [source, target] = doubles(pair);

  if (end.isPercent) {
    const factors = [String(100n * denominator), String(numerator)];
    const room = 35 - scale - Math.max(...factors.map(({ length }) => length));
    if (room < 1) return roughly(pair, 64, end);
    const [a, b] = narrowed(Math.min(room, whole));
    const [hundred = S.NULL, share = S.NULL] = factors.map((factor) => literal(factor));
    const test = compare(end)(S.multiply(S.subtract(a, b), hundred), S.multiply(S.call("abs", b), share));
    return whole <= room
      ? test
      : S.when(S.and(isBelow(source, room), isBelow(target, room)), test, roughly(pair, 64, end));
  }

  // A difference has no more decimal places than the values do, so the bound can be rounded inwards to that many places
  // without changing the result.
  const scaled = numerator * 10n ** BigInt(scale);
  const isCut = scaled % denominator !== 0n && end.isLower === scaled > 0n;
  const steps = scaled / denominator + (isCut ? (end.isLower ? 1n : -1n) : 0n);
  const room = 34 - scale;
  if (room < 1 || String(steps).length > 34) return roughly(pair, 64, end);
  const bound = literal(plainDecimal(`${steps}e-${scale}`), scale);
  if (whole + scale <= 36) return compare(end)(S.subtract(...narrowed(whole)), bound);
  const difference = S.call("decimal_difference", ...pair, scale);
  return S.when(isBelow(S.subtract(source, target), room), compare(end)(difference, bound), roughly(pair, 64, end));
}
