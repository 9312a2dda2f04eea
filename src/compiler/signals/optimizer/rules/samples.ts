import type { Rule } from "../graph-draft.js";
import { rowsOf } from "../operators.js";

/** One operator provides the samples of all channels, to every strategy. */
export const samples: Rule = (graph) => {
  const { channels } = graph.index;
  if (channels.length === 0) return;
  graph.put({
    kind: "samples",
    channels,
    id: "samples",
    purpose: "Samples from RAW points",
    planUnit: {
      id: "raw_samples",
      strategy: "timeline",
      reason: "RAW points are sorted into samples once, for all steps.",
    },
    needs: [],
    provides: channels.map(rowsOf),
    serves: graph.index.stepsUsing(channels),
    choices: [],
  });
};
