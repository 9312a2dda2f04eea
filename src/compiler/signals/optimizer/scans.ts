import { at, remember } from "../../../base/support/collections.js";
import { type Formula, inputsOf, when } from "../../../language/ir/formula.js";
import { formulasOf, type Histogram } from "../../../language/ir/report.js";
import { isPerContainer, needsDistribution, runs, type Track, type TrackOf } from "../../../language/ir/track.js";
import { needsAnInput, onlyChannelOf } from "./formula-facts.js";
import { amountOf, Probes } from "./probes.js";

/** Rows that do not overlap, to which a channel's samples are clipped. */
export interface Mask {
  readonly track: Track;
  /** Each row is summed up by itself. */
  readonly perInstance: boolean;
}

/** One channel, whole or within a mask, and the cells into which a scan groups it. */
export interface View {
  readonly probes: Probes;
  readonly mask?: Mask;
}

/** What a scan computes, and from which channel and mask. A histogram's weight has lost the mask's condition. */
export interface Fit<Consumer> {
  readonly consumer: Consumer;
  readonly channel: Track;
  readonly mask?: Mask;
}

/** The work that one pass over the samples does without sorting them. */
export class ScanWork {
  /** By step id. */
  readonly histograms = new Map<string, { readonly histogram: Histogram; readonly view: View }>();
  /** By key. */
  readonly reductions = new Map<string, { readonly track: TrackOf<"reduce">; readonly view: View }>();
  private readonly byKey = new Map<string, View>();

  /** The `inspected` channels are read whole, whether anything is computed from them or not. */
  constructor(
    readonly name: string,
    inspected: readonly Track[],
    histograms: readonly Fit<Histogram>[],
    reductions: readonly Fit<TrackOf<"reduce">>[],
  ) {
    for (const channel of inspected) this.viewOf(channel, undefined);
    for (const { consumer, channel, mask } of histograms) {
      const view = this.viewOf(channel, mask);
      this.histograms.set(consumer.stepId, { histogram: consumer, view });
      for (const { value, edges } of consumer.axes) view.probes.split(value, edges);
      view.probes.addUp(consumer.weight.value);
    }
    for (const { consumer, channel, mask } of reductions) {
      const view = this.viewOf(channel, mask);
      this.reductions.set(consumer.key, { track: consumer, view });
      view.probes.addUp(consumer.of).exact ||= needsDistribution(consumer.statistic);
    }
  }

  get views(): View[] {
    return [...this.byKey.values()];
  }

  private viewOf(channel: Track, mask: Mask | undefined): View {
    const key = [channel.key, mask?.track.key, mask?.perInstance].join();
    return remember(this.byKey, key, () => ({ probes: new Probes(channel), mask }));
  }
}

export function fitHistogram(histogram: Histogram): Fit<Histogram> | undefined {
  const whole = onlyChannelOf(...formulasOf(histogram));
  if (whole) return { consumer: histogram, channel: whole };
  const { axes, weight } = histogram;
  if (weight.value.kind !== "apply" || weight.value.operator !== "when") return undefined;
  const consumer = { ...histogram, weight: { ...weight, value: amountOf(weight.value) } };
  const channel = onlyChannelOf(...formulasOf(consumer));
  const track = maskOf(at(weight.value.args, 0), weight.per === "piece");
  // A value that stands in for missing samples would count throughout the mask.
  const endsWithSamples = [...axes, consumer.weight].some(({ value }) => needsAnInput(value));
  return channel && track && endsWithSamples ? { consumer, channel, mask: { track, perInstance: false } } : undefined;
}

export function fitReduction(track: Track): Fit<TrackOf<"reduce">> | undefined {
  const channel = track.kind === "reduce" && onlyChannelOf(track.of);
  if (!channel || track.over.mayOverlap) return undefined;
  if (track.over.kind === "always") return { consumer: track, channel };
  if (!needsAnInput(track.of)) return undefined;
  return { consumer: track, channel, mask: { track: track.over, perInstance: true } };
}

/** Rows that cover just the time in which `condition` is true. With `keepsBounds`, none may have been joined. */
function maskOf(condition: Formula, keepsBounds: boolean): Track | undefined {
  const inputs = inputsOf(condition);
  if (inputs.some(({ mayOverlap }) => mayOverlap) || !needsAnInput(condition)) return undefined;
  // Its rows would span all time, which cannot be cut into buckets.
  if (inputs.every(isPerContainer)) return undefined;
  const [only] = inputs;
  const isInside =
    condition.kind === "apply" &&
    condition.operator === "==" &&
    inputs.length === 1 &&
    condition.args.every(({ kind }) => kind === "input");
  if (isInside && only?.kind !== "channel") return only;
  return keepsBounds ? undefined : runs(when(condition, 1));
}
