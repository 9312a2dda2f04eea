import { remember } from "../../base/support/collections.js";
import { inputsOf } from "../ir/formula.js";
import { isCoded, isNumberAsText, labelsIn } from "../ir/labels.js";
import { closureOf } from "../ir/track.js";
import type { Application } from "./evaluator.js";

/** The labels that only silver can give to a channel, and that the report compares it with, by the key of its track. */
export function comparedLabels(applications: readonly Application[]): Map<string, Set<string>> {
  const byTrack = new Map<string, Set<string>>();
  for (const { name, args } of applications) {
    const states = ["==", "!=", "in"].includes(name) ? args.find(isCoded) : undefined;
    if (!states) continue;
    const [channel, other] = closureOf(inputsOf(states.formula)).filter(
      (track) => track.kind === "channel" && track.selector.hasStates,
    );
    if (!channel || other) continue;
    const own = labelsIn(states);
    const compared = args.flatMap((arg) => (arg.type.shape === "list" ? arg.args : arg));
    for (const { constant } of compared)
      if (typeof constant === "string" && !own.includes(constant) && !isNumberAsText(constant))
        remember(byTrack, channel.key, () => new Set()).add(constant);
  }
  return byTrack;
}
