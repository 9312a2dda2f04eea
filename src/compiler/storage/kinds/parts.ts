import type { GoldTable } from "../entity.js";

/**
 * What gold keeps of each container in order to work out a result for the whole fleet.
 * - A summary has a row for each pool and cell, and for a percentile also for each level. Its areas are `scaledArea`s.
 *   `cell_states` has an item for each key that varies, with commas between them: the code of a state, or nothing.
 * - It has one more row for each key that does not vary, with the key's number in `low_value` or its text.
 * - A check that compares two per-container numbers has them in `low_value` and `high_value`, to rank its failures.
 */
export const PARTS_TABLE: GoldTable = {
  name: "mda_parts",
  idColumn: "definition_key",
  keys: ["container_id", "definition_key", "part_hash", "cell", "cell_states", "level_value"],
  columns: {
    container_id: "id",
    definition_key: "bigint",
    part_hash: "bigint",
    cell: "int",
    cell_states: "string",
    level_value: "double",
    ticks: "bigint",
    area: "double",
    low_value: "double",
    high_value: "double",
    deviation: "double",
    text_value: "string",
  },
  admits: (definition) => definition.kind !== "check" || definition.ranking !== undefined,
};
