import Big from "big.js";

/** A `number` is read in its shortest decimal form, which is what the user wrote. It must be finite. */
export const toDecimal = (value: string | number): Big => new Big(String(value).replace(/^\+/, ""));

/** How many digits follow the point, not counting trailing zeros. */
export const decimalPlaces = (value: Big): number => Math.max(0, value.c.length - 1 - value.e);

/** `value` × 10^`places`. The value must not have more decimal places than that. */
export const scaledToWhole = (value: Big, places: number): bigint => BigInt(value.times(`1e${places}`).toFixed());

/** The denominator is a power of ten. */
export function toFraction(value: Big): [numerator: bigint, denominator: bigint] {
  const places = decimalPlaces(value);
  return [scaledToWhole(value, places), 10n ** BigInt(places)];
}

/** `value` × `factor`, if that is a whole number. */
export function wholeProduct(value: Big, factor: bigint): bigint | undefined {
  const product = value.times(String(factor));
  return decimalPlaces(product) === 0 ? BigInt(product.toFixed()) : undefined;
}

/** Writes a number without an exponent or needless zeros: `15e-2` becomes `0.15`. */
export const plainDecimal = (value: string): string => toDecimal(value).toFixed();

export const isPlainDecimal = (text: string): boolean => /^[+-]?\d+(\.\d+)?$/.test(text);
