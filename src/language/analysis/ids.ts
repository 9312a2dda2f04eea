import { diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import { remember } from "../../base/support/collections.js";
import { definitionKey } from "../definitions/kinds.js";
import { type Definition, definitionsOf } from "../ir/report.js";
import { declare } from "./modules.js";
import type { Problems } from "./problems.js";

/** Each summary has a table, and engines ignore the case of its name. */
function checkSummaryNames(definitions: readonly Definition[], problems: Problems): void {
  const owners = new Map<string, string>();
  for (const { name, span } of definitionsOf(definitions, "summary")) {
    const owner = remember(owners, name.toLowerCase(), () => name);
    const message = `The summaries \`${name}\` and \`${owner}\` would have one table, since its name ignores case.`;
    if (owner !== name) problems.add(diagnostic("duplicateName", message, span, "Rename one of them."));
  }
}

/** Gold rows are told apart by id alone, so two definitions must not share one. */
export function checkIds(definitions: readonly Definition[], problems: Problems): void {
  checkSummaryNames(definitions, problems);
  const owners = new Map<bigint, Definition>();
  for (const definition of definitions) {
    const { name, span, id } = definition;
    const owner = remember(owners, definitionKey(definition), () => definition);
    if (owner === definition) continue;
    problems.attempt(span, () => {
      declare(new Map([[owner.name, { name: owner.name, nameSpan: owner.span }]]), { name, nameSpan: span });
      fail("idCollision", `\`${name}\` and \`${owner.name}\` both have the id ${id}.`, span, "Rename one of them.");
    });
  }
}
