import { groupBy } from "../../../base/support/collections.js";
import type { Report } from "../../../language/ir/report.js";
import { GraphDraft, type Rule } from "./graph-draft.js";
import type { Choice, Operator, Product } from "./operators.js";
import type { Optimisations } from "./optimisations.js";
import { connectAndOrder, providersOf } from "./order.js";
import { combinedScan } from "./rules/combined-scan.js";
import { foldedJoin } from "./rules/folded-join.js";
import { groupedScan } from "./rules/grouped-scan.js";
import { runsFirst } from "./rules/runs-first.js";
import { samples } from "./rules/samples.js";
import { sharedStates } from "./rules/shared-states.js";
import { timeline } from "./rules/timeline.js";
import { TrackIndex } from "./track-index.js";

export type { Optimisations };

/** The cheaper strategies choose first. The timeline takes all that is left, and `runsFirst` then improves it. */
const RULES: readonly Rule[] = [samples, groupedScan, foldedJoin, combinedScan, sharedStates, timeline, runsFirst];

/** The optimiser's result: the graph of operators that computes a report, with the index of its tracks. */
export class Schedule extends TrackIndex {
  /** In the order in which they run. */
  readonly operators: readonly Operator[];
  private readonly providers: ReadonlyMap<Product, Operator>;
  private readonly choices: ReadonlyMap<Product, readonly Choice[]>;

  constructor(
    report: Report,
    readonly optimisations: Optimisations = {},
  ) {
    const graph = new GraphDraft(report);
    for (const rule of RULES) rule(graph, optimisations);
    super(report, graph.addedTracks);
    this.operators = connectAndOrder(graph.operators);
    this.providers = providersOf(this.operators);
    this.choices = groupBy(
      this.operators.flatMap(({ choices }) => choices),
      ({ product }) => product,
    );
  }

  providerOf(product: Product): Operator | undefined {
    return this.providers.get(product);
  }

  /** What the operators say about why a product is computed as it is, in the order in which they run. */
  choicesOf(product: Product): Choice[] {
    return (this.choices.get(product) ?? []).map(({ strategy, reason }) => ({ strategy, reason }));
  }
}
