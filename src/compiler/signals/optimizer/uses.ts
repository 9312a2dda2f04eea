import { remember } from "../../../base/support/collections.js";
import { type Formula, inputsOf } from "../../../language/ir/formula.js";
import { countsPieces } from "../../../language/ir/track.js";
import { isSampled, onlyChannelOf } from "./formula-facts.js";
import { type Consumer, isHistogram } from "./operators.js";

// How exactly a consumer looks at its inputs.

/** A value that a consumer reads. With `edges`, only its bin among them matters. */
export interface Use {
  readonly value: Formula;
  readonly edges?: readonly number[];
}

/** The list is empty for a consumer that sees the bounds of samples, which stretches would hide. */
export function usesOf(consumer: Consumer): Use[] {
  if (isHistogram(consumer)) {
    const axes = consumer.axes.map(({ value, edges, isExact }) => (isExact ? { value } : { value, edges }));
    return consumer.weight.per === "tick" ? [...axes, consumer.weight] : [];
  }
  if (consumer.kind === "runs") return [{ value: consumer.of }];
  return consumer.kind === "reduce" && !countsPieces(consumer.statistic) ? [{ value: consumer.of }] : [];
}

/** By the keys of tracks: the uses that see only a value range of one channel, and the tracks whose exact value is read. */
export function classify(uses: readonly Use[]): { rangeUses: Map<string, Use[]>; exactKeys: Set<string> } {
  const rangeUses = new Map<string, Use[]>();
  const exactKeys = new Set<string>();
  const seen = new Set<string>();
  const visit = ({ value, edges }: Use): void => {
    const channel = onlyChannelOf(value);
    if (channel && (edges || value.type === "boolean"))
      remember(rangeUses, channel.key, () => []).push({ value, edges });
    else if (value.kind === "input") exactKeys.add(value.track.key);
    else if (value.kind === "apply" && !seen.has(value.key + edges)) {
      seen.add(value.key + edges);
      for (const [index, arg] of value.args.entries())
        visit({ value: arg, edges: value.operator === "when" && index === 1 ? edges : undefined });
    }
  };
  uses.forEach(visit);
  return { rangeUses, exactKeys };
}

/** Whether a formula needs the very values of a channel that it combines with other inputs, so that stretches will not do. */
export function combinesSamples(value: Formula): boolean {
  const inputs = inputsOf(value);
  if (inputs.length < 2 || inputs.some(({ mayOverlap }) => mayOverlap)) return false;
  const { exactKeys } = classify([{ value }]);
  return inputs.some((track) => isSampled(track) && exactKeys.has(track.key));
}
