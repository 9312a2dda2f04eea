import { constant, type Formula } from "./formula.js";
import { digest } from "./hash.js";
import type { Track } from "./track.js";

export type ValueType =
  | "number"
  | "boolean"
  | "string"
  | "duration"
  | "percentage"
  | "time"
  | "null"
  | "list"
  | "tuple"
  | "record"
  | "tag or metric"
  | "signal"
  | "condition"
  | "intervals"
  | "points"
  | "point signal"
  | "text point signal";

/** What a term comes to, in primitives. */
export interface Expansion {
  readonly type: ValueType;
  readonly formula: Formula;
  /** The instances or instants, where they need not be derived from `formula`. */
  readonly instances?: Track;
}

/** Durations are nanoseconds; times are microseconds since the epoch. */
export type Constant = number | boolean | string | bigint | null;

/** A node of the typed IR: a constant, a collection, or a built-in applied to other terms. */
export interface Term extends Expansion {
  readonly operator: string;
  readonly args: readonly Term[];
  /** Optional arguments by name, or a record's entries. */
  readonly options: ReadonlyMap<string, Term>;
  readonly constant?: Constant;
  /** Over the canonical form, before expansion: definition hashes are built from it. */
  readonly hash: string;
  /** Like `hash`, but tells a sealed term from its content. Terms with equal keys are one node. */
  readonly key: string;
  /** A named per-container value: its reducers cover the container even inside a measure. */
  readonly sealed?: boolean;
}

export const NO_OPTIONS: ReadonlyMap<string, Term> = new Map();

/** For terms that exist only while compiling. */
export const NO_FORMULA = constant(0);

export function constantTerm(type: ValueType, given: Constant): Term {
  const value = given === 0 ? 0 : given; // -0 is 0
  const hash = digest("constant", type, String(value));
  const formula = value === null ? NO_FORMULA : constant(type === "time" ? Number(value) : value);
  return { operator: "constant", type, constant: value, args: [], options: NO_OPTIONS, hash, key: hash, formula };
}

export const numberTerm = (value: number): Term => constantTerm("number", value);
export const stringTerm = (value: string): Term => constantTerm("string", value);

export function identify(
  operator: string,
  args: readonly Term[],
  options: ReadonlyMap<string, Term>,
  unordered = false,
): Pick<Term, "operator" | "args" | "options" | "hash" | "key"> {
  const over = (part: "hash" | "key"): string => {
    const parts = args.map((arg) => arg[part]);
    const named = [...options].map(([name, term]) => `${name}=${term[part]}`).sort();
    return digest(operator, unordered ? parts.sort() : parts, named);
  };
  return { operator, args, options, hash: over("hash"), key: over("key") };
}

export function collection(type: "list" | "tuple" | "record", items: readonly Term[], entries = NO_OPTIONS): Term {
  return { ...identify(type, items, entries), type, formula: NO_FORMULA };
}

export function seal(term: Term): Term {
  const isOpen = (term.type === "number" || term.type === "boolean") && term.constant === undefined;
  return isOpen ? { ...term, sealed: true, key: digest("sealed", term.key) } : term;
}

export function describeType(type: ValueType): string {
  if (type === "intervals" || type === "points" || type === "null") return type;
  return type === "boolean" ? "true or false" : `a ${type}`;
}
