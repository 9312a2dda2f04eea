import type { PropertyTable } from "../analysis/properties.js";

// What histograms, `stats` and `values` have in common.

/** All aggregations share gold's `visual_id`. */
export const AGGREGATION_ID_FAMILY = 2n;

export const VALUES_UNIT_PROPERTY: PropertyTable = {
  values_unit: { description: "A label for the unit of the results. It converts nothing." },
};
