import { meaningOf, type Settings } from "../../base/config/settings.js";
import { type Diagnostic, diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import type { SourceFile } from "../../base/diagnostics/source.js";
import { remember, unique } from "../../base/support/collections.js";
import { redactor } from "../../base/support/redactor.js";
import { didYouMean } from "../../base/support/text.js";
import { type Formula, inputsOf } from "../ir/formula.js";
import type { Reconciliation } from "../ir/reconciliation.js";
import {
  type ChannelUse,
  type Definition,
  type Event,
  type Histogram,
  type Report,
  type Signal,
  type Statistics,
  tracksOf,
} from "../ir/report.js";
import type { Term } from "../ir/term.js";
import { closureOf, type TrackOf } from "../ir/track.js";
import { TYPE } from "../ir/value-type.js";
import { EVENTS } from "../library/builtin.js";
import { Library } from "../library/library.js";
import type { ParsedFile } from "../syntax/parse.js";
import type { Declaration } from "../syntax/tree.js";
import { expectType, isFixed } from "./arguments.js";
import { Context, type Naming, sourceText } from "./context.js";
import { buildChannel, buildCheck, buildEvent } from "./definitions.js";
import { type Application, Evaluator, type Override } from "./evaluator.js";
import { buildFilter, configFilters } from "./filters.js";
import { checkFunctionNames } from "./function-bodies.js";
import { buildHistogram } from "./histograms.js";
import { checkIds } from "./ids.js";
import { ModuleLoader, type ReadFile } from "./modules.js";
import { describeConstant, overrideParam, valuesIn } from "./params.js";
import { AlreadyReported, Problems } from "./problems.js";
import { propertyNames } from "./property-names.js";
import { buildReconciliation } from "./reconcile/reconciliation.js";
import { type Module, type Placed, qualifiedName, type ValueEntry } from "./scope.js";
import { buildStats, buildValues } from "./statistics.js";

export interface AnalysisInput {
  readonly source: SourceFile;
  readonly read: ReadFile;
  readonly settings: Settings;
  /** From the command line. Unlike the config's, which several reports may share, each must exist. */
  readonly params: Readonly<Record<string, unknown>>;
  /** That of an earlier analysis with the same time unit, which saves most of the work. */
  readonly library?: Library;
  /** A faster way to the same tree. */
  readonly parse?: (source: SourceFile) => ParsedFile;
}

const isKind = <Kind extends Declaration["kind"]>(placed: Placed, ...kinds: Kind[]): placed is Placed<Kind> =>
  kinds.includes(placed.declaration.kind as Kind);

/** Turns a file into its report. With errors among the diagnostics, the report lacks what they concern. */
export class Analysis {
  readonly report: Report;
  readonly context: Context;
  readonly tests: Placed<"test">[] = [];
  readonly problems = new Problems();
  readonly root: Module;
  /** The file and all that it imports, by absolute path. */
  readonly modules: ReadonlyMap<string, Module>;
  readonly placed: readonly Placed[];
  /** Every use of a built-in outside the tests. */
  readonly applications: readonly Application[];
  /** The params that are marked `sensitive`. */
  readonly sensitive = new Set<ValueEntry>();
  /** What each aggregation and check was built from. */
  readonly origins = new Map<Definition, Placed>();
  readonly aggregations = new Map<string, Histogram | Statistics>();
  private readonly evaluator: Evaluator;
  private readonly definitions: Definition[] = [];
  private readonly reconciliations: Reconciliation[] = [];
  private readonly events = new Map<ValueEntry, Event | undefined>();
  private readonly signals = new Map<ValueEntry, Signal>();
  private readonly filters: Formula[];
  private readonly usedByFilters = new Set<string>();
  private readonly params: Record<string, string> = {};
  private readonly paramDefaults = new Map<string, Term>();
  private readonly secrets: string[] = [];
  private readonly optionalChannels = new Set<string>();
  private readonly units = new Map<string, string>();

  constructor(
    readonly input: AnalysisInput,
    private readonly replaceSignal: Override = (_, declared) => declared,
  ) {
    const { settings } = input;
    const library = input.library ?? new Library(settings.source.ticksPerSecond);
    this.evaluator = new Evaluator(library, this.problems, (entry, declared) => this.finishValue(entry, declared));
    this.context = new Context(this.evaluator, meaningOf(settings.source), (entry) => this.event(entry));
    this.filters = configFilters(settings.filters);

    const loader = new ModuleLoader(input.read, this.evaluator, this.problems, input.parse);
    this.root = loader.load(input.source);
    this.modules = loader.modules;
    this.placed = loader.placed;
    for (const module of loader.modules.values()) this.declareValues(module);
    for (const placed of loader.placed) {
      const { declaration } = placed;
      const span = "name" in declaration && declaration.name ? declaration.name.span : declaration.span;
      this.problems.attempt(span, () => this.declare(placed));
    }
    this.passOnFilterUses();
    this.checkParamNames([...loader.modules.values()]);
    checkIds(this.definitions, this.problems);
    this.applications = [...this.evaluator.applications];
    this.report = this.reportOf(this.definitions);
  }

  get diagnostics(): Diagnostic[] {
    const redact = redactor(this.secrets);
    return this.problems
      .all()
      .map((each) => ({ ...each, message: redact(each.message), fix: each.fix && redact(each.fix) }));
  }

  reportOf(definitions: readonly Definition[]): Report {
    let channels: ChannelUse[] | undefined;
    const findChannels = (): ChannelUse[] => this.channelUses(definitions);
    return {
      name: this.input.settings.name,
      signals: [...this.signals.values()],
      definitions,
      reconciliations: this.reconciliations,
      // An editor seldom needs them.
      get channels(): ChannelUse[] {
        channels ??= findChannels();
        return channels;
      },
      attributeSpans: this.evaluator.attributeSpans,
      filters: this.filters,
      params: this.params,
      paramDefaults: this.paramDefaults,
      secrets: this.secrets,
    };
  }

  private finishValue(entry: ValueEntry, declared: Term): Term {
    const { declaration, scope } = entry;
    const { span } = declaration.value;
    if (declaration.kind === "event") return expectType(declared, { accepts: EVENTS }, "An event", span);
    if (declaration.kind === "signal") {
      if (!isFixed(declared)) return this.replaceSignal(entry, declared);
      fail("wrongType", "A signal comes from data, but this is a constant.", span, "Declare it with `param`.");
    }
    if (!isFixed(declared)) fail("wrongType", "A param is a constant.", span, "Declare it with `signal`.");
    const name = qualifiedName(entry);
    const overrides = { ...this.input.settings.params, ...this.input.params };
    const term = Object.hasOwn(overrides, name)
      ? overrideParam(name, declared, overrides[name], (text) => this.evaluator.evaluate(text, scope))
      : declared;
    const isSensitive = this.context
      .properties(scope, declaration.properties, propertyNames("param"))
      .flag("sensitive");
    if (isSensitive) {
      this.sensitive.add(entry);
      for (const value of unique([declared, term].flatMap(valuesIn))) this.secrets.push(value);
    }
    this.paramDefaults.set(name, declared);
    this.params[name] = isSensitive ? "[redacted]" : describeConstant(term);
    return term;
  }

  /** Every value is checked. Of an imported file's, only those used become steps. */
  private declareValues(module: Module): void {
    for (const entry of module.values.values()) {
      if (entry.scope.module !== module) continue;
      this.problems.attempt(entry.nameSpan, () => {
        const { term } = this.evaluator.valueOf(entry);
        if (entry.declaration.kind === "signal") this.declareSignal(entry, term);
        if (module === this.root) this.stepsFor([entry], true);
      });
    }
  }

  private declareSignal(entry: ValueEntry, term: Term): void {
    const properties = this.context.signalProperties(entry);
    const [unit] = [properties.text("unit"), properties.text("label")];
    if (properties.flag("optional"))
      for (const { key } of closureOf(inputsOf(term.formula))) this.optionalChannels.add(key);
    if (unit !== undefined && term.formula.kind === "input") this.units.set(term.formula.track.key, unit);
    const details = { identity: properties.textMap("identity"), attributes: properties.textMap("attributes") };
    if (!properties.flag("persist")) return;
    const signal = expectType(term, { accepts: [TYPE.signal] }, "What `persist` stores", entry.declaration.value.span);
    const expression = sourceText(entry.declaration.value);
    const channel = buildChannel(this.context, signal, namingOf(entry), { ...details, expression });
    this.definitions.push({ ...channel, uses: this.signal(entry).uses });
  }

  private declare(placed: Placed): void {
    if (isKind(placed, "fn")) checkFunctionNames(placed);
    if (placed.scope.module !== this.root) return;
    if (isKind(placed, "test")) this.tests.push(placed);
    if (isKind(placed, "containers")) this.declareFilter(placed);
    if (isKind(placed, "reconcile"))
      this.reconciliations.push(buildReconciliation(this.context, placed, this.reconciliations));
    if (!isKind(placed, "histogram", "stats", "values", "check")) return;
    const { name, description } = placed.declaration;
    const naming = { name: this.evaluator.text(name, placed.scope), span: name.span, description };
    const [definition, uses] = this.evaluator.tracking(() => {
      if (isKind(placed, "histogram")) return buildHistogram(this.context, placed, naming);
      if (isKind(placed, "stats")) return buildStats(this.context, placed, naming);
      if (isKind(placed, "values")) return buildValues(this.context, placed, naming);
      return buildCheck(this.context, placed as Placed<"check">, naming);
    });
    const built = Object.assign(definition, { uses: this.stepsFor(uses, true) });
    this.definitions.push(built);
    this.origins.set(built, placed);
    if (built.kind !== "check" && !this.aggregations.has(built.name)) this.aggregations.set(built.name, built);
  }

  /** Makes steps of the declarations that something names. An imported event is one only if this file names it. */
  private stepsFor(entries: Iterable<ValueEntry>, namedHere: boolean): string[] {
    const stepIds = [...entries].flatMap((entry) => {
      const { kind } = entry.declaration;
      const { uses } = this.evaluator.valueOf(entry);
      if (kind === "event" && (namedHere || entry.scope.module === this.root)) return [this.event(entry).stepId];
      return kind === "signal" ? [this.signal(entry).stepId] : this.stepsFor(uses, false);
    });
    return unique(stepIds);
  }

  private signal(entry: ValueEntry): Signal {
    return remember(this.signals, entry, () => {
      const { term, uses } = this.evaluator.valueOf(entry);
      const { name, span } = namingOf(entry);
      const hash = this.context.hashOf("channel", term);
      const isOwn = entry.scope.module === this.root;
      return { stepId: `signal:${name}`, name, span, hash, term, uses: this.stepsFor(uses, isOwn) };
    });
  }

  private declareFilter(placed: Placed<"containers">): void {
    const [filter, uses] = this.evaluator.tracking(() => buildFilter(this.context, placed));
    this.filters.push(filter);
    for (const stepId of this.stepsFor(uses, false)) this.usedByFilters.add(stepId);
  }

  /** A signal that selects containers has a part in every result. */
  private passOnFilterUses(): void {
    for (const definition of this.definitions) {
      Object.assign(definition, { uses: unique([...definition.uses, ...this.usedByFilters]) });
    }
  }

  private event(entry: ValueEntry): Event {
    const { declaration, scope } = entry;
    const build = (): Event => {
      const { term, uses } = this.evaluator.valueOf(entry);
      const attributes = this.context
        .properties(scope, declaration.properties, propertyNames("event"))
        .textMap("attributes");
      const built = buildEvent(this.context, term, namingOf(entry), {
        expression: sourceText(declaration.value),
        attributes,
      });
      const event = Object.assign(built, { uses: this.stepsFor(uses, scope.module === this.root) });
      this.definitions.push(event);
      return event;
    };
    const event = remember(this.events, entry, () => this.problems.attempt(entry.nameSpan, build));
    if (!event) throw new AlreadyReported();
    return event;
  }

  private channelUses(definitions: readonly Definition[]): ChannelUse[] {
    const ofSignals = inputsOf(...[...this.signals.values()].map(({ term }) => term.formula));
    return closureOf([...ofSignals, ...definitions.flatMap(tracksOf)])
      .filter((track): track is TrackOf<"channel"> => track.kind === "channel")
      .map((track) => ({
        track,
        span: this.evaluator.selectorSpans.get(track.key) ?? { source: this.input.source, start: 0, end: 0 },
        optional: this.optionalChannels.has(track.key),
        unit: this.units.get(track.key),
      }));
  }

  private checkParamNames(modules: readonly Module[]): void {
    const entries = modules.flatMap(({ values }) => [...values.values()]);
    const declared = entries.filter(({ declaration }) => declaration.kind === "param").map(qualifiedName);
    for (const name of Object.keys({ ...this.input.settings.params, ...this.input.params })) {
      if (declared.includes(name)) continue;
      const kind = Object.hasOwn(this.input.params, name) ? "invalidParam" : "unusedParam";
      this.problems.add(
        diagnostic(kind, `The report has no param \`${name}\`.`, undefined, didYouMean(name, declared)),
      );
    }
  }
}

function namingOf(entry: ValueEntry): Naming {
  return { name: qualifiedName(entry), span: entry.nameSpan, description: entry.declaration.description };
}
