import { fail } from "../../base/diagnostics/diagnostic.js";
import { at, remember } from "../../base/support/collections.js";
import { apply, type Formula, field, input, inputsOf, known, orElse, when } from "../ir/formula.js";
import { type Expansion, identify, NO_OPTIONS, type Term } from "../ir/term.js";
import { inputsMayOverlap, isPerContainer, reshape, runs, SPAN, stored, type Track } from "../ir/track.js";
import { hasType, TYPE, type ValueType, valueType } from "../ir/value-type.js";

// Building blocks for the built-ins: conversions between conditions, instances, instants and tracks.

export const START = field("start");
export const END = field("end");
export const VALUE = field("value");
export const LENGTH = apply("earlier", END, START);
export const TOUCHES_PREVIOUS = apply("==", apply("previous", END), START);
export const IS_FIRST = apply("not", orElse(known(apply("previous", START)), false));
export const IS_LAST = apply("not", orElse(known(apply("next", START)), false));
export const AT_START = { start: START, end: apply("later", START, 1n) };

/** True on a track's rows, and no data elsewhere. */
export const inside = (track: Track): Formula => known(input(track));

/** Joins the rows that overlap or touch. */
export const union = (track: Track): Track => runs(input(track));

/** Reads a track of 1 and 0 as a condition. */
export const truthOf = (track: Track): Formula => apply("==", input(track), 1);

/** An event's instances. Those of a condition are the stretches in which it is true. */
export function instancesOf(term: Expansion): Track {
  return term.instances ?? runs(when(term.formula, 1));
}

/** True during an event. A plain condition is used as it is, which saves the sort that finding its instances takes. */
export function trueDuring(term: Term): Formula {
  if (!term.instances) return term.formula;
  return inside(term.instances.mayOverlap ? union(term.instances) : term.instances);
}

export function intervals(instances: Track): Expansion {
  return { type: TYPE.intervals, instances, formula: trueOn(union(instances), inside(SPAN)) };
}

/** An event with new instances, of the same type as `original`. A condition still has no data where it had none. */
export function withInstances(original: Term, instances: Track): Expansion {
  if (original.type.shape === "points") return points(input(instances));
  if (original.type.shape === "intervals") return intervals(instances);
  return { type: TYPE.condition, instances, formula: trueOn(instances, known(original.formula)) };
}

function trueOn(instances: Track, falseWhere: Formula): Formula {
  return apply("stretches", apply("coalesce", inside(instances), apply("not", falseWhere)));
}

/** Points from a formula that is 1 at some instants. An instant that is marked several times counts once. */
export function points(marks: Formula): Expansion {
  const isNew = orElse(apply("!=", apply("previous", START), START), true);
  const instances = inputsMayOverlap(marks) ? reshape(marks, { value: when(isNew, 1) }, false) : stored(marks);
  return { type: TYPE.points, instances, formula: inside(instances) };
}

/** A signal, condition or point signal whose samples are the rows of a track. */
export function valueOfTrack(type: ValueType, track: Track): Expansion {
  return { type, formula: type.element === "boolean" ? truthOf(track) : input(track) };
}

/** A signal of numbers or of states. */
export const isSignal = (term: Term): boolean => hasType(term, TYPE.signal, TYPE.textSignal);
export const isPointSignal = ({ type }: Term): boolean => type.shape === "point signal";
/** A signal or point signal of numbers or text, as opposed to a condition. */
export const isSignalOfValues = ({ type }: Term): boolean =>
  (type.shape === "signal" || type.shape === "point signal") && type.element !== "boolean";
/** Signals, conditions and intervals last for spans of time, unlike instants and single values. */
export const coversTime = ({ type }: Term): boolean => type.shape === "signal" || type.shape === "intervals";

/** A result computed at each moment. It is a point signal if any operand is one, else a signal if any covers time. */
export function pointwise(operands: readonly Term[], formula: Formula): Expansion {
  if (inputsOf(formula).filter(({ mayOverlap }) => mayOverlap).length > 1 && operands.some(isPointSignal)) {
    const message = "These point signals can each hold several values at one instant, so they cannot be paired.";
    fail("wrongType", message, undefined, "Compare each on its own, and join the results with `and`.");
  }
  const shape = operands.some(isPointSignal) ? "point signal" : operands.some(coversTime) ? "signal" : "single";
  const element = formula.type === "boolean" ? "boolean" : "number";
  // There is no point signal of true and false: a comparison gives the instants at which it is true.
  if (shape === "point signal" && element === "boolean") return points(when(formula, 1));
  return { type: valueType(shape, element), formula };
}

/** Makes a single value last for the container's span, and wherever `also` is true, so that it can meet signals. */
export function overSpan(term: Term, also?: Formula): Formula {
  if (coversTime(term)) return term.formula;
  return when(also ? orElse(also, inside(SPAN)) : inside(SPAN), term.formula);
}

/** A per-container true or false as a condition: one sample that covers the container's span. */
export function asCondition(term: Term): Term {
  return {
    ...identify("as condition", [term], NO_OPTIONS),
    type: TYPE.condition,
    formula: overSpan(term),
    needsPooling: term.needsPooling,
  };
}

/**
 * A term's formula, for functions whose result depends on where samples start and end, such as `diff`.
 * As one formula, `if(c, a, b * d)` would be cut at the bounds of b's samples even where d has no data. So each operand
 * that may be missing becomes a track of its own.
 */
export function samplesOf(term: Term): Formula {
  const cache = new Map<string, Formula>();
  const asInput = (formula: Formula, store: (of: Formula) => Track): Formula =>
    formula.type === "boolean" ? truthOf(store(formula)) : input(store(formula));
  const operand = (formula: Formula): Formula => {
    // A per-container value stays inline. It has no bounds, and as a track it would lose the 0 of a count of nothing.
    if (formula.kind !== "apply" || inputsOf(formula).every(isPerContainer)) return formula;
    return formula.operator === "stretches" ? exact(formula) : asInput(exact(formula), stored);
  };
  const exact = (formula: Formula): Formula =>
    remember(cache, formula.key, () => {
      if (formula.kind !== "apply") return formula;
      if (formula.operator === "stretches") return asInput(at(formula.args, 0), runs);
      const args = formula.args.map(["and", "or", "if", "coalesce"].includes(formula.operator) ? operand : exact);
      return { ...formula, args, key: `${apply(formula.operator, ...args).key}${formula.name ?? ""}` };
    });
  return exact(term.formula);
}
