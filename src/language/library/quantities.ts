import { fail } from "../../base/diagnostics/diagnostic.js";
import { at, remember } from "../../base/support/collections.js";
import { didYouMean } from "../../base/support/text.js";
import { commonUnits } from "../../base/units/common.js";
import { confusesTurns, conversionOf, convertedNumber } from "../../base/units/conversion.js";
import { parseUnit, SIMPLE_SPELLINGS, unitNamed } from "../../base/units/spelling.js";
import { differenceIn, hasOffset, haveSameDimension, type Unit } from "../../base/units/unit.js";
import { collection, numberTerm, type Term, withoutUnit, withUnit } from "../ir/term.js";
import { hasType, TYPE } from "../ir/value-type.js";
import type { Call } from "./builtin.js";
import { unitOf } from "./implied-units.js";

// A *quantity* is a term with a physical unit. The unit is only a note on the term: each conversion is spelled out as
// arithmetic, so nothing after the analysis has to know of units, and hashes cover just the factors.

export type Calling = Pick<Call, "call">;

export function unitWritten(text: string): Unit {
  const fix = () =>
    didYouMean(text, [...commonUnits().map((unit) => unit.text), ...SIMPLE_SPELLINGS]) ??
    "Write it as in km/h, m/s^2, N*m, J/(kg*K) or l/100km.";
  return parseUnit(text) ?? fail("unknownUnit", `\`${text}\` is not a unit that mda knows.`, undefined, fix());
}

/** Remembered, since a long list may be used many times. */
const listsWithUnits = new WeakMap<Term, boolean>();

/** Whether a term is a quantity, or a list that holds one. */
export function involvesUnit(term: Term): boolean {
  if (term.type.shape !== "list") return term.type.unit !== undefined;
  return remember(listsWithUnits, term, () => term.args.some(involvesUnit));
}

export function withoutUnits(term: Term): Term {
  return term.type.shape === "list" && involvesUnit(term)
    ? collection("list", term.args.map(withoutUnits))
    : withoutUnit(term);
}

/** A term without its unit. A duration becomes its seconds, and a percentage its number. */
export function bare(term: Term): Term {
  if (hasType(term, TYPE.duration)) return numberTerm(Number(term.constant) / 1e9);
  return hasType(term, TYPE.percentage) ? numberTerm(Number(term.constant)) : withoutUnit(term);
}

/** The bare term, converted without asking whether that makes sense. */
export function rescaled({ call }: Calling, term: Term, from: Unit, to: Unit): Term {
  let result = bare(term);
  if (result.constant !== undefined) return numberTerm(finiteIfGiven(Number(result.constant), from, to));
  const { times, over, plus } = conversionOf(from, to);
  // Taking 32 off °F first is exact, so that 122 °F is 50 °C and not the double below it.
  const zero = plus === 0 ? 0 : convertedNumber(0, to, from);
  const shiftsFirst = zero !== 0 && Number.isInteger(zero);
  if (shiftsFirst) result = call("-", result, numberTerm(zero));
  if (times !== 1) result = call("*", result, numberTerm(times));
  if (over !== 1) result = call("/", result, numberTerm(over));
  return plus === 0 || shiftsFirst ? result : call("+", result, numberTerm(plus));
}

function finiteIfGiven(value: number, from: Unit, to: Unit): number {
  const converted = convertedNumber(value, from, to);
  if (Number.isFinite(value) && !Number.isFinite(converted)) fail("invalidValue", "This has no finite result.");
  return converted;
}

/** Words a mismatch of two units. `own` is that of the value that is converted. */
export type Attempt = (own: string, wanted: string) => string;

const DIMENSIONS: readonly (readonly [unit: string, name: string])[] = [
  ["1", "a ratio"],
  ["m", "a length"],
  ["m2", "an area"],
  ["l", "a volume"],
  ["kg", "a mass"],
  ["s", "a time"],
  ["K", "a temperature"],
  ["m/s", "a speed"],
  ["m/s2", "an acceleration"],
  ["Hz", "a frequency"],
  ["N", "a force"],
  ["J", "an energy or a torque"],
  ["W", "a power"],
  ["Pa", "a pressure"],
  ["A", "a current"],
  ["V", "a voltage"],
  ["Ah", "a charge"],
];

