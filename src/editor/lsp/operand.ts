import { SourceFile } from "../../base/diagnostics/source.js";
import type { Scope } from "../../language/analysis/scope.js";
import type { Term } from "../../language/ir/term.js";
import type { Lexeme } from "../../language/syntax/lexemes.js";
import { parseExpression } from "../../language/syntax/parse.js";
import type { Expression } from "../../language/syntax/tree.js";
import type { View } from "./view.js";

export const fileScope = ({ analysis }: View): Scope => ({ module: analysis.root, bindings: new Map(), page: 0 });

/** The value of an expression of this file. There is none if it has an error, or uses a variable that `scope` lacks. */
export function termOf(view: View, expression: Expression, scope = fileScope(view)): Term | undefined {
  const { evaluator } = view.analysis.context;
  return evaluator.peek(() => evaluator.evaluate(expression, scope));
}

/** The value of the name, call or bracket that ends with this token. The declaration around it need not parse. */
export function operandEndingWith(view: View, last: Lexeme | undefined): Term | undefined {
  if (!last) return undefined;
  const before = view.lexemes.slice(0, view.lexemes.indexOf(last) + 1).filter(({ kind }) => kind !== "comment");
  let depth = 0;
  const first = before.findLast(({ kind, text }, index) => {
    depth += Number(text === ")") - Number(text === "(");
    const earlier = before[index - 1];
    const isCalled = text === "(" && earlier?.kind !== "symbol" && !/^(and|or|not|of|where)$/.test(earlier?.text ?? "");
    const isMethod = text === "(" && before[index - 2]?.text === ".";
    return depth === 0 && !isCalled && !isMethod && kind !== "unit" && text !== "." && earlier?.text !== ".";
  });
  const text = first && view.source.text.slice(first.start, last.end);
  const expression = text && parseExpression(new SourceFile(view.source.path, text));
  return expression ? termOf(view, expression) : undefined;
}
