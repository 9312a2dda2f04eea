import type { Binning, Scanned, ScanWork } from "../optimizer/operators.js";
import { amountOf, quantityIndexOf } from "../optimizer/value-ranges.js";
import { POOL_PARTS } from "./pools.js";
import { WHOLE_CONTAINER } from "./reductions.js";
import type { Part } from "./statistics.js";

// The columns of a scan's summaries.

/** A quantity has data either throughout a value range or nowhere in it, so these parts are the same for every quantity. */
const SHARED_PARTS: readonly Part[] = ["ticks", "pieces", "first_at", "last_at"];

/** A column of the summaries: one part of the quantity at this position. */
export type SummaryColumn = readonly [part: Part, quantity: number];

export const nameOf = ([part, quantity]: SummaryColumn): string =>
  SHARED_PARTS.includes(part) ? part : `${part}_${quantity + 1}`;

/** The columns that a histogram or a pool is added up from. */
export function columnsOfBinning(scanned: Scanned<Binning>): SummaryColumn[] {
  const [, quantity] = weightColumn(scanned);
  const hasValues = scanned.consumer.pool && amountOf(scanned.consumer.weight.value).kind !== "constant";
  return hasValues ? POOL_PARTS.map((part) => [part, quantity]) : [weightColumn(scanned)];
}

export function weightColumn({ consumer: { weight }, view }: Scanned<Binning>): SummaryColumn {
  if (amountOf(weight.value).kind === "constant") return ["ticks", 0];
  return [weight.per === "tick" ? "area" : "value_sum", quantityIndexOf(view.ranges, weight.value)];
}

/** The columns that tell instances apart, if the summaries have them. */
export const instanceColumns = ({ views }: ScanWork): string[] =>
  views.some(({ mask }) => mask?.perInstance) ? Object.keys(WHOLE_CONTAINER) : [];
