import { remember } from "../../base/support/collections.js";
import type { Conversion } from "../../base/units/conversion.js";
import { identityOf, type Unit } from "../../base/units/unit.js";
import { apply, asNumber, type Formula, field, input, inputsOf, sqlCall } from "./formula.js";
import { type Canonical, digest } from "./hash.js";

export interface Selector {
  readonly kind: "channel" | "alias" | "number points" | "text points";
  /** Sorted by key. An alias has the one key `channel_alias`. */
  readonly tags: readonly (readonly [key: string, value: string])[];
  /** The names to look for, in this order, in a container that has no channel with the `channel_name` of `tags`. */
  readonly otherNames?: readonly string[];
  /** Its values are converted from the stored unit to this one. `assumed` serves where none is stored or known. */
  readonly conversion?: { readonly unit: Unit; readonly assumed: Conversion | undefined };
  /** Its values are replaced by the codes of their labels in silver. */
  readonly hasStates?: boolean;
}

/** The sets of tags of which a channel must have one. The first that a container has is taken. */
export function alternativesOf({ tags, otherNames = [] }: Selector): Selector["tags"][] {
  const named = (name: string): Selector["tags"] =>
    tags.map(([key, value]) => [key, key === "channel_name" ? name : value]);
  return [tags, ...otherNames.map(named)];
}

export interface Attribute {
  readonly source: "tag" | "metric";
  readonly name: string;
  /**
   * A time is read as microseconds since the epoch. A label is the text, unless a number would say the same. A key is a
   * text from which a value of any type can be restored.
   */
  readonly as: "text" | "number" | "integer" | "time" | "label" | "key";
}

export type Statistic =
  | "min"
  | "max"
  | "mean"
  | "std"
  | "percentile"
  | "first"
  | "last"
  /** The value at the instance's very start. */
  | "opening"
  /** The ticks from the instance's start until the lowest value, or the highest, is first reached. */
  | "until_min"
  | "until_max"
  /** The sum of each value times the ticks that it lasts. */
  | "area"
  | "ticks"
  | "sum"
  | "count"
  /** The distinct strings, joined. */
  | "texts";

/** These statistics take each piece once, however long it is. */
export const countsPieces = (statistic: Statistic): boolean => statistic === "sum" || statistic === "count";

/** These statistics need the time spent at each value. They cannot be merged from the results of parts. */
export const needsDistribution = (statistic: Statistic): boolean =>
  ["percentile", "std", "until_min", "until_max"].includes(statistic);

/**
 * What is found for each local maximum of a signal. A `prominence` is one instant, at the start of the maximum. A `range`
 * or a `mean` is an instant for each of the maximum's half cycles, of which it has one on either side.
 */
export type Swing = "prominence" | "range" | "mean";

export interface Reshaping {
  readonly start: Formula;
  readonly end: Formula;
  readonly value: Formula;
}

type Primitive =
  | { readonly kind: "channel"; readonly selector: Selector }
  | { readonly kind: "attribute"; readonly attribute: Attribute }
  /** One row for each container, from its start to its end. */
  | { readonly kind: "span" }
  /** One row for each container that covers all time. */
  | { readonly kind: "always" }
  /** The stretches of `of`: pieces with equal values are joined where they touch or overlap. */
  | { readonly kind: "runs"; readonly of: Formula }
  /** Each piece of `of` gets a new start, end and value. One that is left without a value or a length is dropped. */
  | { readonly kind: "reshape"; readonly of: Formula; readonly into: Reshaping }
  /** Each piece of `of`, cut from its start into windows of `step` ticks. */
  | { readonly kind: "grid"; readonly of: Formula; readonly step: bigint }
  /** The instances of a `sequence` of these parts. */
  | { readonly kind: "chain"; readonly parts: readonly Track[]; readonly maxOverlap: bigint | undefined }
  /** Measures the local maxima of `of` against the valleys around them. */
  | { readonly kind: "swings"; readonly of: Formula; readonly gives: Swing }
  /** A row for each row of `over` in which `of` has data. Only a percentile has a `share`, in percent. */
  | {
      readonly kind: "reduce";
      readonly of: Formula;
      readonly over: Track;
      readonly statistic: Statistic;
      readonly share?: number;
    }
  /** A row for each row of `over`. `of` reads only reductions over that same track, and per-container values. */
  | { readonly kind: "measure"; readonly of: Formula; readonly over: Track };

/**
 * Built-ins expand to tracks, and only tracks are turned into SQL. A track is rows of `(container, start, end, value)`,
 * whatever it stands for: a condition holds 1 or 0, an instance holds 1, an instant is a row one tick long, and a
 * per-container value is a row that spans all time.
 *
 * Most tracks are made from the *pieces* of a formula: its values over time, cut wherever a row of one of its inputs
 * starts or ends.
 */
export type Track = Primitive & {
  readonly key: string;
  /** Rows may overlap: instances of a sequence, or several values at one instant. */
  readonly mayOverlap: boolean;
  readonly holdsText: boolean;
  /** The same values in fewer rows, for a reader to which the bounds of rows do not matter. See `ignoringBounds`. */
  readonly joined?: Track;
};

export type TrackOf<Kind extends Track["kind"]> = Track & { readonly kind: Kind };

/** "All time" runs from minus this to plus this. That distance still fits in 64 bits. */
export const END_OF_TIME = 4_500_000_000_000_000_000n;

