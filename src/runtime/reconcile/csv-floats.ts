import { plainDecimal, toDecimal, toFraction } from "../../base/support/decimal.js";

/** Up to so many digits, every number of an ordinary size comes back from a float as it went in. */
const SAFE_DIGITS = { 32: 6, 64: 15 } as const;
/** The exact value of a double has no more significant digits than this. */
const MOST_FLOAT_DIGITS = 767;
const WHOLE_NUMBER = /^[-+]?(\d+)(?:\.0*)?$/;

/** From the first digit that is not zero to the last one that is written. */
const writtenDigits = (number: string): string => number.replace(/e.*|\D/gi, "").replace(/^0+/, "");

/** Without the lookbehind, many zeros inside the digits would take quadratic time. */
const withoutTrailingZeros = (digits: string): string => digits.replace(/(?<!0)0+$/, "");

/**
 * Whether the nearest float keeps every digit of a number, so that the number is one way to print that float.
 * The double 0.1 keeps those of `0.1` and of `0.10000000000000001`, but not those of `0.10000000000000002`.
 * A written zero is a digit too: the 32-bit float 40000008 keeps those of `4.000001e7`, but not those of `40000010`.
 */
export function floatKeepsDigits(number: string, bits: 32 | 64): boolean {
  if (number.length <= SAFE_DIGITS[bits] && !/e/i.test(number)) return true;
  const nearest = (text: string): number => Math.abs(bits === 32 ? Math.fround(Number(text)) : Number(text));
  const float = nearest(number);
  if (!Number.isInteger(float) && isPrintedAs(float, number)) return true;

  const written = writtenDigits(number);
  // Zero, NaN and the infinities.
  if (written === "") return true;
  if (float === 0 || !Number.isFinite(float)) return false;
  const whole = WHOLE_NUMBER.exec(number)?.[1];
  if (whole !== undefined && float <= 2 ** 63) return BigInt(whole) === BigInt(float);
  const significant = withoutTrailingZeros(written);
  if (significant.length > MOST_FLOAT_DIGITS) return false;
  if (significant.length <= SAFE_DIGITS[bits] && float > 1e-30) return true;
  if (significant === withoutTrailingZeros(writtenDigits(String(float)))) return true;
  // Beyond 64-bit integers, the zeros of a whole number only stand in for an exponent.
  const digits = whole === undefined ? written : significant;
  if (isWithinLastDigit(number, digits, float)) return true;
  // Just above a power of two, the shortest text of a float may not be the closest one of its length.
  return digits.length <= 17 && nearest(float.toPrecision(digits.length)) !== float;
}

/** A quick test for what most programs write: the float, rounded to as many places as the number has. */
function isPrintedAs(float: number, number: string): boolean {
  const size = number.startsWith("-") ? number.slice(1) : number;
  const places = size.length - size.indexOf(".") - 1;
  return String(float) === size || (places <= 100 && float.toFixed(places) === size);
}

/** Whether the float's exact value, rounded to these digits, gives them. A tie may go either way. */
function isWithinLastDigit(number: string, digits: string, float: number): boolean {
  const exponent = toDecimal(number).e + 1 - digits.length;
  const [unit, unitDivisor] = toFraction(toDecimal(`1e${exponent}`));
  let [whole, divisor] = [float, 1n];
  while (!Number.isInteger(whole)) [whole, divisor] = [whole * 2, divisor * 2n];
  const gap = BigInt(digits) * unit * divisor - BigInt(whole) * unitDivisor;
  return 2n * (gap < 0n ? -gap : gap) <= unit * divisor;
}

/** A finite number in its one spelling. A huge exponent stays, since its zeros would fill the memory. */
export const exactSpelling = (number: string): string => (/e[-+]?\d{4}/i.test(number) ? number : plainDecimal(number));
