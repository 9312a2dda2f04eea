import { at, groupBy, unique, uniqueBy } from "../../../../base/support/collections.js";
import { type Formula, input } from "../../../../language/ir/formula.js";
import { closureOf, needsDistribution, stored, type Track, type TrackOf } from "../../../../language/ir/track.js";
import { needsAnInput, userCallsOf } from "../formula-facts.js";
import type { Rule } from "../graph-draft.js";
import { type Binning, type Consumer, productOf } from "../operators.js";
import { combinesSamples } from "../uses.js";
import { addMasks, maskedHistogram, maskedReduction } from "./masking.js";
import { type ScanRequest, scanOfPieces } from "./scan-operators.js";
import { timelineLevel } from "./timeline.js";

/** A consumer of one formula. It has been rewritten to read the track of that formula's pieces. */
interface Candidate<Computed extends Consumer> extends ScanRequest<Computed> {
  /** Consumers for which this is equal would share a sort on the timeline. */
  readonly sort: string;
}

/**
 * The timeline sorts its inputs anew for each histogram and each event. So where several of these read one formula of
 * several channels, such as `torque * rpm`, the formula's pieces are made once, and scanned like a channel's samples.
 */
export const combinedScan: Rule = (graph, { combinedScan: isOn = true }) => {
  if (!isOn) return;
  const allHistograms = graph.openHistograms.flatMap(ofHistogram);
  // The scan cannot compute what its own pieces or masks are made from, as `max(x * y)` in a histogram of `x * y / max(x * y)`.
  const ingredients = closureOf(
    allHistograms.flatMap(({ channel, mask }) => (mask ? [channel, mask.track] : [channel])),
  );
  const ingredientKeys = new Set(ingredients.map(({ key }) => key));
  const allReductions = graph.finalReductions.filter(({ key }) => !ingredientKeys.has(key)).flatMap(ofReduction);
  const byTrack = groupBy([...allHistograms, ...allReductions], ({ channel }) => channel.key);
  const savesASort = ({ channel }: Candidate<Consumer>): boolean =>
    unique((byTrack.get(channel.key) ?? []).map(({ sort }) => sort)).length > 1;
  const [histograms, reductions] = [allHistograms.filter(savesASort), allReductions.filter(savesASort)];
  const all = [...histograms, ...reductions];
  if (all.length === 0) return;

  const known = new Set(graph.index.tracks.map(({ key }) => key));
  const added = uniqueBy(all, ({ channel }) => channel.key).filter(({ channel }) => !known.has(channel.key));
  addMasks(graph, all);
  graph.addTracksFor(all.map(({ consumer, channel }) => ({ consumer, track: channel })));
  const scan = scanOfPieces(graph.index, { histograms, reductions });
  graph.put(...scan);
  if (added.length === 0) return;

  // In the scan's own plan unit, the pieces need not be stored.
  const tracks = added.map(({ channel }) => ({ consumer: channel, stretched: [] }));
  const reason = "it sorts the samples of several channels once, for all steps that combine them in the same way";
  graph.put({
    ...timelineLevel(graph.index, 0, tracks),
    id: "combined_pieces",
    purpose: "Combine channels, once for all steps that read the result",
    planUnit: at(scan, 0).planUnit,
    choices: tracks.map(({ consumer }) => ({ product: productOf(consumer), strategy: "timeline", reason })),
  });
};

/** The track of a formula's pieces, if the formula is dear to compute. */
function piecesOf(value: Formula): Track | undefined {
  // A user's function that fails would take the scan's other steps with it.
  const isWorthIt = value.type === "number" && combinesSamples(value) && userCallsOf([value]).length === 0;
  return isWorthIt && needsAnInput(value) ? stored(value) : undefined;
}

function ofHistogram(histogram: Binning): Candidate<Binning>[] {
  if (histogram.pool) return [];
  const { consumer, mask } = maskedHistogram(histogram) ?? { consumer: histogram, mask: undefined };
  const { value } = at(consumer.axes, 0);
  const channel = piecesOf(value);
  const isOwn = (formula: Formula): boolean => formula.key === value.key;
  const { axes, weight } = consumer;
  if (!channel || axes.length > 1 || !(weight.value.kind === "constant" || isOwn(weight.value))) return [];
  const rewritten = {
    ...consumer,
    axes: axes.map((axis) => ({ ...axis, value: input(channel) })),
    weight: isOwn(weight.value) ? { ...weight, value: input(channel) } : weight,
  };
  return [{ consumer: rewritten, channel, mask, sort: ["histogram", weight.per, mask?.track.key].join() }];
}

function ofReduction(reduction: TrackOf<"reduce">): Candidate<TrackOf<"reduce">>[] {
  const masked = maskedReduction(reduction);
  const isMasked = masked !== undefined && piecesOf(masked.consumer.of) !== undefined;
  if (!isMasked && reduction.over.kind !== "always") return [];
  const { consumer, mask } = isMasked ? masked : { consumer: reduction, mask: undefined };
  const channel = piecesOf(consumer.of);
  const sort = ["reduction", needsDistribution(reduction.statistic), mask?.track.key].join();
  return channel ? [{ consumer: { ...consumer, of: input(channel) }, channel, mask, sort }] : [];
}
