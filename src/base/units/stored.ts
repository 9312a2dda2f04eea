import { unique } from "../support/collections.js";
import { type Conversion, conversionOf } from "./conversion.js";
import { normalised, parseUnit, SIMPLE_SPELLINGS, unitNamed } from "./spelling.js";
import { OTHER_READINGS, USUAL_PRODUCTS } from "./table.js";
import { differenceIn, haveSameDimension, identityOf, type Unit } from "./unit.js";

// The units that silver stores beside its channels.

const PER_MINUTE = /^min\^?-1$/;

/** From a logger that writes capitals, `MV` is more likely millivolts than megavolts. */
const hasDoubtfulPrefix = ({ factors }: Unit): boolean =>
  factors.some(([{ symbol }]) => /^[MGT]./.test(symbol) && !SIMPLE_SPELLINGS.includes(symbol));

/** What a stored unit may mean, its own meaning first. The list is empty for text that is no unit. */
function readingsOf(stored: string): Unit[] {
  const text = normalised(stored).replace(PER_MINUTE, "1/min");
  const other = Object.hasOwn(OTHER_READINGS, text) ? OTHER_READINGS[text] : undefined;
  const own = parseUnit(stored);
  return [own && !hasDoubtfulPrefix(own) ? own : undefined, other === undefined ? undefined : unitNamed(other)].filter(
    (unit) => unit !== undefined,
  );
}

/** Whether its meaning depends on the unit that is asked for, as that of `g` does. */
export const hasOtherReading = (stored: string): boolean => readingsOf(stored).length > 1;

export const isKnownUnit = (stored: string): boolean => readingsOf(stored).length > 0;

/** Undefined if the stored unit is unknown, or does not fit. An angle does not fit a ratio here, nor Hz a rotational speed. */
export function conversionFrom(stored: string, target: Unit): Conversion | undefined {
  const unit = readingsOf(stored).find((each) => haveSameDimension(each, target) && each.angle === target.angle);
  if (target.temperature === "difference") return unit && conversionOf(differenceIn(unit), target);
  return unit && unit.temperature !== "difference" ? conversionOf(unit, target) : undefined;
}

/** Whether all of these stored units may be spellings of one unit. */
export function mayBeOneUnit(stored: readonly string[]): boolean {
  const [first = [], ...others] = stored.map((text) =>
    isKnownUnit(text) ? readingsOf(text).map(identityOf) : [text.trim()],
  );
  return first.some((identity) => others.every((identities) => identities.includes(identity)));
}

/**
 * SQL looks a stored unit up by its text. It knows the texts that silver held when it was compiled, and these usual ones, so
 * that a script or a job also copes with the next logger.
 */
export function usualSpellings(): string[] {
  const products = USUAL_PRODUCTS.flatMap((product) => {
    const [above = [], below] = product.split(" / ").map((part) => part.split("|"));
    return below ? above.flatMap((first) => below.map((second) => `${first}/${second}`)) : above;
  });
  return unique([...SIMPLE_SPELLINGS, ...products, ...Object.keys(OTHER_READINGS)]);
}

/** What loggers write for a channel that has no unit, or whose unit they do not know. */
export const USUAL_NON_UNITS: readonly string[] = [
  "",
  " ",
  "-",
  "--",
  "?",
  "none",
  "None",
  "n/a",
  "N/A",
  "null",
  "unknown",
];
