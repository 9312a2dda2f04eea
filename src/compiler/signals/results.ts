import { present } from "../../base/support/collections.js";
import type { Table } from "../../sql/tree.js";
import type { Lowering } from "./context.js";
import { type Operator, type Product, resultOf } from "./optimizer/operators.js";

/** How a query refers to an operator's result. If the result is not stored, `withResultsInlined` replaces the reference. */
export const resultTable = ({ layout }: Lowering, { id }: Operator): Table => layout.scratch(id);

/** The result that holds a product. */
export const resultWith = (lowering: Lowering, product: Product): Table =>
  resultTable(lowering, present(lowering.schedule.providerOf(product)));

/** The result of the one input of `reader` that is of this kind. */
export function inputOf(lowering: Lowering, reader: Operator, kind: Operator["kind"]): Table {
  const inputs = reader.inputs.map((id) => lowering.schedule.providerOf(resultOf(id)));
  return resultTable(lowering, present(inputs.find((input) => input?.kind === kind)));
}
