import { at, remember } from "../../base/support/collections.js";
import type { Analysis } from "../../language/analysis/analyse.js";
import type { Term } from "../../language/ir/term.js";
import { involvesUnit } from "../../language/library/quantities.js";
import { type Finding, foundAt } from "../../language/lint/finding.js";
import { choicesOf } from "./choices.js";

/** The results of these built-ins may have rounding errors. */
const ROUNDING = [
  "sqrt",
  "exp",
  "ln",
  "log10",
  "sin",
  "cos",
  "tan",
  "asin",
  "acos",
  "atan",
  "atan2",
  "lookup",
  "lookup2",
  "gps_distance",
  "share",
  "mean",
  "average",
  "std",
  "integral",
  "tumbling_mean",
  "moving_mean",
  "rate",
  "running_integral",
  "cumtrapz",
];
const WHOLE = ["floor", "ceil", "round"];
/** These are exact on whole numbers. A channel that is compared for equality is assumed to hold whole numbers. */
const EXACT = ["+", "-", "*", "unary -", "abs", "mod", "diff", "sum", "total", "increase"];

/** The results that a lookup gives exactly, as it does outside its table. */
function tableValuesOf({ operator, args }: Term): readonly Term[] {
  if (operator === "lookup2") return at(args, 4).args.flatMap((row) => row.args);
  return operator === "lookup" ? at(args, 2).args : [];
}

/** The keys of all terms from which its values may come. */
function originsOf(term: Term): Set<string> {
  const reached = new Map([[term.key, term]]);
  for (const each of reached.values()) {
    for (const choice of choicesOf(each) ?? tableValuesOf(each)) reached.set(choice.key, choice);
  }
  return new Set(reached.keys());
}

export function floatEqualities({ applications }: Analysis): Finding[] {
  const known = new Map<string, boolean>();
  const knownOrigins = new Map<string, Set<string>>();
  const isRounded = (term: Term): boolean => remember(known, term.key, () => mayBeRounded(term));
  const isRoundedOperand = (term: Term): boolean =>
    typeof term.constant === "number" ? !Number.isInteger(term.constant * 1024) : isRounded(term);
  const mayBeRounded = (term: Term): boolean => {
    const { operator, args, options } = term;
    // A multiple of the resolution is the double nearest to its decimal.
    if (options.has("resolution")) return false;
    if (operator === "/") {
      const [dividend, { constant: divisor }] = [at(args, 0), at(args, 1)];
      // `round(x * 10) / 10` is the double nearest to its decimal, as a literal is.
      if (WHOLE.includes(dividend.operator) && Number.isInteger(divisor)) return false;
      return isRoundedOperand(dividend) || !Number.isInteger(Math.log2(Math.abs(Number(divisor))));
    }
    if (operator === "pow" || operator === "damage") {
      const power = Number(at(args, 1).constant ?? 0);
      return isRoundedOperand(at(args, 0)) || !Number.isInteger(power) || power < 0;
    }
    if (EXACT.includes(operator)) return args.some(isRoundedOperand);
    return ROUNDING.includes(operator) || (choicesOf(term)?.some(isRounded) ?? false);
  };
  const isUnreliable = (computed: Term, other: Term): boolean => {
    if (!isRounded(computed)) return false;
    // Rounding keeps a 0, unless it must come from two results cancelling out.
    const cancels = ["+", "-", "mod"].includes(computed.operator);
    if (other.constant === 0 && !cancels) return false;
    const origins = remember(knownOrigins, computed.key, () => originsOf(computed));
    return ![...originsOf(other)].some((key) => origins.has(key));
  };
  const fix = "Allow for rounding: `abs(a - b) < 1e-9`, or compare `round(…)`.";
  return applications.flatMap((application) => {
    const { name, result } = application;
    if (name !== "==" && name !== "!=" && name !== "in") return [];
    // The operands of the result have been converted to one unit, which may round too.
    const { args } = result.operator === name && application.args.some(involvesUnit) ? result : application;
    const [a, b] = [at(args, 0), at(args, 1)];
    const isFound =
      name === "in" ? b.args.some((each) => isUnreliable(a, each)) : isUnreliable(a, b) || isUnreliable(b, a);
    const message = `\`${name}\` compares a computed float exactly, so rounding can decide the result.`;
    return isFound ? [foundAt(application, "floatEquality", message, fix)] : [];
  });
}
