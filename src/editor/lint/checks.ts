import { textOf } from "../../base/diagnostics/source.js";
import { at } from "../../base/support/collections.js";
import type { Analysis } from "../../language/analysis/analyse.js";
import type { Placed } from "../../language/analysis/scope.js";
import { definitionsOf } from "../../language/ir/report.js";
import type { Term } from "../../language/ir/term.js";
import { hasType, TYPE } from "../../language/ir/value-type.js";
import type { Finding, Repair } from "../../language/lint/finding.js";
import { plainText } from "../../language/syntax/tree.js";

/** Finds plain checks whose condition does nothing but sort instances into good and bad ones. */
export function checksOfInstances(analysis: Analysis): Finding[] {
  const { evaluator } = analysis.context;
  return definitionsOf(analysis.report.definitions, "check").flatMap((check): Finding[] => {
    const placed = analysis.origins.get(check) as Placed<"check">;
    const { value } = placed.declaration;
    const term = evaluator.peek(() => evaluator.evaluate(value, placed.scope));
    if (!term || !judgesInstances(term)) return [];
    return [
      {
        kind: "checkWeighsTime",
        message: "This condition judges instances, but a plain check weighs time, including the time between them.",
        span: value.span,
        fix: "Write `check name for each e = test`, which gives each instance of the event `e` a verdict.",
        repair: asForEach(analysis, placed),
      },
    ];
  });
}

/** Beside another condition, as in `not keep(…) or x < 5`, the instances only select the time that is checked. */
function judgesInstances(condition: Term): boolean {
  const parts = partsOf([condition]);
  const judged = parts.filter(isJudging).map(({ args }) => at(args, 0));
  // `not e or keep(e, …)` holds no other condition than the event itself.
  const ofEvents = new Set(partsOf(judged).map(({ key }) => key));
  return judged.length > 0 && parts.every((part) => isJudging(part) || ofEvents.has(part.key));
}

/** What conditions join with `and`, `or` and `not`, apart from constants. */
function partsOf(conditions: readonly Term[]): Term[] {
  const isJoint = ({ operator }: Term): boolean => ["and", "or", "not"].includes(operator);
  const reached = new Set(conditions);
  for (const term of reached) if (isJoint(term)) for (const arg of term.args) reached.add(arg);
  return [...reached].filter((term) => !isJoint(term) && term.constant === undefined);
}

/** A limit on the length of a condition's instances is the usual way to ignore flickers, so only intervals count. */
function isJudging({ operator, args }: Term): boolean {
  if (operator === "keep") return true;
  return (operator === "min_duration" || operator === "max_duration") && hasType(at(args, 0), TYPE.intervals);
}

/** Rewrites `keep(e, test)` and `not keep(e, test)`, if `e` is the name of an event. */
function asForEach({ context: { evaluator } }: Analysis, { declaration, scope }: Placed<"check">): Repair | undefined {
  const { name, value, properties } = declaration;
  const isNegated = value.kind === "unary" && value.operator === "not";
  const call = isNegated ? value.operand : value;
  if (call.kind !== "call" || plainText(call.name) !== "keep" || scope.module.functions.has("keep")) return undefined;
  if (call.args.some((arg) => arg.name) || properties.some(({ key }) => plainText(key) === "per_container"))
    return undefined;
  const [event, test] = [...(call.receiver ? [call.receiver] : []), ...call.args.map((arg) => arg.value)];
  if (!event || !test || evaluator.peek(() => evaluator.entryOf(event, scope))?.declaration.kind !== "event")
    return undefined;
  const span = { ...value.span, start: name.span.end };
  // The rewriting would lose a comment, and a line end may stand only inside the call's brackets.
  if (/\/[/*]/.test(textOf(span))) return undefined;
  const written = isNegated || /[\r\n]/.test(textOf(test.span)) ? `(${textOf(test.span)})` : textOf(test.span);
  const heading = `for each ${textOf(event.span)}`;
  return { title: `Check ${heading}`, span, text: ` ${heading} = ${isNegated ? "not " : ""}${written}` };
}
