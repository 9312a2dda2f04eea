import { at } from "../../../../base/support/collections.js";
import { type Formula, inputsOf, when } from "../../../../language/ir/formula.js";
import { isPerContainer, runs, type Track, type TrackOf } from "../../../../language/ir/track.js";
import { needsAnInput } from "../formula-facts.js";
import type { GraphDraft } from "../graph-draft.js";
import type { Binning, Consumer, Mask } from "../operators.js";
import { amountOf } from "../value-ranges.js";

// Turns the event or condition that limits a consumer into a mask, so that a scan can compute the consumer.

export interface Masked<Computed extends Consumer> {
  /** It is without the condition that the mask stands for. */
  readonly consumer: Computed;
  readonly mask: Mask;
}

export function maskedHistogram(histogram: Binning): Masked<Binning> | undefined {
  const { axes, weight } = histogram;
  if (weight.value.kind !== "apply" || weight.value.operator !== "when") return undefined;
  const consumer = { ...histogram, weight: { ...weight, value: amountOf(weight.value) } };
  const track = maskOf(at(weight.value.args, 0), weight.per === "piece");
  // A value that stands in for missing samples would count throughout the mask, but a scan sees only the samples.
  const endsWithSamples = [...axes, consumer.weight].some(({ value }) => needsAnInput(value));
  return track && endsWithSamples ? { consumer, mask: { track, perInstance: false } } : undefined;
}

export function maskedReduction(reduction: TrackOf<"reduce">): Masked<TrackOf<"reduce">> | undefined {
  const { of, over, statistic } = reduction;
  if (over.kind !== "always")
    return over.mayOverlap || !needsAnInput(of)
      ? undefined
      : { consumer: reduction, mask: { track: over, perInstance: true } };
  // Only a scan for each instance clips the starts of samples.
  if (of.kind !== "apply" || of.operator !== "when" || statistic.startsWith("until_")) return undefined;
  const consumer = { ...reduction, of: amountOf(of) };
  const track = maskOf(at(of.args, 0), statistic === "sum" || statistic === "count");
  return track && needsAnInput(consumer.of) ? { consumer, mask: { track, perInstance: false } } : undefined;
}

/** Makes open work of the masks that no definition has as a track of its own. */
export function addMasks(graph: GraphDraft, all: readonly { consumer: Consumer; mask?: Mask }[]): void {
  graph.addTracksFor(all.flatMap(({ consumer, mask }) => (mask ? [{ consumer, track: mask.track }] : [])));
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
