import { unique } from "../../../base/support/collections.js";
import type { Definition } from "../../../language/ir/report.js";
import { CHANNEL } from "./channel.js";
import { CHECK } from "./check.js";
import type { Descriptor } from "./descriptor.js";
import { EVENT } from "./event.js";
import { HISTOGRAM, HISTOGRAM_2D } from "./histogram.js";
import { INSTANCE_CHECK } from "./instance-check.js";
import { STATS, VALUES } from "./statistics.js";
import { SUMMARY } from "./summary.js";

type Kind = Definition["kind"];

/** Tables, and the queries within a statement, follow this order. */
const DESCRIPTORS = {
  event: EVENT,
  check: CHECK,
  instance_check: INSTANCE_CHECK,
  histogram: HISTOGRAM,
  histogram2d: HISTOGRAM_2D,
  stats: STATS,
  values: VALUES,
  summary: SUMMARY,
  channel: CHANNEL,
} satisfies { [K in Kind]: Descriptor<Definition & { kind: K }> };

/** The names under which the descriptors list their fact tables. */
export type FactRole = {
  [K in keyof typeof DESCRIPTORS]: keyof (typeof DESCRIPTORS)[K]["facts"];
}[keyof typeof DESCRIPTORS];

/**
 * The descriptor of each kind. TypeScript cannot see that `KINDS[definition.kind]` takes that very definition, so this
 * type says that each takes any. Give a descriptor only definitions of its own kind.
 */
export const KINDS = DESCRIPTORS as unknown as Readonly<Record<Kind, Descriptor<Definition>>>;

export const ALL_KINDS = Object.keys(DESCRIPTORS) as readonly Kind[];

/** The parts that `pick` takes from the descriptors, each once, with the definitions of the kinds that have it. */
export function partsFor<Part>(
  definitions: readonly Definition[],
  pick: (descriptor: Descriptor<Definition>) => readonly Part[],
): [Part, Definition[]][] {
  return unique(ALL_KINDS.flatMap((kind) => pick(KINDS[kind])))
    .map((part): [Part, Definition[]] => [part, definitions.filter(({ kind }) => pick(KINDS[kind]).includes(part))])
    .filter(([, own]) => own.length > 0);
}
