import { at, groupBy, present, unique } from "../../../base/support/collections.js";
import { type Operator, type OperatorDraft, type Product, resultOf } from "./operators.js";

/**
 * Which goes first where the inputs leave a choice. A scan without masks is early, because its inspection can stop a
 * run before anything is sorted.
 */
const PREFERENCE: Record<Operator["kind"], number> = {
  samples: 1,
  grouped_scan: 2,
  scan_histograms: 3,
  scan_reductions: 4,
  stretches: 5,
  timeline_level: 6,
  mask_instances: 7,
  timeline_histograms: 8,
};

export function providersOf<Each extends OperatorDraft>(operators: readonly Each[]): Map<Product, Each> {
  return new Map(
    operators.flatMap((operator) =>
      [resultOf(operator.id), ...operator.provides].map((product) => [product, operator]),
    ),
  );
}

/** Gives each operator its inputs, and puts it after them. The operators of a plan unit stay together. */
export function connectAndOrder(drafts: readonly OperatorDraft[]): Operator[] {
  const providers = providersOf(drafts);
  const operators = drafts
    .map((draft) => ({ ...draft, inputs: unique(draft.needs.flatMap((need) => providers.get(need)?.id ?? [])) }))
    .sort((a, b) => PREFERENCE[a.kind] - PREFERENCE[b.kind]);
  const planUnits = [...groupBy(operators, ({ planUnit }) => planUnit.id).values()]
    .map((members) => inputsFirst(members.map((operator) => [operator])))
    .sort((a, b) => PREFERENCE[at(a, 0).kind] - PREFERENCE[at(b, 0).kind]);
  return inputsFirst(planUnits);
}

/** Repeatedly takes the first group that reads nothing from another group that is still waiting. */
function inputsFirst(groups: readonly (readonly Operator[])[]): Operator[] {
  const waiting = new Map(groups.flatMap((group) => group.map(({ id }) => [id, group])));
  const isReady = (group: readonly Operator[]): boolean =>
    group.every(({ inputs }) => inputs.every((id) => (waiting.get(id) ?? group) === group));
  const ordered: Operator[] = [];
  while (waiting.size > 0) {
    const next = present([...waiting.values()].find(isReady));
    for (const { id } of next) waiting.delete(id);
    ordered.push(...next);
  }
  return ordered;
}
