import { contains, type Span, textOf } from "../../base/diagnostics/source.js";
import type { Analysis } from "../analysis/analyse.js";
import { escaped } from "../syntax/lexemes.js";
import type { Declaration, Expression } from "../syntax/tree.js";
import { allDeclarations, childrenOf, descend, expressionsOf } from "../syntax/walk.js";

// What repairs need to find an expression, and to write another in its place.

export const quoted = (text: string): string => `"${escaped(text, '"')}"`;

/** The innermost declaration around a place. */
export function declarationAt({ modules }: Analysis, span: Span): Declaration | undefined {
  const module = [...modules.values()].find(({ source }) => source === span.source);
  const outermost = module?.declarations.find((each) => contains(each.span, span));
  return outermost && allDeclarations([outermost]).findLast((each) => contains(each.span, span));
}

/** The expression that stands at exactly this place. */
export function expressionAt(analysis: Analysis, span: Span): Expression | undefined {
  const declaration = declarationAt(analysis, span);
  let found: Expression | undefined;
  for (const written of declaration ? expressionsOf(declaration) : [])
    descend(written, (expression) => {
      if (contains(span, expression.span) && contains(expression.span, span)) found = expression;
      return contains(expression.span, span) ? childrenOf(expression) : [];
    });
  return found;
}

/** The text of an expression followed by `.to(…)`, in brackets if it needs them. */
export function convertedText(expression: Expression, unit: string): string {
  const text = textOf(expression.span);
  const isOpen =
    expression.kind === "binary"
      ? expression.left.span.start === expression.span.start
      : expression.kind === "unary" && !text.startsWith("(");
  return `${isOpen ? `(${text})` : text}.to(${quoted(unit)})`;
}
