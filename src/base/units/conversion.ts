import { type Fraction, fractionOf, minus, plus, power, times, toNumber } from "./fraction.js";
import type { Unit } from "./unit.js";

/** A value is converted as `value * times / over + plus`. Dividing by 18 is exact where multiplying by 1 / 18 is not. */
export interface Conversion {
  readonly times: number;
  readonly over: number;
  readonly plus: number;
}

const ratioOf = (from: Unit, to: Unit): Fraction => times(from.scale, power(to.scale, -1));
const shiftOf = (from: Unit, to: Unit): Fraction => times(minus(from.offset, to.offset), power(to.scale, -1));

/** Beyond this, multiplying first would round more than one factor does. */
const LARGEST_PART = 10n ** 15n;

/** The two units have one dimension. */
export function conversionOf(from: Unit, to: Unit): Conversion {
  const ratio = ratioOf(from, to);
  const pis = from.pi - to.pi;
  const shift = toNumber(shiftOf(from, to));
  if (pis === 0 && ratio.every((part) => part <= LARGEST_PART))
    return { times: Number(ratio[0]), over: Number(ratio[1]), plus: shift };
  // A product of π is the same double on every machine, which a power need not be.
  const factors = Array.from({ length: Math.abs(pis) }, () => (pis > 0 ? Math.PI : 1 / Math.PI));
  return { times: factors.reduce((all, factor) => all * factor, toNumber(ratio)), over: 1, plus: shift };
}

/** A constant is converted exactly, and rounded once. */
export function convertedNumber(value: number, from: Unit, to: Unit): number {
  if (!Number.isFinite(value)) return value;
  if (from.pi !== to.pi) return value * conversionOf(from, to).times;
  return toNumber(plus(times(fractionOf(value), ratioOf(from, to)), shiftOf(from, to)));
}

/** A radian is 1, so 60 rpm would be 6.28 Hz. Nobody means that. */
export const confusesTurns = (a: Unit, b: Unit): boolean =>
  a.angle !== b.angle && Boolean(a.countsRepetitions || b.countsRepetitions);
