import { formulasOf } from "../../../../language/ir/report.js";
import type { Track } from "../../../../language/ir/track.js";
import { onlyChannelOf, userCallsOf } from "../formula-facts.js";
import type { Rule } from "../graph-draft.js";
import { type Consumer, type Mask, productOf, type Scanned } from "../operators.js";
import { addMasks, maskedHistogram, maskedReduction } from "./masking.js";
import { firstScan, type ScanRequest, secondScan } from "./scan-operators.js";

/**
 * What needs only the values of one channel during an event is computed by a scan that clips the samples to a mask.
 * That is the first scan if it can wait until the timeline has computed the masks, and otherwise a second one.
 */
export const foldedJoin: Rule = (graph, { foldedJoins: isOn = true }) => {
  const first = graph.operators.find((operator) => operator.kind === "grouped_scan")?.scan;
  if (!isOn || !first) return;
  // What reads just one channel, condition included, needs no mask.
  const histograms = graph.openHistograms.flatMap((histogram) => {
    const masked = onlyChannelOf(...formulasOf(histogram)) ? undefined : maskedHistogram(histogram);
    const channel = masked && onlyChannelOf(...formulasOf(masked.consumer));
    return masked && channel ? [{ ...masked, channel }] : [];
  });
  addMasks(graph, histograms);
  // A result that a later level needs would cost a scan of its own, so only final results are joined to masks.
  const reductions = graph.finalReductions.flatMap((reduction) => {
    const needsNoMask = reduction.over.kind === "always" && onlyChannelOf(reduction.of);
    const masked = needsNoMask ? undefined : maskedReduction(reduction);
    const channel = masked && onlyChannelOf(masked.consumer.of);
    return masked && channel ? [{ ...masked, channel }] : [];
  });
  addMasks(graph, reductions);
  if (histograms.length + reductions.length === 0) return;

  const { index, openTracks, neededKeys } = graph;
  const maskedKeys = new Set(reductions.map(({ consumer }) => consumer.key));
  const timelineNeedsFirstScan = first.reductions.some(({ consumer }) => neededKeys.has(consumer.key));
  const timelineMayFail = openTracks.some((track) => !maskedKeys.has(track.key) && mayFail(track));
  // The containers' spans come from silver, so no scan has to wait for them.
  const isLate = ({ mask }: { mask: Mask }): boolean =>
    (timelineNeedsFirstScan || timelineMayFail) && mask.track.kind !== "span";
  const isEarly = (request: { mask: Mask }): boolean => !isLate(request);
  if ([...histograms, ...reductions].some(isLate))
    graph.put(...secondScan(index, { histograms: histograms.filter(isLate), reductions: reductions.filter(isLate) }));
  graph.put(
    ...firstScan(index, {
      histograms: merged(graph.histograms, first.histograms, histograms.filter(isEarly)),
      reductions: merged(index.tracks, first.reductions, reductions.filter(isEarly)),
    }),
  );
};

/** The work that a scan has and the work that it gets, in the order of `all`. */
function merged<Computed extends Consumer>(
  all: readonly Consumer[],
  present: readonly Scanned<Computed>[],
  added: readonly ScanRequest<Computed>[],
): ScanRequest<Computed>[] {
  const requests = [...present.map(({ consumer, view }) => ({ consumer, channel: view.ranges.channel })), ...added];
  const byProduct = new Map(requests.map((request) => [productOf(request.consumer), request]));
  return all.flatMap((consumer) => byProduct.get(productOf(consumer)) ?? []);
}

/** If the only scan waited for such a track, the track's failure would take unrelated steps with it. */
function mayFail(track: Track): boolean {
  switch (track.kind) {
    case "grid":
      // It may cut too many pieces. Only for the windows of a span has the guard ruled that out.
      return !(track.of.kind === "input" && track.of.track.kind === "span");
    case "reshape":
      return userCallsOf([track.of, ...Object.values(track.into)]).length > 0;
    case "runs":
    case "swings":
    case "reduce":
    case "measure":
      return userCallsOf([track.of]).length > 0;
    case "chain":
    case "channel":
    case "attribute":
    case "span":
    case "always":
      return false;
  }
}
