/** An exact decimal: `digits` × 10^`exponent`. */
export interface Decimal {
  readonly digits: bigint;
  readonly exponent: number;
}

/** A finite number is read as its shortest decimal form, which is what the user wrote. */
export function toDecimal(value: string | number): Decimal {
  const [mantissa = "", exponent = "0"] = String(value).toLowerCase().split("e");
  const [whole = "", fraction = ""] = mantissa.split(".");
  return { digits: BigInt(whole + fraction), exponent: Number(exponent) - fraction.length };
}

export function toFraction({ digits, exponent }: Decimal): [numerator: bigint, denominator: bigint] {
  return exponent >= 0 ? [digits * 10n ** BigInt(exponent), 1n] : [digits, 10n ** BigInt(-exponent)];
}

/** `value` × `factor`, if that is a whole number. */
export function wholeProduct(value: Decimal, factor: bigint): bigint | undefined {
  const [numerator, denominator] = toFraction(value);
  return (numerator * factor) % denominator === 0n ? (numerator * factor) / denominator : undefined;
}

/** Without the lookbehind, a long run of zeros inside the digits would take quadratic time. */
export const withoutTrailingZeros = (digits: string): string => digits.replace(/(?<!0)0+$/, "");

/** Without an exponent or idle zeros: `15e-2` is `0.15`. */
export function plainDecimal(value: string): string {
  const [numerator, denominator] = toFraction(toDecimal(value));
  const size = numerator < 0n ? -numerator : numerator;
  const fraction = withoutTrailingZeros(String(denominator + (size % denominator)).slice(1));
  return `${numerator < 0n ? "-" : ""}${size / denominator}${fraction && `.${fraction}`}`;
}

export const isPlainDecimal = (text: string): boolean => /^[+-]?\d+(\.\d+)?$/.test(text);
