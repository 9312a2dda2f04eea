import { warning } from "./entry.js";

/** 6xx: lints. */
export const LINT_CODES = {
  unusedDefinition: warning("MDA601"),
  neverHolds: warning("MDA602"),
  floatEquality: warning("MDA603"),
  emptyBins: warning("MDA604"),
  sameHash: warning("MDA605"),
  channelNotInSnapshot: warning("MDA606"),
  unitNotInSnapshot: warning("MDA607"),
  dependsOnSampling: warning("MDA608"),
  positiveLowerBound: warning("MDA609"),
  unreadableSnapshot: warning("MDA610"),
  tagNotInSnapshot: warning("MDA611"),
  checkWeighsTime: warning("MDA612"),
  countsStarts: warning("MDA613"),
  wholeDamage: warning("MDA614"),
  conversionByFactor: warning("MDA615"),
  impossibleLabel: warning("MDA616"),
  unfitUnitInSnapshot: warning("MDA617"),
};
