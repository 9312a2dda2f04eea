import { groupBy, largest, remember, unique } from "../../../../base/support/collections.js";
import { inputsOf } from "../../../../language/ir/formula.js";
import { formulasOf } from "../../../../language/ir/report.js";
import { dependenciesOf, type Track } from "../../../../language/ir/track.js";
import { isSampled } from "../formula-facts.js";
import type { GraphDraft, Rule } from "../graph-draft.js";
import {
  type Binning,
  type Consumer,
  isHistogram,
  type OperatorDraft,
  type Product,
  productOf,
  rowsOf,
  type Sorted,
} from "../operators.js";
import { providersOf } from "../order.js";
import type { TrackIndex } from "../track-index.js";

/** Computes anything, by sorting its inputs onto one time axis. It takes all the work that is still open. */
export const timeline: Rule = (graph) => {
  const { index, openTracks, openHistograms } = graph;
  const levelOf = levelsIn(graph);
  for (const [level, tracks] of groupBy(openTracks, levelOf))
    graph.put(timelineLevel(index, level, tracks.map(fromSamples)));
  if (openHistograms.length > 0) graph.put(timelineHistograms(index, openHistograms.map(fromSamples)));
};

/**
 * An open track lies one level above all that it needs. What an earlier rule provides is as high as the highest level that
 * its plan unit waits for, so that no level both feeds a scan and reads its results.
 */
function levelsIn({ openTracks, operators }: GraphDraft): (track: Track) => number {
  const open = new Map(openTracks.map((track) => [rowsOf(track), track]));
  const providers = providersOf(operators);
  const unitOf = (product: Product): string | undefined => providers.get(product)?.planUnit.id;
  const [ofTracks, ofUnits] = [new Map<Product, number>(), new Map<string, number>()];
  const levelOfUnit = (id: string): number => {
    const needs = operators.filter(({ planUnit }) => planUnit.id === id).flatMap(({ needs }) => needs);
    return largest(needs.filter((need) => unitOf(need) !== id).map(levelOf));
  };
  const levelOf = (product: Product): number => {
    const [track, unit] = [open.get(product), unitOf(product)];
    if (track) return remember(ofTracks, product, () => 1 + largest(dependenciesOf(track).map(rowsOf).map(levelOf)));
    return unit === undefined ? 0 : remember(ofUnits, unit, () => levelOfUnit(unit));
  };
  return (track) => levelOf(rowsOf(track));
}

const fromSamples = <Computed extends Consumer>(consumer: Computed): Sorted<Computed> => ({ consumer, stretched: [] });

export function timelineLevel(index: TrackIndex, level: number, tracks: readonly Sorted<Track>[]): OperatorDraft {
  const earlier = level === 1 ? "no earlier sorted result" : `a result of timeline_${level - 1}`;
  return {
    ...sorting(index, tracks),
    kind: "timeline_level",
    level,
    tracks,
    id: `level_${level}`,
    purpose: `Instances and series at depth ${level}`,
    planUnit: {
      id: `timeline_${level}`,
      strategy: "timeline",
      reason: `These need samples or instances in order of time, and ${earlier}.`,
    },
    serves: index.stepsUsing(tracks.map(({ consumer }) => consumer)),
  };
}

export function timelineHistograms(index: TrackIndex, histograms: readonly Sorted<Binning>[]): OperatorDraft {
  return {
    ...sorting(index, histograms),
    kind: "timeline_histograms",
    histograms,
    id: "timeline_bins",
    purpose: "Add pieces up into bins",
    planUnit: {
      id: "timeline_histograms",
      strategy: "timeline",
      reason: "These histograms or summaries combine several channels or events, which are sorted onto one timeline.",
    },
    serves: unique(histograms.map(({ consumer }) => consumer.stepId)),
  };
}

function sorting(
  index: TrackIndex,
  all: readonly Sorted<Consumer>[],
): Pick<OperatorDraft, "needs" | "provides" | "choices"> {
  return {
    needs: unique(all.flatMap(unstretchedInputs).map(rowsOf)),
    provides: all.map(({ consumer }) => productOf(consumer)),
    choices: all.flatMap((sorted) => {
      const reason = reasonToSort(index, sorted);
      return reason ? [{ product: productOf(sorted.consumer), strategy: "timeline", reason }] : [];
    }),
  };
}

function unstretchedInputs({ consumer, stretched }: Sorted<Consumer>): Track[] {
  const inputs = isHistogram(consumer) ? inputsOf(...formulasOf(consumer)) : dependenciesOf(consumer);
  return inputs.filter((track) => !stretched.some(({ key }) => key === track.key));
}

/** Undefined if all its channels come as stretches, which the rule `runsFirst` explains. */
function reasonToSort(index: TrackIndex, sorted: Sorted<Consumer>): string | undefined {
  const names = unstretchedInputs(sorted)
    .filter(isSampled)
    .map((channel) => index.nameOf(channel));
  if (names.length > 0) return `it sorts the samples of ${names.join(", ")} to ${aimOf(sorted.consumer)}`;
  return sorted.stretched.length > 0 ? undefined : "it sorts earlier results or points";
}

function aimOf(consumer: Consumer): string {
  if (isHistogram(consumer)) return "pair them with other inputs";
  if (["reshape", "grid", "swings"].includes(consumer.kind)) return "see their bounds or neighbours";
  if (consumer.kind !== "reduce" || inputsOf(consumer.of).length > 1)
    return "compute with their values in order of time";
  return consumer.over.mayOverlap
    ? "share them among overlapping instances"
    : "give a later step a value for each instance";
}
