import { fail } from "../../base/diagnostics/diagnostic.js";
import type { Term } from "../ir/term.js";
import { unitNamed } from "../units/spelling.js";
import {
  differenceIn,
  hasOffset,
  hasWholePower,
  inBaseUnits,
  isDimensionless,
  powerOf,
  productOf,
  UNITY,
  type Unit,
} from "../units/unit.js";
import {
  type Attempt,
  bare,
  type Calling,
  inUnit,
  refuseUnits,
  rescaled,
  UNCLEAR_TEMPERATURE,
  unitOf,
} from "./quantities.js";

// The units of sums, differences, products and powers.

/** A call with quantities among its arguments. */
export interface UnitCall extends Calling {
  readonly name: string;
  readonly args: readonly Term[];
  readonly options: ReadonlyMap<string, Term>;
  arg(index: number): Term;
  /** Applies the built-in to other arguments. They lose whatever units they still have. */
  apply(args?: readonly Term[], options?: ReadonlyMap<string, Term>): Term;
}

/** The bare result, and its unit. */
export type Derived = readonly [result: Term, unit: Unit | undefined];

const KELVINS = unitNamed("ΔK");
const isAbsolute = (unit: Unit | undefined): boolean => unit?.temperature === "absolute";

/** Zero degrees is an arbitrary point, so such a temperature has no multiples. */
export function refuseOffset(unit: Unit | undefined, what: string): void {
  if (!unit || !hasOffset(unit)) return;
  const fix = `Convert it with \`.to("K")\`, or subtract another temperature first. For a mean, use \`average\` or \`mean\`.`;
  fail(
    "wrongUnit",
    `Cannot ${what} a temperature in ${unit.text}, which counts from another zero than K does.`,
    undefined,
    fix,
  );
}

/** A difference of two values in this unit. One of temperatures is given in K. */
export function asDifference(calling: Calling, result: Term, unit: Unit | undefined): Derived {
  return unit?.temperature ? [rescaled(calling, result, differenceIn(unit), KELVINS), KELVINS] : [result, unit];
}

/** The bare term as an amount by which a value in `unit` changes. */
export function asAmount(calling: Calling, term: Term, unit: Unit, attempt?: Attempt): Term {
  const own = unitOf(term);
  if (own?.temperature && unit.temperature) return rescaled(calling, term, differenceIn(own), differenceIn(unit));
  return inUnit(calling, term, unit, attempt);
}

export function sum(call: UnitCall): Derived {
  const units = call.args.map(unitOf).filter((unit) => unit !== undefined);
  const [hot, otherHot] = units.filter(hasOffset);
  const adding: Attempt = (own, wanted) => `add ${own} to ${wanted}`;
  if (hot && otherHot)
    refuseUnits(
      adding,
      otherHot,
      hot,
      "Add a difference, such as `5 [K]`. For the mean of temperatures, use `average`.",
    );
  const [first = UNITY] = units;
  const unit = (first.temperature && (hot ?? units.find(isAbsolute))) || first;
  return [call.apply(call.args.map((arg) => asAmount(call, arg, unit, adding))), unit];
}

export function difference(call: UnitCall): Derived {
  const [a, b] = [call.arg(0), call.arg(1)];
  const [first, second] = [unitOf(a), unitOf(b)];
  const unit = first ?? second ?? UNITY;
  const subtracting: Attempt = (own, wanted) => `subtract ${own} from ${wanted}`;
  if (!second || !isAbsolute(second)) return [call.apply([bare(a), asAmount(call, b, unit, subtracting)]), unit];
  if (first?.temperature === "unknown" && hasOffset(second))
    refuseUnits(subtracting, second, first, UNCLEAR_TEMPERATURE);
  return asDifference(call, call.apply([bare(a), inUnit(call, b, unit, subtracting)]), unit);
}

const isRatio = (unit: Unit): boolean => isDimensionless(unit) && unit.angle === 0;
const isTorque = ({ factors }: Unit): boolean => factors.some(([{ symbol }]) => /Nm$|^lbft$/.test(symbol));

/** `exponent` is 1 for a product, and -1 for a quotient. */
export function product(call: UnitCall, exponent: 1 | -1): Derived {
  const [a, b] = [call.arg(0), call.arg(1)];
  const [first, second] = [unitOf(a), unitOf(b)];
  // `x * 1 [°C]` only says what the plain x is in.
  const givesUnit = exponent === 1 && ((!first && b.constant === 1) || (!second && a.constant === 1));
  if (!givesUnit) for (const unit of [first, second]) refuseOffset(unit, exponent === 1 ? "multiply" : "divide with");
  const result = call.apply([bare(a), bare(b)]);
  if (!second || (!first && exponent === 1)) return [result, first ?? second];
  if (!first) return [result, powerOf(second, -1)];
  if (exponent === 1 && [first, second].some(isTorque) && (first.isFrequency || second.isFrequency))
    refuseUnits(
      (own, other) => `multiply ${own} by ${other}`,
      first,
      second,
      "For power, give the speed in rpm, rev/s or rad/s.",
    );
  const unit = productOf(first, powerOf(second, exponent));
  // A ratio is given as a plain fraction, and a percentage of something in the unit of that thing.
  const simplest = isRatio(unit) ? UNITY : isRatio(second) ? first : isRatio(first) && exponent === 1 ? second : unit;
  return [rescaled(call, result, unit, simplest), simplest];
}

/** `apply` raises the bare x to this power. */
export function raisedTo(calling: Calling, x: Term, exponent: number, apply: (base: Term) => Term): Derived {
  const own = unitOf(x);
  if (!own) return [apply(x), undefined];
  refuseOffset(own, "take a power of");
  const unit = isRatio(own) ? UNITY : hasWholePower(own, exponent) ? own : inBaseUnits(own);
  if (Math.abs(exponent) > 100) fail("invalidValue", "A value with a unit may be raised to at most the 100th power.");
  return [apply(rescaled(calling, x, own, unit)), powerOf(unit, exponent)];
}
