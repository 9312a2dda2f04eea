import { remember, unique } from "../../base/support/collections.js";
import { unitNamed } from "../../base/units/spelling.js";
import { identityOf, powerOf, productOf, UNITY, type Unit } from "../../base/units/unit.js";
import type { Term } from "../ir/term.js";

// Some plain values are known to be in a unit, as `duration()` is in seconds. That counts only where such a value meets a
// quantity or `to`, so that a program without units is never checked.

/** It was computed from a value in a known unit, in a way that does not say what it is in now: `duration() / 60`. */
const LOST = "lost";
type Implied = Unit | typeof LOST | undefined;

const OWN_UNITS = new Map([
  ["time_of_min", "s"],
  ["time_of_max", "s"],
  ["gps_distance", "m"],
  ["share", "1"],
]);
const ANGLES = ["asin", "acos", "atan", "atan2"];

/** Their result is in the unit of their arguments. */
const PASSING_ON = new Set([
  ..."+ - abs round floor ceil least greatest coalesce if per where total average".split(" "),
  ..."min max mean std sum percentile median first_value last_value".split(" "),
  "unary -",
]);

const implied = new WeakMap<Term, Implied>();

function impliedBy(term: Term): Implied {
  const { operator, options } = term;
  if (operator === "duration") return unitNamed(String(options.get("unit")?.constant ?? "s"));
  const own = OWN_UNITS.get(operator);
  if (own) return unitNamed(own);
  if (operator === "*" || operator === "/") return remember(implied, term, () => ofProduct(term));
  return PASSING_ON.has(operator) ? remember(implied, term, () => passedOn(term)) : undefined;
}

function passedOn({ args }: Term): Implied {
  const numbers = args.filter(({ type }) => type.element === "number");
  const units = numbers.filter(({ constant }) => constant === undefined).map(impliedBy);
  if (!units.some(Boolean)) return undefined;
  const [first] = units;
  const areAlike = unique(units.map((unit) => (typeof unit === "object" ? identityOf(unit) : unit))).length === 1;
  // Beside a plain value, `30s` has become 30, whatever that value is in.
  const mayMixTimes =
    units.length < numbers.length && typeof first === "object" && !["s", "m", "1"].includes(first.text);
  return areAlike && !mayMixTimes ? first : LOST;
}

function ofProduct({ operator, args }: Term): Implied {
  if (!args.some(impliedBy)) return undefined;
  const [a, b] = args.map((arg) => (arg.operator === "count" ? unitNamed("count") : impliedBy(arg)));
  if (typeof a !== "object" || typeof b !== "object") return LOST;
  if (operator === "*") return productOf(a, b);
  return identityOf(a) === identityOf(b) ? UNITY : productOf(a, powerOf(b, -1));
}

/** The unit of a quantity, of a duration or a percentage, or the one that a plain value is known to be in. */
export function unitOf(term: Term): Unit | undefined {
  const { type, operator } = term;
  if (type.unit) return type.unit;
  if (type.element === "duration") return unitNamed("s");
  if (type.element === "percentage") return unitNamed("%");
  if (ANGLES.includes(operator)) return unitNamed("rad");
  const unit = impliedBy(term);
  return unit === LOST ? undefined : unit;
}

export const hasLostItsUnit = (term: Term): boolean => !term.type.unit && impliedBy(term) === LOST;

/** The unit in which these values meet. A constant in K gives way to a value that is known to be a temperature, or a difference. */
export function firstUnitIn(terms: readonly Term[]): Unit | undefined {
  const units = terms.flatMap((term) => (term.type.shape === "list" ? firstUnitIn(term.args) : unitOf(term)) ?? []);
  const [first] = units;
  const isDefinite = ({ temperature }: Unit): boolean => temperature !== undefined && temperature !== "either";
  return (first?.temperature === "either" && units.find(isDefinite)) || first;
}