function track(primitive: Primitive, identity: Canonical, mayOverlap = false, holdsText = false): Track {
  return { ...primitive, key: digest(primitive.kind, identity, mayOverlap), mayOverlap, holdsText };
}

export const SPAN = track({ kind: "span" }, null);
export const ALWAYS = track({ kind: "always" }, null);

export function channel(selector: Selector): Track {
  const { kind, tags, otherNames, conversion, hasStates } = selector;
  // Keys are stored, so that of a selector which uses none of these is made of its kind and its tags alone.
  const further = [
    otherNames,
    conversion && [identityOf(conversion.unit), JSON.stringify(conversion.assumed ?? null)],
    hasStates,
  ];
  const identity = further.some(Boolean) ? [kind, tags, further.map((each) => each ?? null)] : [kind, tags];
  return track({ kind: "channel", selector }, identity, kind.endsWith("points"), kind === "text points");
}

export function attribute(wanted: Attribute): Track {
  const identity = [wanted.source, wanted.name, wanted.as];
  return track({ kind: "attribute", attribute: wanted }, identity, false, ["text", "label", "key"].includes(wanted.as));
}

export const inputsMayOverlap = (formula: Formula): boolean => inputsOf(formula).some(({ mayOverlap }) => mayOverlap);

/** A formula with the same value at each moment, but perhaps in fewer pieces. */
export function ignoringBounds(root: Formula): Formula {
  const cache = new Map<string, Formula>();
  const visit = (formula: Formula): Formula => {
    if (formula.kind === "input" && formula.track.joined) return input(formula.track.joined);
    if (formula.kind !== "apply" || !inputsOf(formula).some(({ joined }) => joined)) return formula;
    return remember(cache, formula.key, () => {
      const args = formula.args.map(visit);
      return formula.name === undefined ? apply(formula.operator, ...args) : sqlCall(formula.name, args);
    });
  };
  return visit(root);
}

export function runs(formula: Formula): Track {
  const of = ignoringBounds(asNumber(formula));
  return of.kind === "input" && of.track.kind === "runs" ? of.track : track({ kind: "runs", of }, of.key);
}

export function reshape(formula: Formula, changes: Partial<Reshaping>, mayOverlap = inputsMayOverlap(formula)): Track {
  const of = asNumber(formula);
  const { start = field("start"), end = field("end"), value = field("value") } = changes;
  const into = { start, end, value: asNumber(value) };
  return track({ kind: "reshape", of, into }, [of.key, start.key, end.key, into.value.key], mayOverlap);
}

/** Makes a track of a formula's pieces. */
export function stored(formula: Formula): Track {
  return formula.kind === "input" ? formula.track : reshape(formula, {});
}

export function grid(of: Formula, step: bigint): Track {
  return track({ kind: "grid", of, step }, [of.key, String(step)]);
}

export function chain(parts: Track[], maxOverlap: bigint | undefined): Track {
  return track({ kind: "chain", parts, maxOverlap }, [parts.map(({ key }) => key), String(maxOverlap)], true);
}

export function swings(of: Formula, gives: Swing): Track {
  return track({ kind: "swings", of, gives }, [of.key, gives]);
}

export function reduce(formula: Formula, over: Track, statistic: Statistic, share?: number): Track {
  const of = countsPieces(statistic) ? formula : ignoringBounds(formula);
  const identity = [of.key, over.key, statistic, share ?? null];
  return track({ kind: "reduce", of, over, statistic, share }, identity, over.mayOverlap, statistic === "texts");
}

export function measure(of: Formula, over: Track): Track {
  return track({ kind: "measure", of, over }, [of.key, over.key], over.mayOverlap);
}

export function isPerContainer(candidate: Track): boolean {
  if (candidate.kind === "reduce") return candidate.over.kind === "always";
  return candidate.kind === "attribute" || candidate.kind === "always";
}

export function dependenciesOf(dependent: Track): Track[] {
  if (dependent.kind === "chain") return [...dependent.parts];
  if (!("of" in dependent)) return [];
  return "over" in dependent ? [...inputsOf(dependent.of), dependent.over] : inputsOf(dependent.of);
}

/** The given tracks and all that they depend on, dependencies first. */
export function closureOf(roots: readonly Track[]): Track[] {
  const found = new Map<string, Track>();
  const visit = (next: Track): void => {
    if (found.has(next.key)) return;
    dependenciesOf(next).forEach(visit);
    found.set(next.key, next);
  };
  roots.forEach(visit);
  return [...found.values()];
}

/** How the run log and source versions name a selector. It is stored, so it must not change. */
export const selectorKey = ({ key }: Track): string => key.slice(0, 16);

/** A selector as the user would write it. */
export function describeSelector({ kind, tags, otherNames }: Selector): string {
  const isBare = tags.length === 1 && (kind === "alias" || tags[0]?.[0] === "channel_name");
  const written = (key: string, value: string): string =>
    key === "channel_name" && otherNames
      ? `[${[value, ...otherNames].map((name) => JSON.stringify(name)).join(", ")}]`
      : JSON.stringify(value);
  const args = tags.map(([key, value]) => `${isBare ? "" : `${key}: `}${written(key, value)}`);
  return `${kind.endsWith("points") ? "point_channel" : kind}(${args.join(", ")})`;
}
