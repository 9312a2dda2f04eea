import { formulasOf } from "../../../../language/ir/report.js";
import { onlyChannelOf } from "../formula-facts.js";
import type { GraphDraft, Rule } from "../graph-draft.js";
import { firstScan, type ScanRequests } from "./scan-operators.js";

/**
 * What needs only the values of one whole channel is computed in one pass, without a sort. The pass is there even if
 * nothing is computed from it, because it also counts and inspects the samples.
 */
export const groupedScan: Rule = (graph, { groupedScan: isOn = true }) => {
  if (graph.index.channels.length === 0) return;
  graph.put(...firstScan(graph.index, isOn ? wholeChannelWork(graph) : { histograms: [], reductions: [] }));
};

function wholeChannelWork({ openHistograms, openTracks }: GraphDraft): ScanRequests {
  return {
    histograms: openHistograms.flatMap((consumer) => {
      const channel = onlyChannelOf(...formulasOf(consumer));
      return channel ? [{ consumer, channel }] : [];
    }),
    reductions: openTracks.flatMap((consumer) => {
      if (consumer.kind !== "reduce" || consumer.over.kind !== "always") return [];
      const channel = onlyChannelOf(consumer.of);
      return channel ? [{ consumer, channel }] : [];
    }),
  };
}
