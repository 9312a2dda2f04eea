import type { Expansion, Term } from "../ir/term.js";
import type { Track } from "../ir/track.js";
import { TYPE, type ValueType } from "../ir/value-type.js";

export interface Parameter {
  readonly name: string;
  readonly accepts: readonly ValueType[];
  /** What it accepts besides, in a summary. */
  readonly acceptsInSummary?: readonly ValueType[];
  /** The argument must be known when compiling. */
  readonly constant?: boolean;
  /** The argument may be left out. It is hashed under its name, so adding such a parameter changes no hash. */
  readonly optional?: boolean;
  /** It takes all remaining arguments that have no name, and needs at least one. */
  readonly repeated?: boolean;
  /** A list may stand for any number of these repeated arguments. */
  readonly takesList?: boolean;
  /** The bare words that the argument may be, such as `ms` in `unit: ms`. */
  readonly words?: readonly string[];
}

/** One use of a built-in, its arguments already checked against the parameters. */
export interface Call {
  readonly args: readonly Term[];
  readonly options: ReadonlyMap<string, Term>;
  readonly ticksPerSecond: number;
  /** The time that a reducer covers: each instance if it stands in a measure, and otherwise all time. */
  readonly over: Track;
  arg(index: number): Term;
  /** Converts a duration to ticks. It refuses a negative one, unless `sign` is "any"; "positive" refuses 0 too. */
  ticks(duration: Term, sign?: "positive" | "any"): bigint;
  /** Applies another built-in. */
  call(name: string, ...args: Term[]): Term;
  /** Makes the outermost reducers of `measure` cover each instance of `event`. */
  perInstance(measure: Term, event: Term): Term;
}

/** A function or operator. The analysis, the editor and docs/functions.md are all made from this. */
export interface Builtin {
  readonly name: string;
  /** What it gives, in whole sentences for someone who is new to mda. */
  readonly summary: string;
  /** An expression over `EXAMPLE_DATA`, and its result as a `test` block would expect it. A test runs it. */
  readonly example: readonly [expression: string, result: string];
  readonly parameters: readonly Parameter[];
  /** It also takes named strings with any names, as `channel` takes tags. */
  readonly takesTags?: boolean;
  /** The order of arguments does not enter the hash. */
  readonly unordered?: boolean;
  readonly isReducer?: boolean;
  /** It is given quantities as they are. For any other built-in, `UNIT_RULES` says what becomes of units. */
  readonly readsUnits?: boolean;
  /** It may be written without brackets. */
  readonly isBareWord?: boolean;
  /** It may stand only in a summary. The first half of its `example` is then that summary's properties. */
  readonly isOnlyForSummary?: boolean;
  /** Replaces the call by a simpler term, such as its constant result. That term is hashed in place of the call. */
  rewrite?(call: Call): Term | undefined;
  /** Says how the result is computed from tracks and formulas. This enters no hash, so it may be improved later. */
  expand(call: Call): Expansion;
}

/** The signals that examples use. */
export const EXAMPLE_DATA = {
  x: "[(0s, 2s, 1), (2s, 4s, 3), (4s, 6s, 2), (8s, 10s, 5)]",
  y: "[(1s, 5s, 10), (5s, 10s, 20)]",
  code: '[(3s, "P0300"), (9s, "P0171")]',
};

export const NUMERIC: readonly ValueType[] = [TYPE.number, TYPE.signal, TYPE.pointSignal];
/** The types whose instances have a length. */
export const STRETCHES: readonly ValueType[] = [TYPE.condition, TYPE.intervals];
/** The types that an event may have. */
export const EVENTS: readonly ValueType[] = [...STRETCHES, TYPE.points];

export const parameter = (name: string, ...accepts: ValueType[]): Parameter => ({ name, accepts });
export const optional = (required: Parameter): Parameter => ({ ...required, optional: true });
export const repeated = (single: Parameter): Parameter => ({ ...single, repeated: true });
export const constantParameter = (name: string, ...accepts: ValueType[]): Parameter => ({
  name,
  accepts,
  constant: true,
});
export const duration = (name: string): Parameter => constantParameter(name, TYPE.duration);
