import { at, groupBy } from "../../../base/support/collections.js";
import * as S from "../../../sql/build.js";
import type { Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import { isSampled } from "../optimizer/formula-facts.js";
import type { ScanWork, View } from "../optimizer/operators.js";
import type { ValueRanges } from "../optimizer/value-ranges.js";
import { sampleRows } from "../silver/samples.js";
import { readTracks, TRACK_COLUMNS } from "./read.js";

/** One trip of a channel's samples through a scan. It serves the whole channel, a masked view of it, or one of each. */
export interface Pass {
  readonly ranges: ValueRanges;
  readonly whole: View | undefined;
  readonly masked: View | undefined;
  /** The `node` of its rows on their way, which is that of its first view. */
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

/** The rows of the passes' channels. For `through`, see `sampleRows`. */
export function rowsToScan(
  lowering: Lowering,
  passes: readonly Pass[],
  through?: readonly [Table, readonly string[]],
): Query {
  const tracks = passes.map(({ ranges }) => ranges.channel);
  if (scansSamples(passes)) return sampleRows(lowering, tracks, through);
  const [owners, names = []] = through ?? [];
  return S.select([...TRACK_COLUMNS.map((name) => `s.${name}`), ...names.map((name) => `r.${name}`)], {
    from: [readTracks(lowering, tracks), "s"],
    joins: [owners && { ...S.join(owners, "r", S.matching("r", "s", "node", "container_id")), isSmall: true }],
  });
}
