import type { Histogram, Statistics, Summary } from "../../../language/ir/report.js";
import type { PagePlacement } from "../../../run-report/results.js";
import * as S from "../../../sql/build.js";
import type { ColumnTypes } from "../entity.js";
import type { RowTypes, SqlRow } from "./descriptor.js";

// What histograms and statistics have in common. Impulse calls them visuals, so their id is `visual_id`.

type Aggregation = Histogram | Statistics | Summary;

/** The columns with which the dimension table of every aggregation starts. */
export const AGGREGATION_COLUMNS: ColumnTypes = {
  name: "string",
  page_number: "int",
  description: "string",
  agg_type: "string",
};

export function describeAggregation({ name, page, description, valuesUnit }: Aggregation): SqlRow {
  return { name: S.text(name), page_number: page, description: S.text(description), values_unit: S.text(valuesUnit) };
}

export const eventIdOf = ({ event }: Aggregation): S.In => (event ? event.id : S.nothing("int"));

export const idsOf = (aggregation: Aggregation): SqlRow => ({
  event_id: eventIdOf(aggregation),
  visual_id: BigInt(aggregation.id),
});

export const placementOf = ({ page, pageTitle, event }: Aggregation): PagePlacement => ({
  page,
  pageTitle,
  event: event?.name ?? null,
});

const IDS = { constant: "AGGREGATIONS", typePrefix: "Aggregation", column: "visual_id" };

export const aggregationRowTypes = (neverNull: readonly string[]): RowTypes => ({
  ids: IDS,
  nameColumn: "name",
  neverNull: ["page_number", "agg_type", ...neverNull],
});
