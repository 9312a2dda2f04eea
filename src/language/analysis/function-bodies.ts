import { fail } from "../../base/diagnostics/diagnostic.js";
import { BUILTINS } from "../library/library.js";
import { type Expression, plainText } from "../syntax/tree.js";
import { childrenOf } from "../syntax/walk.js";
import { functionHint, valueHint } from "./hints.js";
import type { Placed } from "./scope.js";

const WORDS = [...BUILTINS.values()].flatMap(({ parameters }) => parameters.flatMap(({ words }) => words ?? []));

/** A body's types are known only at a call, but its names can be checked even if nothing calls it. */
export function checkFunctionNames({ declaration, scope }: Placed<"fn">): void {
  const { module, bindings } = scope;
  const parameters = declaration.parameters.map(plainText);
  const repeat = declaration.parameters.find((each, index) => parameters.indexOf(plainText(each)) < index);
  if (repeat) fail("duplicateName", "Two parameters have this name.", repeat.span);
  const isKnown = (name: string): boolean =>
    [...parameters, ...WORDS, "tag", "metric"].includes(name) ||
    BUILTINS.get(name)?.isBareWord ||
    [bindings, module.values, module.namespaces, module.broken].some((names) => names.has(name));
  const visit = (expression: Expression, variables: readonly (string | undefined)[]): void => {
    const name = "name" in expression ? plainText(expression.name) : undefined;
    if (name !== undefined && expression.kind === "name" && !isKnown(name) && !variables.includes(name)) {
      fail("unknownName", `Unknown name \`${name}\`.`, expression.span, valueHint(name, scope));
    }
    if (name !== undefined && expression.kind === "call" && !module.broken.has(name)) {
      const owners = [module, ...module.namespaces.values()];
      if (!BUILTINS.has(name) && !owners.some(({ functions }) => functions.has(name))) {
        fail("unknownName", `Unknown function \`${name}\`.`, expression.name.span, functionHint(name, scope));
      }
    }
    for (const child of childrenOf(expression)) {
      const isRepeated = expression.kind === "comprehension" && child === expression.value;
      visit(child, isRepeated ? [...variables, plainText(expression.variable)] : variables);
    }
  };
  if (!module.incomplete) visit(declaration.value, []);
}
