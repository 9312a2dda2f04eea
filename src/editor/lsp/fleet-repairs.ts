import { type Span, textOf } from "../../base/diagnostics/source.js";
import { BUILTINS } from "../../language/library/library.js";
import type { Repair } from "../../language/lint/finding.js";
import { type ExpressionOf, plainText } from "../../language/syntax/tree.js";
import { allDeclarations, childrenOf, descend, expressionsOf } from "../../language/syntax/walk.js";
import { touches } from "./places.js";
import type { View } from "./view.js";

/** The repairs of mistakes in a summary, or in a check for each instance. `fix` is the compiler's hint. */
export function fleetRepairs(view: View, fix: string, span: Span): Repair[] {
  if (fix.startsWith("Add `resolution: 1`")) return withResolutions(view, span);
  if (!fix.startsWith("Put it into `always(…)`")) return [];
  return ["always", "eventually"].map((name) => ({
    title: `Put it into ${name}(…)`,
    span,
    text: `${name}(${textOf(span)})`,
  }));
}

/** Gives a resolution to each outermost percentile of a measure. One inside another reducer must have none. */
function withResolutions({ analysis: { root } }: View, measure: Span): Repair[] {
  const declaration = allDeclarations(root.declarations).findLast(({ span }) => touches(span, measure.start));
  const lacking: ExpressionOf<"call">[] = [];
  for (const written of declaration ? expressionsOf(declaration) : [])
    descend(written, (expression) => {
      if (expression.kind !== "call") return childrenOf(expression);
      const name = plainText(expression.name) ?? "";
      const builtin = root.functions.has(name) ? undefined : BUILTINS.get(name);
      if (!builtin?.isReducer) return childrenOf(expression);
      const takesOne = builtin.parameters.some((parameter) => parameter.name === "resolution");
      const hasOne = expression.args.some((arg) => arg.name && plainText(arg.name) === "resolution");
      if (takesOne && !hasOne && touches(measure, expression.span.start)) lacking.push(expression);
      return [];
    });
  if (lacking.length === 0) return [];
  let text = textOf(measure);
  for (const { name, args } of lacking.sort((a, b) => b.span.start - a.span.start)) {
    const last = args.at(-1)?.value.span.end;
    const index = (last ?? measure.source.text.indexOf("(", name.span.end) + 1) - measure.start;
    text = `${text.slice(0, index)}${last === undefined ? "" : ", "}resolution: 1${text.slice(index)}`;
  }
  return [{ title: "Add resolution: 1", span: measure, text }];
}
