// Conversions turn a stored, *raw* value into the physical one, or into a text.
import { at } from "../../base/support/collections.js";
import { parseFormula } from "./formula.js";

export interface Conversion {
  /** A range includes its upper end only if the raw values are integers. */
  ofNumber?(raw: number, isInteger: boolean): number | string;
  ofText?(raw: string): number | string;
  readonly givesTexts: boolean;
  readonly givesNumbers: "never" | "unchanged" | "scaled";
  /** Set if it is linear, which most are, so that they can be applied faster. */
  readonly line?: { readonly factor: number; readonly offset: number };
  /** The raw values that its table names one by one. */
  readonly keys?: readonly number[];
  /** The line that applies to the values that its table does not name, if there is one. */
  readonly otherwise?: Conversion["line"];
  readonly unit?: string;
  /** Set if mda cannot apply it: what the channels are called for that reason, as a plural. */
  readonly unreadableAs?: string;
  /** Set if other programs apply it differently: a sentence that says how mda does. */
  readonly doubt?: string;
}

export const calculation = (ofNumber: (raw: number, isInteger: boolean) => number): Conversion => ({
  ofNumber,
  givesTexts: false,
  givesNumbers: "scaled",
});

export const unreadable = (what: string): Conversion => ({
  givesTexts: false,
  givesNumbers: "never",
  unreadableAs: `channels with ${what}`,
});

export const INCOMPLETE = unreadable("an incomplete conversion");

export const linear = (factor: number, offset: number): Conversion => ({
  ...calculation((raw) => raw * factor + offset),
  givesNumbers: factor === 1 && offset === 0 ? "unchanged" : "scaled",
  line: { factor, offset },
});

export const IDENTITY = linear(1, 0);

export const constantText = (text: string): Conversion => ({
  ofNumber: () => text,
  givesTexts: true,
  givesNumbers: "never",
});

export function rational([a = 0, b = 0, c = 0, d = 0, e = 0, f]: readonly number[]): Conversion {
  if (f === undefined) return INCOMPLETE;
  if (a === 0 && d === 0 && e === 0 && f === 1) return linear(b, c);
  return calculation((x) => (a * x * x + b * x + c) / (d * x * x + e * x + f));
}

export function formula(text: string): Conversion {
  const parsed = parseFormula(text);
  return parsed ? calculation(parsed) : unreadable(`the formula \`${text.trim().slice(0, 80)}\``);
}

/** Every `step`th of the numbers, from the one at `first`. */
export const column = (numbers: readonly number[], first: number, step: number): number[] =>
  numbers.filter((_, index) => index % step === first);

/** `pairs` alternates raw and physical values. Beyond the table's ends, their values hold. */
export function table(pairs: readonly number[], interpolates: boolean): Conversion {
  if (pairs.length === 0 || pairs.length % 2 === 1) return INCOMPLETE;
  const rows = column(pairs, 0, 2)
    .map((key, index) => ({ key, value: at(pairs, 2 * index + 1) }))
    .sort((a, b) => a.key - b.key);
  return calculation((raw) => {
    if (Number.isNaN(raw)) return raw;
    let [low, high] = [0, rows.length - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (at(rows, middle).key <= raw) low = middle;
      else high = middle;
    }
    const [below, above] = [at(rows, low), at(rows, high)];
    if (raw >= above.key) return above.value;
    if (raw <= below.key) return below.value;
    if (interpolates) return below.value + ((above.value - below.value) / (above.key - below.key)) * (raw - below.key);
    return raw - below.key <= above.key - raw ? below.value : above.value;
  });
}

/** The index of the first range that holds the value, or -1. */
export function rangeOf(raw: number, isInteger: boolean, lows: readonly number[], highs: readonly number[]): number {
  for (let index = 0; index < lows.length; index++) {
    const [low, high] = [lows[index] as number, highs[index] as number];
    // Writers name a single value by a range from it to itself, even for floats.
    if (raw === low || (raw > low && (isInteger ? raw <= high : raw < high))) return index;
  }
  return -1;
}

/** What is true of a conversion that hands each value on to one of these. */
export function combined(branches: readonly Conversion[]): Conversion {
  const numbers = branches.map(({ givesNumbers }) => givesNumbers);
  return {
    givesTexts: branches.some(({ givesTexts }) => givesTexts),
    givesNumbers: (["scaled", "unchanged"] as const).find((kind) => numbers.includes(kind)) ?? "never",
    unit: branches.findLast(({ unit }) => unit)?.unit,
    unreadableAs: branches.map((branch) => (branch.ofText ? INCOMPLETE : branch).unreadableAs).find(Boolean),
  };
}

/** The branch for each key, or for each range from a key to its `high`. The last branch is for all other values. */
export function choice(
  branches: readonly Conversion[],
  keys: readonly number[],
  highs?: readonly number[],
): Conversion {
  if (branches.length !== keys.length + 1 || (highs && highs.length !== keys.length)) return INCOMPLETE;
  // CANape writes the text for all other values as a first range from 0 to 0, even if the next range holds 0.
  if (highs?.[0] === 0 && keys[0] === 0 && keys[1] === 0 && highs[1] !== 0 && at(branches, 1).givesNumbers === "never")
    return choice(branches.slice(1), keys.slice(1), highs.slice(1));
  const indexes = new Map(keys.map((key, index) => [key, index] as const).reverse());
  return {
    ...combined(branches),
    otherwise: at(branches, -1).line,
    keys: keys.filter((key, index) => !highs || highs[index] === key),
    ofNumber(raw, isInteger) {
      const index = highs ? rangeOf(raw, isInteger, keys, highs) : (indexes.get(raw) ?? -1);
      return at(branches, index).ofNumber?.(raw, isInteger) ?? Number.NaN;
    },
  };
}
