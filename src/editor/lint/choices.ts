import type { Term } from "../../language/ir/term.js";

/** These pass on values of their first argument unchanged. */
const SELECTING = [
  "where",
  "resample",
  "previous",
  "delay",
  "hold",
  "sparse",
  "tumbling_min",
  "tumbling_max",
  "min",
  "max",
  "percentile",
  "first_value",
  "last_value",
];

/** The terms whose values a term passes on unchanged, if it computes none itself. */
export function choicesOf({ operator, args }: Term): readonly Term[] | undefined {
  if (SELECTING.includes(operator)) return args.slice(0, 1);
  if (operator === "if" || operator === "per") return args.slice(1);
  return ["least", "greatest", "coalesce"].includes(operator) ? args : undefined;
}
