import { at, remember } from "../../../base/support/collections.js";
import { type Formula, inputsOf, type Operator } from "../../../language/ir/formula.js";
import type { Track } from "../../../language/ir/track.js";

export const isSampled = (track: Track): boolean => track.kind === "channel" && !track.selector.kind.endsWith("points");

/** If these formulas read one sampled channel and nothing else, that channel. */
export function onlyChannelOf(...formulas: Formula[]): Track | undefined {
  const [first, second] = inputsOf(...formulas);
  return first && !second && isSampled(first) ? first : undefined;
}

/** Whether the formula has data only where at least one of its inputs has. */
export function needsAnInput(root: Formula): boolean {
  const cache = new Map<string, boolean>();
  const needs = (formula: Formula): boolean =>
    remember(cache, formula.key, () => {
      if (formula.kind !== "apply") return formula.kind === "input";
      const { operator, args } = formula;
      if (["and", "or", "coalesce"].includes(operator)) return args.every(needs);
      if (operator === "if" || operator === "choose") return needs(at(args, 0)) || args.slice(1).every(needs);
      return operator === "in" ? needs(at(args, 0)) : args.some(needs);
    });
  return needs(root);
}

/** Conditions that are all true wherever `formula` has data. */
export function preconditionsOf(formula: Formula): Formula[] {
  if (formula.kind !== "apply" || formula.operator !== "when") return [];
  const conditions = new Set([at(formula.args, 0)]);
  const isAnd = (each: Formula): each is Formula & { kind: "apply" } =>
    each.kind === "apply" && each.operator === "and";
  for (const each of conditions) if (isAnd(each)) for (const arg of each.args) conditions.add(arg);
  return [...[...conditions].filter((each) => !isAnd(each)), ...preconditionsOf(at(formula.args, 1))];
}

function applicationsIn(roots: readonly Formula[]): (Formula & { kind: "apply" })[] {
  const formulas = new Set(roots);
  for (const formula of formulas) if (formula.kind === "apply") for (const arg of formula.args) formulas.add(arg);
  return [...formulas].filter((formula) => formula.kind === "apply");
}

/** The engine's functions that these formulas call with `sql(…)`. */
export const userCallsOf = (roots: readonly Formula[]): string[] =>
  applicationsIn(roots).flatMap(({ name }) => name ?? []);

const ACROSS_PIECES: readonly Operator[] = ["previous", "next", "running_sum", "running_max"];

/** Whether these formulas look at other pieces than their own, which takes a sort. */
export const readsOtherPieces = (roots: readonly Formula[]): boolean =>
  applicationsIn(roots).some(({ operator }) => ACROSS_PIECES.includes(operator));
