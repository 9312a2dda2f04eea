import { fail } from "../../base/diagnostics/diagnostic.js";
import type { Span } from "../../base/diagnostics/source.js";
import { at, indexes, remember } from "../../base/support/collections.js";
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

function rising(xs: number[], name = "xs"): number[] {
  const fault = xs.findIndex((value, index) => index > 0 && value <= at(xs, index - 1));
  if (fault > 0)
    fail("invalidValue", `\`${name}\` must be in rising order, but ${xs[fault]} follows ${xs[fault - 1]}.`);
  return xs;
}

/** The first is the default. */
export const CLOSED_SIDES = ["left", "right"] as const;

export function binEdgesIn({ args }: Term, span?: Span): number[] {
  if (args.some((edge) => !hasType(edge, TYPE.number))) fail("wrongType", "Bin edges are plain numbers.", span);
  const edges = args.map((edge) => Number(edge.constant));
  if (edges.length < 2) fail("invalidBins", "Bins need at least two edges.", span);
  const fault = edges.findIndex((edge, index) => index > 0 && edge <= at(edges, index - 1));
  if (fault > 0) {
    const message = `Bin edges must rise, but ${edges[fault]} follows ${edges[fault - 1]}.`;
    fail("invalidBins", message, span, "Sort the edges, and give each once.");
  }
  return edges;
}

function limitPoints(points: number): void {
  if (points <= LIMITS.lookupPoints) return;
  const message = `A lookup table may have at most ${plural(LIMITS.lookupPoints, "point")}, but this has ${points.toLocaleString("en-US")}.`;
  fail("tooLarge", message, undefined, "Leave out points that lie on a line between their neighbours.");
}

export function lookupTable(xs: Term, ys: Term): [xs: Formula, ys: Formula] {
  const points = xs.args.length;
  limitPoints(points);
  if (points !== ys.args.length || points < 2)
    fail("invalidValue", "`lookup` needs two equally long lists of 2 or more.");
  return [
    remember(tableInputs, xs, () => list(rising(numbersOf(xs)))),
    remember(tableResults, ys, () => list(numbersOf(ys))),
  ];
}

/** The rows are laid end to end in one table, in which the two rows around x are looked up at y's place. */
export function bilinearLookup(x: Formula, y: Formula, xs: Term, ys: Term, rows: Term): Formula {
  const [height, width] = [xs.args.length, ys.args.length];
  limitPoints(height * width);
  if (height < 2 || width < 2) fail("invalidValue", "`lookup2` needs at least 2 values in `xs`, and 2 in `ys`.");
  if (rows.args.length !== height || rows.args.some((row) => !hasType(row, TYPE.list) || row.args.length !== width)) {
    const message = `\`rows\` must hold ${height} lists, one for each of \`xs\`, and each of them ${width} numbers, one for each of \`ys\`.`;
    fail("invalidValue", message);
  }
  const placeOf = (value: Formula, points: Term, name: string): Formula =>
    apply("lookup", value, list(rising(numbersOf(points), name)), list(indexes(points.args.length)));
  const [row, column] = [placeOf(x, xs, "xs"), placeOf(y, ys, "ys")];
  const table = [list(indexes(height * width)), list(rows.args.flatMap(numbersOf))];
  const inRow = (number: Formula): Formula =>
    apply("lookup", apply("add", apply("multiply", number, width), column), ...table);
  const before = apply("floor", row);
  const [low, high] = [inRow(before), inRow(apply("ceil", row))];
  return apply("add", low, apply("multiply", apply("subtract", high, low), apply("subtract", row, before)));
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
