import { uniqueBy } from "../../../base/support/collections.js";
import type { Definition } from "../../../language/ir/report.js";
import { type Choice, productOf } from "./operators.js";
import type { Schedule } from "./schedule.js";
import { histogramsOf } from "./track-index.js";

/** The strategies that compute a definition, from its inputs to its result, and why each was chosen. */
export function choicesFor(schedule: Schedule, definition: Definition): Choice[] {
  const products = [...schedule.tracksFor(definition), ...histogramsOf(definition)].map(productOf);
  return uniqueBy(
    products.flatMap((product) => schedule.choicesOf(product)),
    ({ reason }) => reason,
  );
}
