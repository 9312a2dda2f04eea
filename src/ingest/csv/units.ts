import { rereadAsUtf8 } from "../delimited/mixed-encodings.js";

export interface Label {
  readonly name: string;
  readonly unit: string | null;
}

const SCALED = "[numcdhkMG]?(?:s|m|g|l|L|V|A|W|Wh|Ah|VA|J|N|Nm|Pa|bar|Hz|[Oo]hm|rad|T|K|C|F|B|G)";
const WORDS =
  "rpm|upm|kph|kmh|mph|mpg|kpl|psi[ag]?|inhg|mmhg|mb|atm|[kh]pa|nm|kw|hp|ps|deg ?[cfk]?|degrees?|grad|celsius|percent|pct|ppm|db[am]?|" +
  "m?secs?|(?:milli|micro|nano)?seconds?|min|minutes?|h|hrs?|hours?|ft|feet|in|mi|miles|meters?|metres?|kn|kts?|knots|gal|" +
  "lbs?|lbf|(?:ft|lb)[-. ]?(?:ft|lb)s?|n[.·* ]m|volts?|amps?|v|lux|lambda|afr|counts?|bool|unix time|hh:?mm:?ss.*|-|:1";
const [SCALED_UNIT, WORD_UNIT] = [new RegExp(`^${SCALED}$`), new RegExp(`^(?:${WORDS})$`, "i")];

/** A rough test. It only has to tell `(km/h)` from `(Bank 1)`, and a row of units from a row of names. */
export function looksLikeUnit(text: string): boolean {
  if (SCALED_UNIT.test(text) || WORD_UNIT.test(text)) return true;
  return /^\S*[%°º℃²³µμΩ‰]\S{0,5}$|^\*[A-Z]+$/.test(text) || /^[\p{L}\d]{0,7}\/[\p{L}\d^/ ]{1,9}$/u.test(text);
}

/** A name or a unit in its one spelling. Some loggers write `Â°C` for `°C`, having encoded their header twice. */
export const cleaned = (cell: string): string =>
  rereadAsUtf8(cell)
    .replace(/\s+/g, " ")
    .replace(/[（）［］]/g, (bracket) => bracket.normalize("NFKC"))
    .trim()
    .replace(/^"(.*)"$/, "$1")
    .normalize("NFC");

/** The unit in a cell of a row or column of units, without its brackets. */
export function unitIn(cell: string | undefined): string | null {
  const unit = cleaned(cell ?? "").replace(/^\[(.*)\]$|^\((.*)\)$/, "$1$2");
  return unit === "" || unit === "-" ? null : unit;
}

/** Splits `Speed [km/h]` and `Speed (OBD)(km/h)`, but not `Cell[3]` or `Lambda (Bank 1)`. */
export function labelOf(cell: string, stated: string | null = null): Label {
  const text = cleaned(cell);
  const [, name = "", square, round, source = ""] = /^(.+?) ?(?:\[([^[\]]*)\]|\(([^()]*)\))( \*\w+)?$/.exec(text) ?? [];
  const inside = (square ?? round)?.trim();
  const isUnit = inside !== undefined && (inside === "" || looksLikeUnit(inside) || /^(?!\d+$)./.test(square ?? ""));
  if (!isUnit || (stated !== null && stated !== inside)) return { name: text, unit: stated };
  return { name: name + source, unit: unitIn(inside) };
}

/**
 * The unit in `Temp, °C (sensor 1)`, or in `Ewe/V` if the log writes its units so. The name stays whole, since reports
 * on earlier silver select it.
 */
export function unitWithinName(name: string, hasSlashes: boolean): string | null {
  const [, afterSlash] = (hasSlashes && /^(?:\([^)]*\)|[^/(])+\/ ?(.+)$/.exec(name)) || [];
  const [, afterComma = ""] = /^[^,]+, ([^\s,]+)(?: \(.*\))?$/.exec(name) ?? [];
  // A single letter may as well stand for a side or a place, as in `Wheel, L`.
  return afterSlash ?? (looksLikeUnit(afterComma) && !/^[a-z-]$|^in$/i.test(afterComma) ? afterComma : null);
}
