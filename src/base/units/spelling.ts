import { present, remember } from "../support/collections.js";
import { fractionOf, ONE, power, times } from "./fraction.js";
import { ENTRIES, type Entry, IDIOMS, PREFIXES, ZERO_POINTS } from "./table.js";
import {
  type Atom,
  BASE_SYMBOLS,
  baseAtom,
  differenceIn,
  type Factor,
  orFrequency,
  sizeOf,
  UNITY,
  type Unit,
  unitOfFactors,
} from "./unit.js";

// Reads units as people and loggers write them.

const LONGEST_UNIT = 60;
const RADIAN: Atom = { ...sizeOf([]), symbol: "rad", angle: 1 };

const BY_SYMBOL = new Map(ENTRIES.map((entry) => [entry.symbol, entry]));
const BY_WORD = new Map(
  ENTRIES.flatMap((entry) => entry.words?.split(" ").map((word) => [word, entry] as const) ?? []),
);
const atoms = new Map<Entry, Atom>();

function atomOfEntry(entry: Entry): Atom {
  return remember(atoms, entry, () => {
    const [factor, unit] = entry.is;
    const base = BASE_SYMBOLS.find((symbol) => symbol === unit);
    const size = base ? baseAtom(base) : unit === "rad" ? RADIAN : sizeOf(present(factorsIn(unit)));
    const [above = ONE, below = ONE] = factor.split("/").map(fractionOf);
    const scale = times(size.scale, times(above, power(below, -1)));
    return { ...size, symbol: entry.symbol, scale, pi: size.pi + (entry.hasPi ? 1 : 0) };
  });
}

const scaled = (atom: Atom, before: string, factor: string): Atom => ({
  ...atom,
  symbol: before + atom.symbol,
  scale: times(atom.scale, fractionOf(factor)),
});

function atomNamed(name: string): Atom | undefined {
  const exact = BY_SYMBOL.get(name);
  if (exact) return atomOfEntry(exact);
  const word = BY_WORD.get(name.toLowerCase());
  if (word) return atomOfEntry(word);
  for (const [prefix, exponent] of Object.entries(PREFIXES)) {
    const entry = name.startsWith(prefix) ? BY_SYMBOL.get(name.slice(prefix.length)) : undefined;
    // `Grad` is German for a degree.
    if (entry?.prefixes && !(entry.symbol === "rad" && exponent > 0))
      return scaled(atomOfEntry(entry), prefix, `1e${exponent}`);
  }
  return undefined;
}

/** One factor, such as `s2` or `100km`. */
function factorIn(text: string, sign: number): Factor[] | undefined {
  if (text === "1") return [];
  const [, number = "", name = "", exponent = "1"] = /^(\d+(?:\.\d+)?)?(g0|[^\d^+-]+)\^?([+-]?\d)?$/.exec(text) ?? [];
  const atom = atomNamed(name);
  if (!atom || Number(number || 1) === 0) return undefined;
  // In `l/100km2`, nobody could say whether the 100 is squared.
  if (number && exponent !== "1") return undefined;
  return [[number ? scaled(atom, number, number) : atom, sign * Number(exponent)]];
}

/** A product after a slash needs brackets, since people read `J/kg*K` in two ways. */
function factorsIn(text: string): Factor[] | undefined {
  const lists = text.split("/").flatMap((part, index) => {
    const inner = /^\((.*)\)$/.exec(part)?.[1];
    if (index > 0 && inner === undefined) return [factorIn(part, -1)];
    return (inner ?? part).split("*").map((each) => factorIn(each, index > 0 ? -1 : 1));
  });
  return lists.every((each) => each !== undefined) ? lists.flat() : undefined;
}

/** Writes products with `*`, exponents with digits, and no spaces. `Â°` is a `°` that was encoded twice. */
export function normalised(written: string): string {
  const plain = written
    .replace(/Â(?=[°º²³µ·])/g, "")
    .replaceAll("º", "°")
    .normalize("NFKC")
    .trim()
    .replace(/^\[(.*)\]$/, "$1")
    .replaceAll("−", "-")
    .replaceAll("**", "^")
    .replace(/(°|\bdeg(?:rees?)?)[ _.]?([CFK])\b/gi, "°$2")
    .replace(/\s*([/^()])\s*/g, "$1")
    .replace(/(?<=(?:^|\/)[\d.]+)\s+(?=\p{L})/gu, "")
    .replace(/\s*(?:[·⋅*×]|(?<!\d)\.)\s*|\s+/g, "*")
    .replace(/^\//, "1/");
  return IDIOMS.reduce((text, [pattern, meant]) => text.replace(pattern, meant), plain);
}

/** Undefined if the text is no unit. */
export function parseUnit(written: string): Unit | undefined {
  if (written.length > LONGEST_UNIT) return undefined;
  const [, delta, text = ""] = /^(Δ|delta_)?(.*)$/s.exec(written.trim()) ?? [];
  const factors = factorsIn(normalised(text));
  if (!factors) return undefined;
  const unit = unitOfFactors(factors);
  const [only, other] = factors;
  if (!unit.temperature || !only || other || only[1] !== 1) {
    if (delta) return undefined;
    return { ...orFrequency(unit), text: factors.length > 0 ? written.trim() : UNITY.text };
  }
  const zero = ZERO_POINTS[only[0].symbol];
  const temperature: Unit = zero
    ? { ...unit, offset: times(fractionOf(zero), unit.scale), temperature: "absolute" }
    : { ...unit, temperature: "either" };
  return delta ? differenceIn(temperature) : temperature;
}

/** For the units that mda's own code names. */
export const unitNamed = (text: string): Unit => present(parseUnit(text));

/** Each symbol and word, with the prefixes that loggers use. */
export const SIMPLE_SPELLINGS: readonly string[] = ENTRIES.flatMap(({ symbol, prefixes, words }) => [
  symbol,
  ...(prefixes?.split(" ").map((prefix) => prefix + symbol) ?? []),
  ...(words?.split(" ") ?? []),
]);
