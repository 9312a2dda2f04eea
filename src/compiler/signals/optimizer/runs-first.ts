import { at, remember, uniqueBy } from "../../../base/support/collections.js";
import { apply, constant, type Formula, inputsOf } from "../../../language/ir/formula.js";
import type { Histogram } from "../../../language/ir/report.js";
import type { Track } from "../../../language/ir/track.js";
import { isSampled, needsAnInput, onlyChannelOf, preconditionsOf, userCallsOf } from "./formula-facts.js";
import { Probes } from "./probes.js";

/** What the timeline computes. */
export type Consumer = Track | Histogram;

/** A channel whose neighbouring samples are joined into runs where no consumer can tell them apart. */
export interface Coarsened {
  readonly probes: Probes;
  /** No consumer has a use for a sample unless one of these is true. */
  readonly uses: Map<string, Formula>;
}

/** A value, and the bin edges that are all that matters of it, if so. */
interface Use {
  readonly value: Formula;
  readonly edges?: readonly number[];
}

/** Beyond this, testing each sample costs more than sorting those that nothing uses. */
const MOST_FILTERS = 8;

const keyOf = (consumer: Consumer): string => ("stepId" in consumer ? consumer.stepId : consumer.key);

/** Finds the consumers that see only a channel's bin or the truth of conditions on it, and so can read its runs. */
export class RunsFirst {
  private readonly byChannel = new Map<string, Coarsened>();
  private readonly byConsumer = new Map<string, Track[]>();

  constructor(consumers: readonly Consumer[]) {
    for (const consumer of consumers) this.byConsumer.set(keyOf(consumer), this.coarsen(usesOf(consumer)));
  }

  get channels(): Coarsened[] {
    return [...this.byChannel.values()];
  }

  /** The channels whose runs `consumer` reads in place of their samples. */
  of(consumer: Consumer): readonly Track[] {
    return this.byConsumer.get(keyOf(consumer)) ?? [];
  }

  private coarsen(uses: readonly Use[]): Track[] {
    const formulas = uses.map(({ value }) => value);
    // A function that fails would take every step that reads runs with it.
    if (userCallsOf(formulas).length > 0) return [];
    const splits = new Map<string, ((probes: Probes) => void)[]>();
    const exact = new Set<string>();
    const seen = new Set<string>();
    const visit = ({ value, edges }: Use): void => {
      const channel = onlyChannelOf(value);
      if (channel && (edges || value.type === "boolean")) {
        const split = (probes: Probes): void => (edges ? probes.split(value, edges) : probes.splitByTruth(value));
        remember(splits, channel.key, () => []).push(split);
      } else if (value.kind === "input") exact.add(value.track.key);
      else if (value.kind === "apply" && !seen.has(value.key + edges)) {
        seen.add(value.key + edges);
        for (const [index, arg] of value.args.entries())
          visit({ value: arg, edges: value.operator === "when" && index === 1 ? edges : undefined });
      }
    };
    uses.forEach(visit);

    const channels = inputsOf(...formulas).filter((track) => isSampled(track) && !exact.has(track.key));
    const preconditions = formulas.flatMap(preconditionsOf).filter(needsAnInput);
    for (const channel of channels) {
      const own = remember(this.byChannel, channel.key, () => ({ probes: new Probes(channel), uses: new Map() }));
      for (const split of splits.get(channel.key) ?? []) split(own.probes);
      const tests = preconditions.filter((test) => onlyChannelOf(test)?.key === channel.key);
      const use = joined("and", tests);
      own.uses.set(use.key, use);
    }
    return channels;
  }
}

/** True for the samples that have to be kept. */
export function filterOf({ uses }: Coarsened): Formula {
  const all = [...uses.values()];
  return joined("or", all.length > MOST_FILTERS || all.some(({ kind }) => kind === "constant") ? [] : all);
}

/** Of no conditions, true. */
function joined(operator: "and" | "or", conditions: readonly Formula[]): Formula {
  const distinct = uniqueBy(conditions, ({ key }) => key);
  if (distinct.length === 0) return constant(true);
  return distinct.length === 1 ? at(distinct, 0) : apply(operator, ...distinct);
}

/** None for a consumer that sees the bounds of samples. */
function usesOf(consumer: Consumer): Use[] {
  if ("axes" in consumer) return consumer.weight.per === "tick" ? [...consumer.axes, consumer.weight] : [];
  if (consumer.kind === "runs") return [{ value: consumer.of }];
  return consumer.kind === "reduce" && !["sum", "count"].includes(consumer.statistic) ? [{ value: consumer.of }] : [];
}
