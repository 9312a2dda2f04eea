import { at } from "../../../../base/support/collections.js";
import { type Formula, inputsOf, when } from "../../../../language/ir/formula.js";
import { formulasOf } from "../../../../language/ir/report.js";
import { dependenciesOf, isPerContainer, runs, type Track, type TrackOf } from "../../../../language/ir/track.js";
import { needsAnInput, onlyChannelOf, userCallsOf } from "../formula-facts.js";
import type { Rule } from "../graph-draft.js";
import { type Binning, type Consumer, type Mask, productOf, type Scanned } from "../operators.js";
import { amountOf } from "../value-ranges.js";
import { firstScan, type ScanRequest, secondScan } from "./scan-operators.js";

type MaskedRequest<Computed extends Consumer> = ScanRequest<Computed> & { readonly mask: Mask };

/**
 * What needs only the values of one channel during an event is computed by a scan that clips the samples to a mask.
 * That is the first scan if it can wait until the timeline has computed the masks, and otherwise a second one.
 */
export const foldedJoin: Rule = (graph, { foldedJoins: isOn = true }) => {
  const first = graph.operators.find((operator) => operator.kind === "grouped_scan")?.scan;
  if (!isOn || !first) return;
  const histograms = graph.openHistograms.flatMap(maskedHistogram);
  graph.addTracks(histograms.map(({ consumer, mask }) => ({ stepId: consumer.stepId, track: mask.track })));
  const { index, openTracks } = graph;

  // A result that a later level needs would cost a scan of its own, so only final results are joined to masks.
  const needed = [...index.tracks.flatMap(dependenciesOf), ...histograms.map(({ mask }) => mask.track)];
  const neededKeys = new Set(needed.map(({ key }) => key));
  const reductions = openTracks.filter(({ key }) => !neededKeys.has(key)).flatMap(maskedReduction);
  if (histograms.length + reductions.length === 0) return;

  const maskedKeys = new Set(reductions.map(({ consumer }) => consumer.key));
  const timelineNeedsFirstScan = first.reductions.some(({ consumer }) => neededKeys.has(consumer.key));
  const timelineMayFail = openTracks.some((track) => !maskedKeys.has(track.key) && mayFail(track));
  if (timelineNeedsFirstScan || timelineMayFail) {
    graph.put(...secondScan(index, { histograms, reductions }));
    return;
  }
  graph.put(
    ...firstScan(index, {
      histograms: merged(graph.histograms, first.histograms, histograms),
      reductions: merged(index.tracks, first.reductions, reductions),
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

function maskedHistogram(histogram: Binning): MaskedRequest<Binning>[] {
  const { axes, weight } = histogram;
  const needsNoMask = onlyChannelOf(...formulasOf(histogram)) !== undefined;
  if (needsNoMask || weight.value.kind !== "apply" || weight.value.operator !== "when") return [];
  const consumer = { ...histogram, weight: { ...weight, value: amountOf(weight.value) } };
  const channel = onlyChannelOf(...formulasOf(consumer));
  const track = maskOf(at(weight.value.args, 0), weight.per === "piece");
  // A value that stands in for missing samples would count throughout the mask, but a scan sees only the samples.
  const endsWithSamples = [...axes, consumer.weight].some(({ value }) => needsAnInput(value));
  return channel && track && endsWithSamples ? [{ consumer, channel, mask: { track, perInstance: false } }] : [];
}

function maskedReduction(consumer: Track): MaskedRequest<TrackOf<"reduce">>[] {
  if (consumer.kind !== "reduce") return [];
  const { of, over } = consumer;
  const channel = onlyChannelOf(of);
  if (!channel || over.mayOverlap || over.kind === "always" || !needsAnInput(of)) return [];
  return [{ consumer, channel, mask: { track: over, perInstance: true } }];
}

/** Rows that cover just the time in which `condition` is true. With `keepsBounds`, touching rows must stay apart. */
function maskOf(condition: Formula, keepsBounds: boolean): Track | undefined {
  const inputs = inputsOf(condition);
  if (inputs.some(({ mayOverlap }) => mayOverlap) || !needsAnInput(condition)) return undefined;
  // Its rows would span all time, which cannot be cut into buckets.
  if (inputs.every(isPerContainer)) return undefined;
  const [only] = inputs;
  // `x == x` is true wherever the track x has a row, so x is its own mask.
  const isInsideOneTrack =
    condition.kind === "apply" &&
    condition.operator === "==" &&
    inputs.length === 1 &&
    condition.args.every(({ kind }) => kind === "input");
  if (isInsideOneTrack && only?.kind !== "channel") return only;
  return keepsBounds ? undefined : runs(when(condition, 1));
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
