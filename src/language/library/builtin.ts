import type { Expansion, Term } from "../ir/term.js";
import type { Track } from "../ir/track.js";
import { TYPE, type ValueType } from "../ir/value-type.js";

export interface Parameter {
  readonly name: string;
  readonly accepts: readonly ValueType[];
  /** Must be known when compiling. */
  readonly constant?: boolean;
  /** Kept under its name, so that adding one later changes no hash. */
  readonly optional?: boolean;
  /** Takes all remaining positional arguments, at least one. */
  readonly repeated?: boolean;
  /** Bare words that stand for themselves: `unit: ms`. */
  readonly words?: readonly string[];
}

/** One use of a built-in, its arguments already checked against the parameters. */
export interface Call {
  readonly args: readonly Term[];
  readonly options: ReadonlyMap<string, Term>;
  readonly ticksPerSecond: number;
  /** What a reducer covers: the instances of a measure, or else all time. */
  readonly over: Track;
  arg(index: number): Term;
  /** A duration that is not negative, unless `sign` says otherwise, in ticks. */
  ticks(duration: Term, sign?: "positive" | "any"): bigint;
  /** Applies another built-in. */
  call(name: string, ...args: Term[]): Term;
  /** `measure` with its outermost reducers covering each instance of `event`. */
  perInstance(measure: Term, event: Term): Term;
}

/** The one description of a function or operator, read by the checker and the manual. */
export interface Builtin {
  readonly name: string;
  readonly summary: string;
  /** An expression over `EXAMPLE_DATA`, and its result as a `test` block would expect it. */
  readonly example: readonly [expression: string, result: string];
  readonly parameters: readonly Parameter[];
  /** Takes any named strings, as a selector does. */
  readonly takesTags?: boolean;
  /** The order of arguments does not enter the hash. */
  readonly unordered?: boolean;
  readonly isReducer?: boolean;
  /** A simpler or canonical term for this call, such as a folded constant. Comes before hashing. */
  rewrite?(call: Call): Term | undefined;
  expand(call: Call): Expansion;
}

/** The signals that examples use. */
export const EXAMPLE_DATA = {
  x: "[(0s, 2s, 1), (2s, 4s, 3), (4s, 6s, 2), (8s, 10s, 5)]",
  y: "[(1s, 5s, 10), (5s, 10s, 20)]",
  code: '[(3s, "P0300"), (9s, "P0171")]',
};

export const NUMERIC: readonly ValueType[] = [TYPE.number, TYPE.signal, TYPE.pointSignal];
export const STRETCHES: readonly ValueType[] = [TYPE.condition, TYPE.intervals];
export const EVENTS: readonly ValueType[] = [...STRETCHES, TYPE.points];

export const parameter = (name: string, ...accepts: ValueType[]): Parameter => ({ name, accepts });
export const optional = (required: Parameter): Parameter => ({ ...required, optional: true });
export const repeated = (single: Parameter): Parameter => ({ ...single, repeated: true });
export const fixed = (name: string, ...accepts: ValueType[]): Parameter => ({ name, accepts, constant: true });
export const duration = (name: string): Parameter => fixed(name, TYPE.duration);
