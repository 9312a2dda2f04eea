import { remember } from "../../../base/support/collections.js";
import type { Report } from "../../../language/ir/report.js";
import { dependenciesOf, type Track, type TrackOf } from "../../../language/ir/track.js";
import { type Binning, type Consumer, type OperatorDraft, type Product, productOf } from "./operators.js";
import type { Optimisations } from "./optimisations.js";
import { histogramsOf, TrackIndex } from "./track-index.js";

/** A strategy. It takes the open work that it can do, and adds operators for it, or improves those of an earlier rule. */
export type Rule = (graph: GraphDraft, optimisations: Optimisations) => void;

/** The graph while the rules are building it. */
export class GraphDraft {
  readonly addedTracks = new Map<string, Track[]>();
  index: TrackIndex;
  private readonly byId = new Map<string, OperatorDraft>();
  private readonly rewritten = new Map<Product, Consumer>();

  constructor(private readonly report: Report) {
    this.index = new TrackIndex(report, this.addedTracks);
  }

  get operators(): OperatorDraft[] {
    return [...this.byId.values()];
  }

  get histograms(): Binning[] {
    return this.report.definitions.flatMap(histogramsOf);
  }

  /** The histograms that no operator provides yet. */
  get openHistograms(): Binning[] {
    return this.notProvided(this.histograms);
  }

  /** The tracks that have to be computed, and that no operator provides yet. */
  get openTracks(): Track[] {
    return this.notProvided(this.index.tracks.filter((track) => dependenciesOf(track).length > 0));
  }

  /** The keys of the tracks that other tracks are computed from, or that a rule has added. */
  get neededKeys(): Set<string> {
    const needed = [...this.index.tracks.flatMap(dependenciesOf), ...[...this.addedTracks.values()].flat()];
    return new Set(needed.map(({ key }) => key));
  }

  /** The open reductions that nothing else is computed from. */
  get finalReductions(): TrackOf<"reduce">[] {
    const { neededKeys } = this;
    return this.openTracks.filter((track) => track.kind === "reduce").filter(({ key }) => !neededKeys.has(key));
  }

  /** An operator replaces the one that has its id. */
  put(...operators: readonly OperatorDraft[]): void {
    for (const operator of operators) this.byId.set(operator.id, operator);
  }

  /** Makes open work of tracks that a rule needs for its consumers, but leaves for a later rule to compute. */
  addTracksFor(wanted: readonly { readonly consumer: Consumer; readonly track: Track }[]): void {
    if (wanted.length === 0) return;
    for (const { consumer, track } of wanted)
      for (const stepId of this.index.stepsOf(consumer)) remember(this.addedTracks, stepId, () => []).push(track);
    this.index = new TrackIndex(this.report, this.addedTracks);
  }

  /** From now on, the open work has this in place of the consumer with the same product. It must give the same result. */
  rewrite(consumer: Consumer): void {
    this.rewritten.set(productOf(consumer), consumer);
  }

  private notProvided<Each extends Consumer>(consumers: readonly Each[]): Each[] {
    const provided = new Set(this.operators.flatMap(({ provides }) => provides));
    return consumers
      .filter((consumer) => !provided.has(productOf(consumer)))
      .map((consumer) => (this.rewritten.get(productOf(consumer)) as Each | undefined) ?? consumer);
  }
}
