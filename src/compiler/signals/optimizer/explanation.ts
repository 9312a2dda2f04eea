import { uniqueBy } from "../../../base/support/collections.js";
import { inputsOf } from "../../../language/ir/formula.js";
import { type Definition, formulasOf } from "../../../language/ir/report.js";
import { closureOf, dependenciesOf, type Track } from "../../../language/ir/track.js";
import { isSampled } from "./formula-facts.js";
import type { Consumer } from "./runs-first.js";
import type { View } from "./scans.js";
import type { Schedule } from "./schedule.js";

export interface Choice {
  readonly strategy: "grouped_scan" | "folded_join" | "runs_first" | "timeline";
  readonly reason: string;
}

/** The strategies that compute a definition, from its inputs to its result, and why each was chosen. */
export function choicesFor(schedule: Schedule, definition: Definition): Choice[] {
  const names = (tracks: readonly Track[]): string => tracks.map((track) => schedule.nameOf(track)).join(", ");
  const ofView = ({ probes, mask }: View): Choice =>
    mask
      ? {
          strategy: "folded_join",
          reason: `it needs only ${names([probes.channel])}, whose samples are joined unsorted to the instances`,
        }
      : { strategy: "grouped_scan", reason: `it needs only ${names([probes.channel])}, in any order` };

  const ofTimeline = (consumer: Consumer): Choice[] => {
    const inputs = "axes" in consumer ? inputsOf(...formulasOf(consumer)) : dependenciesOf(consumer);
    const coarse = schedule.runsFirst.of(consumer);
    const sorted = inputs.filter((track) => isSampled(track) && !coarse.some(({ key }) => key === track.key));
    const choices: Choice[] = [];
    if (coarse.length > 0) {
      const reason = `it sees only bins or conditions of ${names(coarse)}, so like samples are joined into runs`;
      choices.push({ strategy: "runs_first", reason });
    }
    if (sorted.length > 0)
      choices.push({ strategy: "timeline", reason: `it sorts the samples of ${names(sorted)} to ${needOf(consumer)}` });
    return choices.length > 0 ? choices : [{ strategy: "timeline", reason: "it sorts earlier results or points" }];
  };

  const ofTrack = (track: Track): Choice[] => {
    const view = schedule.scanOf(track)?.reductions.get(track.key)?.view;
    if (view) return [ofView(view)];
    return schedule.levelOf(track) > 0 ? ofTimeline(track) : [];
  };
  const choices = closureOf(schedule.rootsOf(definition)).flatMap(ofTrack);
  if ("axes" in definition) {
    const view = schedule.scanOf(definition)?.histograms.get(definition.stepId)?.view;
    choices.push(...(view ? [ofView(view)] : ofTimeline(definition)));
  }
  return uniqueBy(choices, ({ reason }) => reason);
}

function needOf(consumer: Consumer): string {
  if ("axes" in consumer) return "pair them with other inputs";
  if (consumer.kind === "reshape" || consumer.kind === "grid") return "see their bounds or neighbours";
  if (consumer.kind !== "reduce" || inputsOf(consumer.of).length > 1)
    return "compute with their values in order of time";
  return consumer.over.mayOverlap
    ? "share them among overlapping instances"
    : "give a later step a value for each instance";
}
