import { at, remember } from "../../base/support/collections.js";
import type { Term } from "../../language/ir/term.js";
import { hasType, TYPE } from "../../language/ir/value-type.js";
import * as V from "./value-sets.js";

/** The values that terms must have at the same time, by their keys; or `never`, if no values would do. */
export type Implied = ReadonlyMap<string, V.ValueSet> | "never";

/** The results of these built-ins are true only where their first argument is. */
const NARROWING = ["min_duration", "max_duration", "complete", "first", "last", "keep", "where", "sparse"];
const NOT_NEGATIVE = ["abs", "sqrt", "exp", "std", "duration", "count", "acos", "damage", "gps_distance"];
/** Nothing is concluded from a longer list after `in`. */
const MOST_CHOICES = 1000;
const MIRRORED: Record<string, string> = { ">": "<", ">=": "<=" };

const SATISFYING: Record<string, (value: number) => V.ValueSet> = {
  ">": (value) => V.atLeast(V.above(value)),
  ">=": V.atLeast,
  "<": (value) => V.atMost(V.below(value)),
  "<=": V.atMost,
  "==": (value) => V.oneOf([value]),
  "!=": (value) => V.complement(V.oneOf([value])),
};

/** What follows from a condition being true or false. It may miss a consequence, but never states a false one. */
export class Implications {
  private readonly known = [new Map<string, Implied>(), new Map<string, Implied>()];
  private readonly strings = new Map<string, number>();

  of(term: Term, truth = true): Implied {
    return remember(at(this.known, Number(truth)), term.key, () => this.derive(term, truth));
  }

  private derive(term: Term, truth: boolean): Implied {
    const { operator, args } = term;
    // Nothing follows from a constant, which is set on purpose, or from points, which may have several values at once.
    if (term.constant !== undefined || term.type.shape === "points") return new Map();
    const itself: Implied = new Map([[term.key, V.oneOf([Number(truth)])]]);
    // In a measure, a named value covers the container, while the same expression written out covers the instance.
    if (term.sealed) return itself;
    if (operator === "as condition") return this.of(at(args, 0), truth);
    if (operator === "not") return this.of(at(args, 0), !truth);
    if (operator === "and" || operator === "or") {
      const parts = args.map((arg) => this.of(arg, truth));
      return all([itself, (operator === "and") === truth ? all(parts) : any(parts)]);
    }
    if (operator === "in" || operator in SATISFYING) return this.compared(term, truth) ?? itself;
    if (!truth || !NARROWING.includes(operator)) return itself;
    if (excludesAllLengths(term)) return "never";
    const narrowed = operator === "where" ? args : [at(args, 0)];
    return all([itself, ...narrowed.map((arg) => this.of(arg))]);
  }

  private compared({ operator, args }: Term, truth: boolean): Implied | undefined {
    const [a, b] = [at(args, 0), at(args, 1)];
    const holding = (key: string, possible: V.ValueSet, values: V.ValueSet): Implied => {
      const left = V.intersection(possible, truth ? values : V.complement(values));
      return left.length > 0 ? new Map([[key, left]]) : "never";
    };
    if (operator === "in") {
      // A loop may test many values against one long list, and each would get a copy of it.
      if (b.args.length > MOST_CHOICES) return undefined;
      return holding(a.key, possibleValues(a), V.oneOf(b.args.map((each) => this.numberOf(each))));
    }
    const isSwapped = a.constant !== undefined || (b.constant === undefined && a.key > b.key);
    const [subject, other] = isSwapped ? [b, a] : [a, b];
    const satisfying = SATISFYING[isSwapped ? (MIRRORED[operator] ?? operator) : operator];
    if (!satisfying) return undefined;
    // If both values come from data, all that is known is the sign of their difference.
    if (other.constant === undefined)
      return holding(`${subject.key} - ${other.key}`, subject.key === other.key ? V.oneOf([0]) : V.ANY, satisfying(0));
    if (hasType(other, TYPE.text) && operator in MIRRORED) return undefined;
    return holding(subject.key, possibleValues(subject), satisfying(this.numberOf(other)));
  }

  private numberOf({ constant }: Term): number {
    return typeof constant === "string" ? remember(this.strings, constant, () => this.strings.size) : Number(constant);
  }
}

function possibleValues({ operator }: Term): V.ValueSet {
  if (operator === "sin" || operator === "cos") return V.between(-1, 1);
  return NOT_NEGATIVE.includes(operator) ? V.atLeast(0) : V.ANY;
}

/** `c.min_duration(5s).max_duration(2s)`, in either order. */
function excludesAllLengths(term: Term): boolean {
  const limit = (name: string): number =>
    Number([term, at(term.args, 0)].find(({ operator }) => operator === name)?.args[1]?.constant);
  return limit("min_duration") > limit("max_duration");
}

function all(parts: readonly Implied[]): Implied {
  const common = new Map<string, V.ValueSet>();
  for (const part of parts) {
    if (part === "never") return part;
    for (const [key, values] of part) {
      const earlier = common.get(key);
      const left = earlier ? V.intersection(earlier, values) : values;
      if (left.length === 0) return "never";
      common.set(key, left);
    }
  }
  return common;
}

function any(parts: readonly Implied[]): Implied {
  const possible = parts.filter((part) => part !== "never");
  const [first] = possible;
  if (!first) return "never";
  const shared = [...first.keys()].filter((key) => possible.every((part) => part.has(key)));
  return new Map(shared.map((key) => [key, V.union(possible.map((part) => part.get(key) ?? []))]));
}
