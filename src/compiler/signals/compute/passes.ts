import { at, groupBy } from "../../../base/support/collections.js";
import type { Query } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import { isSampled } from "../optimizer/formula-facts.js";
import type { ScanWork, View } from "../optimizer/operators.js";
import type { ValueRanges } from "../optimizer/value-ranges.js";
import { type Owners, ownedRows, sampleRows } from "../silver/samples.js";
import { readTracks } from "./read.js";

/** One trip of a channel's samples through a scan. It serves the whole channel, a masked view of it, or one of each. */
export interface Pass {
  readonly ranges: ValueRanges;
  readonly whole: View | undefined;
  readonly masked: View | undefined;
  /** The `node` that its rows have until they are summarised. It is that of the whole channel's view, if it has one. */
  readonly node: number;
}

/** The `node` of each view's summaries. A whole channel keeps its own number, and masked views count down from -1. */
export function viewNumbers({ schedule }: Lowering, { views }: ScanWork): (view: View) => number {
  const masked = new Map(views.filter(({ mask }) => mask).map((view, index) => [view, -index - 1]));
  return (view) => masked.get(view) ?? schedule.numberOf(view.ranges.channel);
}

/** Views that have the very same value ranges share a pass. */
export function passesOf(lowering: Lowering, scan: ScanWork): Pass[] {
  const numberOf = viewNumbers(lowering, scan);
  return [...groupBy(scan.views, ({ ranges }) => ranges)].map(([ranges, views]) => {
    const whole = views.find(({ mask }) => !mask);
    return { ranges, whole, masked: views.find(({ mask }) => mask), node: numberOf(whole ?? at(views, 0)) };
  });
}

/** A scan reads either channels from silver, or tracks that have been computed. */
export const scansSamples = (passes: readonly Pass[]): boolean => isSampled(at(passes, 0).ranges.channel);

/** The rows of the passes' channels. */
export function rowsToScan(lowering: Lowering, passes: readonly Pass[], owners?: Owners): Query {
  const tracks = passes.map(({ ranges }) => ranges.channel);
  return scansSamples(passes) ? sampleRows(lowering, tracks, owners) : ownedRows(readTracks(lowering, tracks), owners);
}