export function described(unit: Unit): string {
  const [known, name] = DIMENSIONS.find(([text]) => haveSameDimension(unitNamed(text), unit)) ?? [];
  const special = unit.angle === 1 ? { 1: "an angle", Hz: "a rotational speed" }[known ?? ""] : undefined;
  const kind = unit.temperature === "difference" ? "a difference of temperatures" : (special ?? name);
  return kind ? `${unit.text} (${kind})` : unit.text;
}

function fixForDimension(own: Unit, wanted: Unit): string {
  const seconds = at(own.dimension, 2) - at(wanted.dimension, 2);
  const differsInTime =
    Math.abs(seconds) === 1 && own.dimension.every((each, index) => index === 2 || each === wanted.dimension[index]);
  if (!differsInTime)
    return `Use a value in a unit like ${wanted.text} here, or multiply or divide by a quantity that makes up the difference.`;
  return seconds < 0
    ? `Take \`integral(…)\` of the value in ${own.text}, or multiply it by a time.`
    : `Take \`rate(…)\` of the value in ${own.text}, or divide it by a time.`;
}

export function refuseUnits(attempt: Attempt, own: Unit, wanted: Unit, fix: string): never {
  return fail("wrongUnit", `Cannot ${attempt(described(own), described(wanted))}.`, undefined, fix);
}

export const UNCLEAR_TEMPERATURE =
  'If it is a temperature, write `.to("K")` first. If it is a difference, write `.to("ΔK")`.';

const CONVERTING: Attempt = (own, wanted) => `convert ${own} to ${wanted}`;

/** The bare term in this unit. A plain value is taken to be in it already. A list is converted item by item. */
export function inUnit(calling: Calling, term: Term, wanted: Unit, attempt = CONVERTING): Term {
  if (term.type.shape === "list")
    return collection(
      "list",
      term.args.map((item) => inUnit(calling, item, wanted, attempt)),
    );
  const own = unitOf(term);
  if (!own) return term;
  if (!haveSameDimension(own, wanted)) refuseUnits(attempt, own, wanted, fixForDimension(own, wanted));
  if (confusesTurns(own, wanted))
    refuseUnits(
      attempt,
      own,
      wanted,
      "A frequency or a count does not say what it counts. For revolutions, write rev, rev/s or rpm.",
    );
  const kinds = [own.temperature, wanted.temperature];
  if (kinds.includes("unknown") && (hasOffset(own) || hasOffset(wanted)))
    refuseUnits(attempt, own, wanted, UNCLEAR_TEMPERATURE);
  if (!kinds.includes("difference")) return rescaled(calling, term, own, wanted);
  // Beside a difference, `5 [°C]` can only mean five degrees more.
  if (kinds.includes("absolute") && !(term.constant !== undefined && own.temperature === "absolute"))
    refuseUnits(
      attempt,
      own,
      wanted,
      "Subtract another temperature to get a difference, or add one to get a temperature.",
    );
  return rescaled(calling, term, differenceIn(own), differenceIn(wanted));
}

/** For constants, which need no built-in to be converted. */
export const CONSTANTS: Calling = { call: () => fail("wrongType", "This must be a constant.") };

/** Constants that stand for values of a term with this unit, such as the edges of its bins. */
export function constantsIn(constants: Term, unit: Unit | undefined): Term {
  const hasLiterals = [constants, ...constants.args].some((item) => hasType(item, TYPE.percentage, TYPE.duration));
  if (unit && (hasLiterals || involvesUnit(constants))) return inUnit(CONSTANTS, constants, unit);
  if (!involvesUnit(constants)) return constants;
  const message = "This has a unit, but the value that it belongs to has none.";
  return fail("wrongUnit", message, undefined, 'Write plain numbers, or give that value a unit with `.to("…")`.');
}

/** A constant, or a list of them, as quantities in this unit. Plain numbers are taken to be in it. */
export function asQuantities(constants: Term, unit: Unit): Term {
  if (constants.type.shape === "list")
    return collection(
      "list",
      constants.args.map((item) => asQuantities(item, unit)),
    );
  return hasType(constants, TYPE.number) ? withUnit(inUnit(CONSTANTS, constants, unit), unit) : constants;
}
