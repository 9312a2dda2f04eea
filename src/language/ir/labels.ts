import { hash } from "node:crypto";
import { unique } from "../../base/support/collections.js";
import { apply, constant, type Formula } from "./formula.js";
import type { Term } from "./term.js";

// A text signal is computed as a signal of numbers, the *codes* of its labels. So every strategy and function serves it, and
// only results are turned back into text. A label has the same code in every recording, in the compiler and in SQL.

/** A label that is a number as mda would write it has that number as its code. So a value without a label is its own code. */
export const PLAIN_NUMBER = "-?(0|[1-9][0-9]{0,14})([.][0-9]*[1-9])?";
export const LONGEST_PLAIN_NUMBER = 16;

/**
 * Any other label's code is 52 bits of its MD5, moved to a range of about 1e135 in which no recorded value lies. Among a
 * thousand labels, the chance that two share a code is one in ten thousand million.
 */
export const CODE_BITS = 52;
export const CODE_SCALE = 2 ** 400;

export const isNumberAsText = (label: string): boolean =>
  label.length <= LONGEST_PLAIN_NUMBER && label !== "-0" && new RegExp(`^${PLAIN_NUMBER}$`).test(label);

export function codeOf(label: string): number {
  if (isNumberAsText(label)) return Number(label);
  const bits = BigInt.asUintN(CODE_BITS, BigInt(`0x${hash("md5", label).slice(0, 16)}`));
  return (Number(bits) + 2 ** CODE_BITS) * CODE_SCALE;
}

/** Whether a term stands for text, but is computed as codes. Tags and text points are computed as text. */
export const isCoded = ({ type, formula }: Term): boolean => type.element === "text" && formula.type === "number";

/** The formula of any text term's codes. */
export function codesOf(term: Term): Formula {
  if (isCoded(term)) return term.formula;
  return term.constant === undefined ? apply("label_code", term.formula) : constant(codeOf(String(term.constant)));
}

/** The labels that the report itself gives to a coded term. All others stand in silver's table of states. */
export function labelsIn(root: Term): string[] {
  const terms = new Set([root]);
  for (const term of terms)
    for (const arg of [...term.args, ...term.options.values()])
      if (arg.type.element === "text" || arg.type.shape === "list") terms.add(arg);
  return unique([...terms].flatMap((term) => (typeof term.constant === "string" ? [term.constant] : [])));
}

/** A result that is computed as codes has these. */
export const labelsIfCoded = (term: Term): string[] | undefined => (isCoded(term) ? labelsIn(term) : undefined);
