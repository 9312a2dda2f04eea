import { fail } from "../../base/diagnostics/diagnostic.js";
import { unitNamed } from "../../base/units/spelling.js";
import {
  differenceIn,
  hasOffset,
  hasWholePower,
  haveSameDimension,
  identityOf,
  inBaseUnits,
  isDimensionless,
  isPerTime,
  orFrequency,
  powerOf,
  productOf,
  UNITY,
  type Unit,
} from "../../base/units/unit.js";
import type { Term } from "../ir/term.js";
import { firstUnitIn, hasLostItsUnit, unitOf } from "./implied-units.js";
import { type Attempt, bare, type Calling, inUnit, refuseUnits, rescaled, UNCLEAR_TEMPERATURE } from "./quantities.js";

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

/** `channel("Speed") > 30 [m/s]` would compare the stored numbers with 30, whatever they are in. */
export function refusePlainData({ name }: UnitCall, values: readonly Term[], unit: Unit): void {
  const measured = values.filter((term) => term.constant === undefined && term.type.shape !== "list");
  if (measured.length === 0 || measured.some(unitOf)) return;
  const fix = `Give it one with \`.to("${unit.text}")\` after its channel, or multiply it by \`1 [${unit.text}]\`.`;
  fail("wrongUnit", `\`${name}\` is given a constant in ${unit.text}, and a value that has no unit.`, undefined, fix);
}

export function sum(call: UnitCall): Derived {
  const units = call.args.map(unitOf).filter((unit) => unit !== undefined);
  const [hot, otherHot] = units.filter(isAbsolute);
  const adding: Attempt = (own, wanted) => `add ${own} to ${wanted}`;
  if (hot && otherHot && units.some(hasOffset)) {
    const fix =
      'Add a difference, such as `5 [K]` or a channel with `.to("ΔK")`. For the mean of temperatures, use `average`.';
    refuseUnits(adding, otherHot, hot, fix);
  }
  const first = firstUnitIn(call.args) ?? UNITY;
  const unit = (first.temperature && hot) || first;
  refusePlainData(call, call.args, unit);
  return [call.apply(call.args.map((arg) => asAmount(call, arg, unit, adding))), unit];
}

/** A plain value is read in the other one's unit, so beside a temperature it is a temperature. */
export function difference(call: UnitCall): Derived {
  const [a, b] = [call.arg(0), call.arg(1)];
  const unit = unitOf(a) ?? unitOf(b) ?? UNITY;
  const second = unitOf(b) ?? unit;
  const subtracting: Attempt = (own, wanted) => `subtract ${own} from ${wanted}`;
  refusePlainData(call, call.args, unit);
  if (!isAbsolute(second)) return [call.apply([bare(a), asAmount(call, b, unit, subtracting)]), unit];
  if (unit.temperature === "unknown" && hasOffset(second)) refuseUnits(subtracting, second, unit, UNCLEAR_TEMPERATURE);
  return asDifference(call, call.apply([bare(a), inUnit(call, b, unit, subtracting)]), unit);
}

const isRatio = (unit: Unit): boolean => isDimensionless(unit) && unit.angle === 0;
const isFrequency = (unit: Unit): boolean => isPerTime(unit) && unit.angle === 0 && Boolean(unit.countsRepetitions);
const isTorque = (unit: Unit): boolean =>
  haveSameDimension(unit, unitNamed("Nm")) && unit.factors.some(([{ symbol }]) => /Nm?$|^(lbft?|kgf)$/.test(symbol));

/** In `x * 1 [u]`, the constant only says what the plain x is in, unless x is known to be of another dimension. */
function unitGiven(x: Term, one: Term): Unit | undefined {
  const [known, { unit }] = [unitOf(x), one.type];
  if (!unit || one.constant !== 1 || x.type.unit || x.type.element !== "number") return undefined;
  return !known || identityOf(known) === identityOf(unit) ? unit : undefined;
}

/** `exponent` is 1 for a product, and -1 for a quotient. */
export function product(call: UnitCall, exponent: 1 | -1): Derived {
  const [a, b] = [call.arg(0), call.arg(1)];
  const result = call.apply([bare(a), bare(b)]);
  const given = exponent === 1 ? (unitGiven(a, b) ?? unitGiven(b, a)) : undefined;
  if (given) return [result, given];
  if (call.args.some(hasLostItsUnit)) {
    const message =
      "One of these values was computed from a time or a distance as a plain number, so its unit is not known.";
    fail("wrongUnit", message, undefined, 'Give it a unit before you compute with it, as in `duration().to("h")`.');
  }
  const [first, second] = [unitOf(a), unitOf(b)];
  for (const unit of [first, second]) refuseOffset(unit, exponent === 1 ? "multiply" : "divide with");
  if (!second || (!first && exponent === 1)) return [result, first ?? second];
  if (!first) return [result, orFrequency(powerOf(second, -1))];
  if (exponent === 1 && [first, second].some(isTorque) && [first, second].some(isFrequency))
    refuseUnits(
      (own, other) => `multiply ${own} by ${other}`,
      first,
      second,
      "For power, give the speed in rpm, rev/s or rad/s.",
    );
  const unit = productOf(first, powerOf(second, exponent));
  // A percentage of something is in the unit of that thing, and a quotient of like things is a plain fraction.
  const isShare = (of: Unit): boolean => isRatio(of) && exponent === 1;
  const simplest = isShare(second)
    ? first
    : isShare(first)
      ? second
      : isRatio(unit)
        ? UNITY
        : isRatio(second)
          ? first
          : unit;
  return [
    rescaled(call, result, unit, simplest),
    unit.countsRepetitions && simplest !== UNITY ? { ...simplest, countsRepetitions: true } : simplest,
  ];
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
