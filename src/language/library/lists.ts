import { fail } from "../../base/diagnostics/diagnostic.js";
import { at, remember } from "../../base/support/collections.js";
import { LIMITS } from "../../base/support/limits.js";
import { plural } from "../../base/support/text.js";
import { apply, type Formula, list } from "../ir/formula.js";
import type { Term } from "../ir/term.js";
import { hasType, TYPE } from "../ir/value-type.js";

// A user's list may be very long. So it becomes a single node of a formula, which is built once for all its uses.

/** Up to this many choices after `in` stay separate constants, which the optimiser can use as thresholds. */
export const MOST_SEPARATE_CHOICES = 32;

const tableInputs = new WeakMap<Term, Formula>();
const tableResults = new WeakMap<Term, Formula>();
const choiceLists = new WeakMap<Term, Formula>();

function numbersOf({ args }: Term): number[] {
  const isNumber = (item: Term): boolean => hasType(item, TYPE.number) && Number.isFinite(item.constant);
  if (!args.every(isNumber)) fail("wrongType", "A lookup table holds finite numbers.");
  return args.map(({ constant }) => Number(constant));
}

function rising(xs: number[]): number[] {
  const fault = xs.findIndex((value, index) => index > 0 && value <= at(xs, index - 1));
  if (fault > 0) fail("invalidValue", `\`xs\` must be in rising order, but ${xs[fault]} follows ${xs[fault - 1]}.`);
  return xs;
}

export function lookupTable(xs: Term, ys: Term): [xs: Formula, ys: Formula] {
  const points = xs.args.length;
  if (points > LIMITS.lookupPoints) {
    const message = `A lookup table may have at most ${plural(LIMITS.lookupPoints, "point")}, but this has ${points.toLocaleString("en-US")}.`;
    fail("tooLarge", message, undefined, "Leave out points that lie on a line between their neighbours.");
  }
  if (points !== ys.args.length || points < 2)
    fail("invalidValue", "`lookup` needs two equally long lists of 2 or more.");
  return [
    remember(tableInputs, xs, () => list(rising(numbersOf(xs)))),
    remember(tableResults, ys, () => list(numbersOf(ys))),
  ];
}

/** Whether `x` is one of `choices`, which are distinct and of its type. */
export function membership(x: Formula, choices: Term): Formula {
  if (choices.args.length <= MOST_SEPARATE_CHOICES)
    return apply("in", x, ...choices.args.map(({ formula }) => formula));
  const items = remember(choiceLists, choices, () =>
    searchList(
      x,
      choices.args.map(({ constant }) => constant),
    ),
  );
  return apply("in_list", x, items);
}

/** The values as the list in which `in_list` searches for `x`. Numbers are sorted for that. */
export function searchList(x: Formula, values: readonly unknown[]): Formula {
  return list(x.type === "text" ? values.map(String) : values.map(Number).sort((a, b) => a - b));
}
