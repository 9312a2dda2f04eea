import { at, chunksOf } from "../../base/support/collections.js";
import { apply, constant, type Formula, input } from "../ir/formula.js";
import type { Expansion, Term } from "../ir/term.js";
import { runs, stored } from "../ir/track.js";
import { hasType, TYPE } from "../ir/value-type.js";
import { type Builtin, NUMERIC, parameter, repeated } from "./builtin.js";
import { foldConstants } from "./operators.js";
import { pointwise, samplesOf } from "./views.js";

// Functions of any number of values, which may also be given as one list.

/**
 * A timeline's work for each sample grows with the number of its inputs. So more signals than this are combined in groups,
 * then the groups' results, and so on.
 */
const MOST_INPUTS = 8;

/** Merges the operands, one for each of the terms. `store` makes tracks of a group's result. */
function merged<Operand>(
  terms: readonly Term[],
  operandOf: (formula: Formula, index: number) => Operand,
  merge: (operands: readonly Operand[]) => Operand,
  store: (operand: Operand) => Operand,
): Operand {
  const isSignal = (index: number): boolean => hasType(at(terms, index), TYPE.signal);
  if (terms.filter((_, index) => isSignal(index)).length <= MOST_INPUTS)
    return merge(terms.map(({ formula }, index) => operandOf(formula, index)));
  const operands = terms.map((term, index) => operandOf(samplesOf(term), index));
  let signals = operands.filter((_, index) => isSignal(index));
  for (let size = MOST_INPUTS; signals.length > size; size = MOST_INPUTS / 2)
    signals = chunksOf(signals, size).map((group) => (group.length > 1 ? store(merge(group)) : at(group, 0)));
  return merge([...signals, ...operands.filter((_, index) => !isSignal(index))]);
}

const asTrack = (formula: Formula): Formula => input(stored(formula));

/** Most samples of a group leave its extreme as it is. Joined, it has few rows for the next level to sort. */
const asJoinableTrack = (formula: Formula): Formula => input({ ...stored(formula), joined: runs(formula) });

const mergedFormulas = (
  terms: readonly Term[],
  merge: (formulas: readonly Formula[]) => Formula,
  store = asTrack,
): Formula => merged(terms, (formula) => formula, merge, store);

/** Adds in pairs, so that the formula stays shallow. */
function added(formulas: readonly Formula[]): Formula {
  const half = Math.ceil(formulas.length / 2);
  return formulas.length === 1
    ? at(formulas, 0)
    : apply("add", added(formulas.slice(0, half)), added(formulas.slice(half)));
}

const addUp = (...values: number[]): number => values.reduce((sum, value) => sum + value);

interface ListFunction extends Pick<Builtin, "name" | "summary" | "example" | "unordered"> {
  /** Gives the result when compiling, if all values are constants. */
  readonly compute: (...values: number[]) => number;
  readonly formulaOf: (terms: readonly Term[]) => Formula;
}

function listFunction({ compute, formulaOf, ...described }: ListFunction): Builtin {
  return {
    ...described,
    parameters: [{ ...repeated(parameter("values", ...NUMERIC)), takesList: true }],
    rewrite: foldConstants(compute),
    expand: ({ args }): Expansion => pointwise(args, formulaOf(args)),
  };
}

const EXTREMES = { least: Math.min, greatest: Math.max };

/** Of several constants only one can be the result, so the others are left out of the SQL. */
function extreme(name: keyof typeof EXTREMES, described: string, result: string): Builtin {
  return listFunction({
    name,
    summary: `The ${described} of the values, or of a list of them, at each moment. There is no data where any of them has none.`,
    example: [`${name}(y, 15)`, result],
    unordered: true,
    compute: EXTREMES[name],
    formulaOf: (terms) => {
      const constants = terms.flatMap((term) => (typeof term.constant === "number" ? [term] : []));
      const best = EXTREMES[name](...constants.map((term) => Number(term.constant)));
      const kept = [
        ...terms.filter((term) => term.constant === undefined),
        ...constants.filter((term) => term.constant === best).slice(0, 1),
      ];
      return mergedFormulas(kept, (formulas) => apply(name, ...formulas), asJoinableTrack);
    },
  });
}

interface Candidate {
  readonly value: Formula;
  readonly position: Formula;
}

function positionOf(name: keyof typeof EXTREMES, described: string, result: string): Builtin {
  const formulaOf = (terms: readonly Term[]): Formula => {
    const merge = (candidates: readonly Candidate[]): Candidate => {
      const value = apply(name, ...candidates.map((each) => each.value));
      const positions = candidates.map((each) =>
        apply("choose", apply("==", each.value, value), each.position, terms.length),
      );
      return { value, position: apply("least", ...positions) };
    };
    // A position changes less often than the value, whose track already has all the bounds.
    const store = ({ value, position }: Candidate): Candidate => ({
      value: asJoinableTrack(value),
      position: input(runs(position)),
    });
    return merged<Candidate>(terms, (value, index) => ({ value, position: constant(index + 1) }), merge, store)
      .position;
  };
  return listFunction({
    name: `position_of_${name}`,
    summary: `The place of the ${described} value in a list, counted from 1. Of equal values it is the first. There is no data where any of them has none.`,
    example: [`position_of_${name}([y, 15, 10])`, result],
    compute: (...values) => values.indexOf(EXTREMES[name](...values)) + 1,
    formulaOf,
  });
}

export const OVER_LISTS: Builtin[] = [
  extreme("least", "smallest", "[(1s, 5s, 10), (5s, 10s, 15)]"),
  extreme("greatest", "largest", "[(1s, 5s, 15), (5s, 10s, 20)]"),
  listFunction({
    name: "total",
    summary: "The sum of the values in a list at each moment. There is no data where any of them has none.",
    example: ["total([y, y, 1])", "[(1s, 5s, 21), (5s, 10s, 41)]"],
    compute: addUp,
    formulaOf: (terms) => mergedFormulas(terms, added),
  }),
  listFunction({
    name: "average",
    summary: "The mean of the values in a list at each moment. There is no data where any of them has none.",
    example: ["average([y, 20])", "[(1s, 5s, 15), (5s, 10s, 20)]"],
    compute: (...values) => addUp(...values) / values.length,
    formulaOf: (terms) => apply("divide", mergedFormulas(terms, added), terms.length),
  }),
  positionOf("least", "smallest", "[(1s, 5s, 1), (5s, 10s, 3)]"),
  positionOf("greatest", "largest", "[(1s, 5s, 2), (5s, 10s, 1)]"),
];
