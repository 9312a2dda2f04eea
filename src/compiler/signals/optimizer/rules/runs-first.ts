import { at, remember, unique, uniqueBy } from "../../../../base/support/collections.js";
import { apply, constant, type Formula, inputsOf } from "../../../../language/ir/formula.js";
import type { Track } from "../../../../language/ir/track.js";
import { isSampled, needsAnInput, onlyChannelOf, preconditionsOf, userCallsOf } from "../formula-facts.js";
import type { Rule } from "../graph-draft.js";
import {
  type Consumer,
  type OperatorDraft,
  type Product,
  productOf,
  resultOf,
  rowsOf,
  type Sorted,
  type StretchedChannel,
} from "../operators.js";
import type { TrackIndex } from "../track-index.js";
import { classify, type Use, usesOf } from "../uses.js";
import { splitAt, splitByTruth, undividedRanges, type ValueRanges } from "../value-ranges.js";
import { timelineHistograms, timelineLevel } from "./timeline.js";

const ID = "runs";
/** With more conditions than this, testing each sample costs more than sorting the samples that nothing uses. */
const MOST_FILTERS = 8;

/** What the consumers found so far want of one channel. */
interface Demand {
  readonly ranges: ValueRanges;
  /** For each consumer, a condition without which it has no use for a sample. */
  readonly conditions: Formula[];
}

/**
 * A consumer on the timeline that sees only a channel's bin, or the truth of conditions on it, need not sort every
 * sample. One sort for all such consumers joins touching like samples into stretches, and the timeline reads those.
 */
export const runsFirst: Rule = (graph, { runsFirst: isOn = true }) => {
  if (!isOn) return;
  const { index, operators } = graph;
  const levels = operators.filter((operator) => operator.kind === "timeline_level").sort((a, b) => a.level - b.level);
  const histograms = operators.filter((operator) => operator.kind === "timeline_histograms");
  const onTimeline = [...levels.flatMap(({ tracks }) => tracks), ...histograms.flatMap((each) => each.histograms)];
  const demands = new Map<string, Demand>();
  const stretched = new Map<Product, Track[]>(
    onTimeline.map(({ consumer }) => [productOf(consumer), addDemands(demands, usesOf(consumer))]),
  );
  if (demands.size === 0) return;

  const readers: Sorted<Consumer>[] = [];
  const rebuild = <Computed extends Consumer>(
    before: readonly Sorted<Computed>[],
    operatorOf: (after: readonly Sorted<Computed>[]) => OperatorDraft,
  ): void => {
    const after = before.map(({ consumer }) => ({ consumer, stretched: stretched.get(productOf(consumer)) ?? [] }));
    const own = after.filter((each) => each.stretched.length > 0);
    if (own.length === 0) return;
    readers.push(...own);
    const operator = operatorOf(after);
    graph.put({ ...operator, needs: [...operator.needs, resultOf(ID)] });
  };
  for (const { level, tracks } of levels) rebuild(tracks, (after) => timelineLevel(index, level, after));
  for (const each of histograms) rebuild(each.histograms, (after) => timelineHistograms(index, after));
  const channels = [...demands.values()].map(({ ranges, conditions }) => ({ ranges, filter: filterOf(conditions) }));
  graph.put(stretchesOperator(index, channels, readers));
};

function stretchesOperator(
  index: TrackIndex,
  channels: readonly StretchedChannel[],
  readers: readonly Sorted<Consumer>[],
): OperatorDraft {
  return {
    kind: "stretches",
    channels,
    id: ID,
    purpose: "Join neighbouring samples that are alike",
    planUnit: {
      id: "runs",
      strategy: "runs_first",
      reason: "These see only bins or conditions of a channel, so its samples are sorted once, and joined into runs.",
    },
    needs: channels.map(({ ranges }) => rowsOf(ranges.channel)),
    provides: [],
    serves: unique(readers.flatMap(({ consumer }) => index.stepsOf(consumer))),
    choices: readers.map(({ consumer, stretched }) => {
      const names = stretched.map((channel) => index.nameOf(channel)).join(", ");
      const reason = `it sees only bins or conditions of ${names}, so like samples are joined into runs`;
      return { product: productOf(consumer), strategy: "runs_first", reason };
    }),
  };
}

/** Finds the channels whose stretches will do for one consumer, adds what it wants of them to `demands`, and lists them. */
function addDemands(demands: Map<string, Demand>, uses: readonly Use[]): Track[] {
  const formulas = uses.map(({ value }) => value);
  // A user's function that fails would take every step that reads stretches with it.
  if (userCallsOf(formulas).length > 0) return [];
  const { rangeUses, exactKeys } = classify(uses);
  const channels = inputsOf(...formulas).filter((track) => isSampled(track) && !exactKeys.has(track.key));
  const preconditions = formulas.flatMap(preconditionsOf).filter(needsAnInput);
  for (const channel of channels) {
    const { ranges, conditions } = remember(demands, channel.key, () => ({
      ranges: undividedRanges(channel),
      conditions: [],
    }));
    for (const { value, edges } of rangeUses.get(channel.key) ?? []) {
      if (edges) splitAt(ranges, value, edges);
      else splitByTruth(ranges, value);
    }
    const own = preconditions.filter((test) => onlyChannelOf(test)?.key === channel.key);
    conditions.push(joined("and", own));
  }
  return channels;
}

/** True for the samples that have to be kept. */
function filterOf(conditions: readonly Formula[]): Formula {
  const distinct = uniqueBy(conditions, ({ key }) => key);
  const keepsAll = distinct.length > MOST_FILTERS || distinct.some(({ kind }) => kind === "constant");
  return joined("or", keepsAll ? [] : distinct);
}

/** Joins the conditions. An empty list gives true. */
function joined(operator: "and" | "or", conditions: readonly Formula[]): Formula {
  const distinct = uniqueBy(conditions, ({ key }) => key);
  if (distinct.length === 0) return constant(true);
  return distinct.length === 1 ? at(distinct, 0) : apply(operator, ...distinct);
}
