import type { Declaration, Expression, Template } from "./tree.js";

export function childrenOf(expression: Expression): Expression[] {
  switch (expression.kind) {
    case "member":
      return [expression.target];
    case "call":
      return [...(expression.receiver ? [expression.receiver] : []), ...expression.args.map(({ value }) => value)];
    case "unary":
      return [expression.operand];
    case "binary":
      return [expression.left, expression.right];
    case "range":
      return [expression.from, expression.to, ...(expression.step ? [expression.step] : [])];
    case "list":
    case "tuple":
      return expression.items;
    case "record":
      return expression.entries.map(({ value }) => value);
    default:
      return [];
  }
}

export const holesOf = ({ parts }: Template): Expression[] => parts.filter((part) => typeof part !== "string");

/** Visits an expression, and those that `visit` returns. It does not recurse, since a long sum is a deep tree. */
export function descend(root: Expression, visit: (expression: Expression) => readonly Expression[]): void {
  const waiting = [root];
  for (let next = waiting.pop(); next; next = waiting.pop()) for (const inner of visit(next)) waiting.push(inner);
}

/** The expressions that stand directly in a declaration: not those of its body, nor those in its `${…}`. */
export function expressionsOf(declaration: Declaration): Expression[] {
  const properties = "properties" in declaration ? declaration.properties.map(({ value }) => value) : [];
  if ("value" in declaration) return [declaration.value, ...properties];
  if ("inputs" in declaration)
    return [...declaration.inputs, ...(declaration.event ? [declaration.event] : []), ...properties];
  if (declaration.kind === "for") return [declaration.items];
  if (declaration.kind === "page") return [declaration.number];
  if (declaration.kind === "test") return declaration.clauses.flatMap(({ subject, value }) => [subject, value]);
  return properties;
}

/** Declarations and those inside them, in order of appearance. */
export function allDeclarations(declarations: readonly Declaration[]): Declaration[] {
  return declarations.flatMap((each) => ("body" in each ? [each, ...allDeclarations(each.body)] : each));
}
