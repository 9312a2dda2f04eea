import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { Span } from "../../base/diagnostics/source.js";
import type { Context, Naming } from "../analysis/context.js";
import type { PropertyTable } from "../analysis/properties.js";
import type { Placed } from "../analysis/scope.js";
import type { Formula } from "../ir/formula.js";
import type { Definition, Event, Histogram, InstanceCheck, Statistics, Summary } from "../ir/report.js";
import type { Term } from "../ir/term.js";
import type { Track } from "../ir/track.js";
import type { Declaration } from "../syntax/tree.js";

export type DefinitionOf<Kind extends Definition["kind"]> = Definition & { readonly kind: Kind };

/**
 * All that the language and the editor need to know about one kind of definition. `Source` is the declaration that it
 * is made from. How its results are stored and drawn is the compiler's business.
 */
export interface DefinitionKind<Defined extends Definition = Definition, Source extends Placed = Placed> {
  /** This text enters every definition hash of the kind, so it must never change. */
  readonly kind: Defined["kind"];
  readonly syntax: DefinitionSyntax<Source["declaration"]["kind"]>;
  readonly properties: PropertyTable;
  /**
   * Two definitions of one family must not have the same id, since they share an id column in gold. The number is
   * stored in the state table, so it must never change.
   */
  readonly idFamily: bigint;
  /** What stands before the name in a step id, such as `event` in `event:high_rpm`. Step ids are stored too. */
  readonly stepPrefix: string;
  /** Checks a declaration and builds its definition. What it passes to `context.identify` decides the hash. */
  analyse(context: Context, source: Source, naming: Naming): Defined;
  /** The tracks that must be computed before its results can be stored. */
  tracks(definition: Defined): Track[];
  /** The formulas that turn those tracks into its rows. If a statement fails, a run looks in them for the cause. */
  formulas(definition: Defined): readonly Formula[];
  /** The event whose instances it is computed for, if it names one. */
  event(definition: Defined): Event | undefined;
  /** Settings that are no part of the hash, but make two definitions with one hash worth having both. */
  settingsOutsideHash(definition: Defined): readonly (string | number | boolean)[];
  /** The unit of its results, which an editor shows. */
  resultUnit(definition: Defined): string | null;
  /** Undefined if a test cannot expect its stored results by its name. Events and signals are tested as values. */
  readonly test: ResultTest<Defined> | undefined;
}

/** How a declaration of the kind is written, as far as an editor and the formatter need to know. */
export interface DefinitionSyntax<Keyword extends Declaration["kind"]> {
  readonly keyword: Keyword;
  /** Only for kinds that share their keyword: whether a declaration with this heading is of this kind. */
  readonly matches?: (heading: Heading) => boolean;
  /** Whether inputs follow `of`. A `labelled` input that is not a name goes by its source text in stored rows. */
  readonly inputs: "none" | "unlabelled" | "labelled";
  /** The words before the name of its event. Undefined if it can have none. */
  readonly eventWord: string | undefined;
}

/** What tells kinds with one keyword apart. An editor reads it from text that may not parse yet. */
export interface Heading {
  readonly inputCount: number;
  /** Whether an event follows the name, as in `check name for each e`. */
  readonly hasEvent?: boolean;
}

export interface ResultTest<Defined extends Definition> {
  /** Prepares `expect name = expected`. `span` is the place of what is expected. */
  expect(definition: Defined, expected: Term, span: Span): ExpectedResults;
}

export interface ExpectedResults {
  /** The definition whose stored rows are compared. The runtime must be able to read each kind that is named here. */
  readonly definition: Histogram | Statistics | Summary | InstanceCheck;
  /** The other definitions that must be computed for it. */
  readonly needs: readonly Definition[];
  /** Warnings about expected values that are compared with nothing. */
  readonly warnings: readonly Diagnostic[];
}
