import { fail } from "../../base/diagnostics/diagnostic.js";
import { remember } from "../../base/support/collections.js";
import { definitionKey } from "../definitions/kinds.js";
import type { Definition } from "../ir/report.js";
import { declare } from "./modules.js";
import type { Problems } from "./problems.js";

/** Gold rows are told apart by id alone, so two definitions must not share one. */
export function checkIds(definitions: readonly Definition[], problems: Problems): void {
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
