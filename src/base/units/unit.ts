import { type Fraction, ONE, power, times, ZERO } from "./fraction.js";

/** The symbols of the base units, in the order of a dimension's exponents. */
export const BASE_SYMBOLS = ["m", "kg", "s", "A", "K", "mol", "cd"] as const;

/** How large something is, in base units. */
export interface Size {
  readonly dimension: readonly number[];
  /** The exponent of the radian. A radian is 1, so this is no part of the dimension. It tells rpm from Hz. */
  readonly angle: number;
  /** The size is this fraction, times π to the power of `pi`. */
  readonly scale: Fraction;
  readonly pi: number;
}

/** A unit that has a symbol of its own, such as `km`. */
export interface Atom extends Size {
  readonly symbol: string;
}

export type Factor = readonly [atom: Atom, exponent: number];

export interface Unit extends Size {
  /** How it is shown. */
  readonly text: string;
  readonly factors: readonly Factor[];
  /** The kelvins at its zero. Only °C and °F have any. */
  readonly offset: Fraction;
  /**
   * What a value with the dimension of a temperature stands for. A constant in K is `either`, and so is read as whatever
   * it meets. For a product or a quotient it is `unknown`: Q / (m·c) is a difference, and p / (ρ·R) is a temperature.
   */
  readonly temperature?: "absolute" | "difference" | "either" | "unknown";
  /**
   * It counts repetitions, as Hz and `1/min` do, or is made of a unit that does. Nothing says whether one of them is a
   * revolution or a radian.
   */
  readonly countsRepetitions?: boolean;
}

export function sizeOf(factors: readonly Factor[]): Size {
  const total = (of: (atom: Atom) => number): number =>
    Number(factors.reduce((sum, [atom, exponent]) => sum + of(atom) * exponent, 0).toFixed(9)) + 0;
  return {
    dimension: BASE_SYMBOLS.map((_, index) => total(({ dimension }) => dimension[index] ?? 0)),
    angle: total(({ angle }) => angle),
    // Only base units get exponents that are not whole.
    scale: factors.reduce((all, [{ scale }, exponent]) => times(all, power(scale, Math.trunc(exponent))), ONE),
    pi: total(({ pi }) => pi),
  };
}

export function baseAtom(symbol: (typeof BASE_SYMBOLS)[number]): Atom {
  return { symbol, dimension: BASE_SYMBOLS.map((each) => Number(each === symbol)), angle: 0, scale: ONE, pi: 0 };
}

export const haveSameDimension = (a: Size, b: Size): boolean => String(a.dimension) === String(b.dimension);
export const isDimensionless = ({ dimension }: Size): boolean => dimension.every((exponent) => exponent === 0);
export const isPerTime = (size: Size): boolean => haveSameDimension(size, sizeOf([[baseAtom("s"), -1]]));

/** °C or °F, as opposed to a difference in such degrees. */
export const hasOffset = (unit: Unit | undefined): boolean => unit !== undefined && unit.offset[0] !== 0n;

/** Equal for two spellings of one unit. It enters stored hashes, so its form must not change. */
export function identityOf({ dimension, angle, scale, pi, offset, temperature }: Unit): string {
  return [dimension, angle, scale.join("/"), pi, offset.join("/"), temperature === "difference"].join(" ");
}

function textOf(factors: readonly Factor[]): string {
  const shown = (sign: number): string[] =>
    factors
      .filter(([, exponent]) => exponent * sign > 0)
      .map(([{ symbol }, exponent]) => symbol + (["", "²", "³"][exponent * sign - 1] ?? `^${exponent * sign}`));
  const [above, below] = [shown(1), shown(-1)];
  const divisor = below.length > 1 ? `/(${below.join("·")})` : below.length === 1 ? `/${below[0]}` : "";
  return (above.join("·") || "1") + divisor;
}

/** The product of these factors. Equal symbols cancel. */
export function unitOfFactors(given: readonly Factor[]): Unit {
  const merged = new Map<string, Factor>();
  for (const [atom, exponent] of given) merged.set(atom.symbol, [atom, exponent + (merged.get(atom.symbol)?.[1] ?? 0)]);
  const factors = [...merged.values()].filter(([, exponent]) => exponent !== 0);
  const size = sizeOf(factors);
  return {
    ...size,
    text: textOf(factors),
    factors,
    offset: ZERO,
    ...(haveSameDimension(size, baseAtom("K")) && { temperature: "unknown" }),
    countsRepetitions: given.some(([{ symbol }]) => /Hz$|^count$/.test(symbol)),
  };
}

/** The unit of a ratio. */
export const UNITY = unitOfFactors([]);

const raised = ({ factors }: Unit, exponent: number): Factor[] => factors.map(([atom, own]) => [atom, own * exponent]);

const madeOf = (unit: Unit, ...parts: Unit[]): Unit => ({
  ...unit,
  countsRepetitions: parts.some((part) => part.countsRepetitions),
});

export const productOf = (a: Unit, b: Unit): Unit => madeOf(unitOfFactors([...a.factors, ...b.factors]), a, b);
export const powerOf = (unit: Unit, exponent: number): Unit => madeOf(unitOfFactors(raised(unit, exponent)), unit);

/** A unit that is nothing but "per time" is a frequency. */
export const orFrequency = (unit: Unit): Unit =>
  isPerTime(unit) && unit.angle === 0 ? { ...unit, countsRepetitions: true } : unit;

/** Whether this power leaves all exponents whole. If not, the value has to be in base units first. */
export const hasWholePower = (unit: Unit, exponent: number): boolean =>
  raised(unit, exponent).every(([, own]) => Number.isInteger(own));

export function inBaseUnits({ dimension }: Unit): Unit {
  return unitOfFactors(BASE_SYMBOLS.map((symbol, index) => [baseAtom(symbol), dimension[index] ?? 0]));
}

/** The unit of the difference of two values, with the same scale. */
export function differenceIn(unit: Unit): Unit {
  if (!unit.temperature) return unit;
  return { ...unit, text: hasOffset(unit) ? `Δ${unit.text}` : unit.text, offset: ZERO, temperature: "difference" };
}
