import type { Query } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import type { Operator } from "../optimizer/operators.js";
import { samplesFromPoints } from "../silver/samples.js";
import { timelineHistograms } from "./histograms.js";
import { timelineLevel } from "./levels.js";
import { maskInstances } from "./masks.js";
import { groupedScan } from "./scan.js";
import { scanHistograms, scanReductions } from "./scan-results.js";
import { stretches } from "./stretches.js";

/** The query that gives an operator's result. Samples that silver already holds need none. */
export function queryOf(lowering: Lowering, operator: Operator): Query | undefined {
  switch (operator.kind) {
    case "samples":
      return lowering.settings.source.isRaw ? samplesFromPoints(lowering, operator.channels) : undefined;
    case "mask_instances":
      return maskInstances(lowering, operator);
    case "grouped_scan":
      return groupedScan(lowering, operator);
    case "scan_histograms":
      return scanHistograms(lowering, operator);
    case "scan_reductions":
      return scanReductions(lowering, operator);
    case "stretches":
      return stretches(lowering, operator);
    case "timeline_level":
      return timelineLevel(lowering, operator);
    case "timeline_histograms":
      return timelineHistograms(lowering, operator);
    default:
      return operator satisfies never;
  }
}
