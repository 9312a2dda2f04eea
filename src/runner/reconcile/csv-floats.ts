import { plainDecimal, toDecimal, toFraction } from "../../support/decimal.js";

/** Up to so many digits, every number of an ordinary size comes back from a float as it went in. */
const SAFE_DIGITS = { 32: 6, 64: 15 } as const;

const significantDigits = (number: string): string => number.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");

/**
 * Whether the nearest float keeps every digit of a number, so that the number is one way to print that float.
 * The double 0.1 keeps those of `0.1` and of `0.10000000000000001`, but not those of `0.10000000000000002`.
 */
export function floatKeepsDigits(number: string, bits: 32 | 64): boolean {
  const digits = significantDigits(number);
  // Zero, NaN and the infinities.
  if (digits === "") return true;
  const nearest = (text: string): number => Math.abs(bits === 32 ? Math.fround(Number(text)) : Number(text));
  const float = nearest(number);
  if (float === 0 || !Number.isFinite(float)) return false;
  if (digits.length <= SAFE_DIGITS[bits] && float > 1e-30) return true;
  if (digits === significantDigits(String(float))) return true;
  if (isWithinLastDigit(number, digits, float)) return true;
  // Just above a power of two, the shortest text of a float may not be the closest one of its length.
  return digits.length <= 17 && nearest(float.toPrecision(digits.length)) !== float;
}

/** Whether the float's exact value, rounded to these digits, gives them. A tie may go either way. */
function isWithinLastDigit(number: string, digits: string, float: number): boolean {
  const written = toDecimal(number.replace(/^[-+]/, ""));
  const idleZeros = String(written.digits).length - digits.length;
  const [unit, unitDivisor] = toFraction({ digits: 1n, exponent: written.exponent + idleZeros });
  let [whole, divisor] = [float, 1n];
  while (!Number.isInteger(whole)) [whole, divisor] = [whole * 2, divisor * 2n];
  const gap = BigInt(digits) * unit * divisor - BigInt(whole) * unitDivisor;
  return 2n * (gap < 0n ? -gap : gap) <= unit * divisor;
}

/** A finite number in its one spelling. A huge exponent stays, since its zeros would fill the memory. */
export const exactSpelling = (number: string): string => (/e[-+]?\d{4}/i.test(number) ? number : plainDecimal(number));
