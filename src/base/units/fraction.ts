import { toDecimal, toFraction } from "../support/decimal.js";

/** Factors are kept exact, so that 30 m/s is 108 km/h and not the double beside it. The denominator is positive. */
export type Fraction = readonly [numerator: bigint, denominator: bigint];

export const ZERO: Fraction = [0n, 1n];
export const ONE: Fraction = [1n, 1n];

const divisorOf = (a: bigint, b: bigint): bigint => (b === 0n ? a : divisorOf(b, a % b));

function reduced(numerator: bigint, denominator: bigint): Fraction {
  const divisor = divisorOf(numerator < 0n ? -numerator : numerator, denominator);
  return [numerator / divisor, denominator / divisor];
}

/** A finite number, read in its shortest decimal form. */
export const fractionOf = (value: number | string): Fraction => reduced(...toFraction(toDecimal(value)));

export const plus = ([a, b]: Fraction, [c, d]: Fraction): Fraction => reduced(a * d + c * b, b * d);
export const minus = (first: Fraction, [c, d]: Fraction): Fraction => plus(first, [-c, d]);
export const times = ([a, b]: Fraction, [c, d]: Fraction): Fraction => reduced(a * c, b * d);

/** The base is positive, and the exponent is whole. */
export function power([a, b]: Fraction, exponent: number): Fraction {
  const size = BigInt(Math.abs(exponent));
  return exponent < 0 ? [b ** size, a ** size] : [a ** size, b ** size];
}

/** The nearest double. */
export function toNumber([numerator, denominator]: Fraction): number {
  const places = 40 + String(denominator).length;
  return Number(`${(numerator * 10n ** BigInt(places)) / denominator}e-${places}`);
}
