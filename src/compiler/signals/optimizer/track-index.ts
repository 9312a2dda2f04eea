import { present, remember, unique } from "../../../base/support/collections.js";
import { definitionKey, tracksOf } from "../../../language/definitions/kinds.js";
import { inputsOf } from "../../../language/ir/formula.js";
import { type Definition, definitionsOf, type Report } from "../../../language/ir/report.js";
import { varyingKeysOf } from "../../../language/ir/summary.js";
import { closureOf, type Track } from "../../../language/ir/track.js";
import { isSampled } from "./formula-facts.js";
import { type Binning, type Consumer, isHistogram } from "./operators.js";

/** Lists the tracks that a report needs, and gives each a number, a name and its users. */
export class TrackIndex {
  /** Every track that a definition needs, dependencies first. */
  readonly tracks: readonly Track[];
  /** Those of the tracks that are sampled channels. */
  readonly channels: readonly Track[];
  private readonly numbers = new Map<string, number>();
  private readonly names = new Map<string, string>();
  private readonly users = new Map<string, Definition[]>();

  /** `addedTracks` holds, by step id, what a strategy computes for a definition beyond the definition's own tracks. */
  constructor(
    readonly report: Report,
    private readonly addedTracks: ReadonlyMap<string, readonly Track[]>,
  ) {
    const { signals, definitions, channels, filters } = report;
    this.tracks = closureOf(definitions.flatMap((definition) => this.rootsOf(definition)));
    this.channels = this.tracks.filter(isSampled);
    for (const { key } of [...channels.map(({ track }) => track), ...this.tracks, ...inputsOf(...filters)])
      remember(this.numbers, key, () => this.numbers.size + 1);
    for (const { name, term } of signals) {
      if (term.formula.kind === "input") remember(this.names, term.formula.track.key, () => name);
    }
    for (const { name, term } of signals.filter(({ term }) => term.type.shape === "list")) {
      for (const [index, { formula }] of term.args.entries())
        if (formula.kind === "input") remember(this.names, formula.track.key, () => `item ${index + 1} of ${name}`);
    }
    for (const { name, instances } of definitionsOf(definitions, "event"))
      remember(this.names, instances.key, () => name);
    for (const definition of definitions) {
      for (const { key } of this.tracksFor(definition)) remember(this.users, key, () => []).push(definition);
    }
  }

  /** Every track that is read or computed for a definition, dependencies first. */
  tracksFor(definition: Definition): Track[] {
    return closureOf(this.rootsOf(definition));
  }

  /** The value of the column `node`, which tells a track's rows from the others in one table. */
  numberOf({ key }: Track): number {
    return present(this.numbers.get(key));
  }

  /** The name of the signal or event that a track is, or else of the first definition that needs it. */
  nameOf({ key, kind }: Track): string {
    return this.names.get(key) ?? this.users.get(key)?.[0]?.name ?? kind;
  }

  usersOf({ key }: Track): readonly Definition[] {
    return present(this.users.get(key));
  }

  /** The step ids of the definitions that need any of these. */
  stepsUsing(tracks: readonly Track[]): string[] {
    return unique(tracks.flatMap((track) => this.usersOf(track).map(({ stepId }) => stepId)));
  }

  stepsOf(consumer: Consumer): string[] {
    return isHistogram(consumer) ? [consumer.stepId] : this.stepsUsing([consumer]);
  }

  private rootsOf(definition: Definition): Track[] {
    return [...tracksOf(definition), ...(this.addedTracks.get(definition.stepId) ?? [])];
  }
}

/** The histograms that operators must add up for a definition. The other kinds make their facts from tracks alone. */
export function histogramsOf(definition: Definition): Binning[] {
  const owner = { definitionKey: definitionKey(definition), stepId: definition.stepId, name: definition.name };
  switch (definition.kind) {
    case "histogram":
    case "histogram2d":
      return [{ ...owner, kind: definition.kind, axes: definition.axes, weight: definition.weight }];
    case "summary": {
      const axes = varyingKeysOf(definition);
      return definition.pools
        .filter(({ isPerContainer }) => !isPerContainer)
        .map(({ hash, keeps, value }) => ({
          ...owner,
          kind: "pool",
          axes,
          weight: { value, per: "tick" },
          pool: { hash, keeps },
        }));
    }
    case "event":
    case "stats":
    case "values":
    case "channel":
    case "check":
    case "instance_check":
      return [];
  }
}
