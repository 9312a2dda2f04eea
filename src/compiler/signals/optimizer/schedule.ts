import { groupBy, largest, present, remember } from "../../../base/support/collections.js";
import { tracksOf } from "../../../language/definitions/kinds.js";
import { type Definition, definitionsOf, type Histogram, type Report } from "../../../language/ir/report.js";
import { closureOf, dependenciesOf, type Track } from "../../../language/ir/track.js";
import { isSampled, userCallsOf } from "./formula-facts.js";
import { RunsFirst } from "./runs-first.js";
import { type Fit, fitHistogram, fitReduction, ScanWork } from "./scans.js";

/** With all off, every sample takes the timeline. Tests hold the strategies to each other with these. */
export interface Optimisations {
  readonly groupedScan?: boolean;
  readonly runsFirst?: boolean;
  readonly foldedJoins?: boolean;
  /** Literal ids that let the engine skip files. */
  readonly pruning?: boolean;
}

const isMasked = ({ mask }: Fit<unknown>): boolean => mask !== undefined;

/** Which strategy computes what, and in which order. */
export class Schedule {
  /** Every track that a definition needs, dependencies first. */
  readonly tracks: readonly Track[];
  /** The sampled channels. The first scan reads them whole. */
  readonly channels: readonly Track[];
  /** A scan with masks comes after the levels; one without, before them. */
  readonly scans: readonly ScanWork[];
  /** The tracks of one level need only sources, an early scan and earlier levels, so one statement computes them. */
  readonly levels: readonly (readonly Track[])[];
  readonly timelineHistograms: readonly Histogram[];
  readonly runsFirst: RunsFirst;
  readonly prunes: boolean;
  private readonly numbers = new Map<string, number>();
  private readonly names = new Map<string, string>();
  private readonly users = new Map<string, Definition[]>();
  private readonly levelsByKey = new Map<string, number>();
  private readonly masks = new Map<string, Track>();

  constructor(
    readonly report: Report,
    { groupedScan = true, runsFirst = true, foldedJoins = true, pruning = true }: Optimisations = {},
  ) {
    const { definitions } = report;
    const allowed = <T>(fit: Fit<T> | undefined): Fit<T>[] =>
      fit && (fit.mask ? foldedJoins : groupedScan) ? [fit] : [];
    const allHistograms = definitionsOf(definitions, "histogram", "histogram2d");
    const histograms = allHistograms.flatMap((histogram) => allowed(fitHistogram(histogram)));
    for (const { consumer, mask } of histograms) if (mask) this.masks.set(consumer.stepId, mask.track);
    this.tracks = closureOf(definitions.flatMap((definition) => this.rootsOf(definition)));
    this.channels = this.tracks.filter(isSampled);
    this.prunes = pruning;

    // What a later level needs would cost a scan of its own, so only final results are joined to masks.
    const needed = new Set([...this.tracks.flatMap(dependenciesOf), ...this.masks.values()].map(({ key }) => key));
    const reductions = this.tracks
      .flatMap((track) => allowed(fitReduction(track)))
      .filter(({ consumer, mask }) => !mask || !needed.has(consumer.key));
    const scanned = new Set([
      ...reductions.map(({ consumer }) => consumer.key),
      ...histograms.map(({ consumer }) => consumer.stepId),
    ]);
    const computed = this.tracks.filter((track) => dependenciesOf(track).length > 0 && !scanned.has(track.key));
    const mustScanFirst = reductions.some(({ consumer }) => needed.has(consumer.key)) || computed.some(mayFail);
    const scan = (name: string, inspected: readonly Track[], takes: (fit: Fit<unknown>) => boolean): ScanWork =>
      new ScanWork(name, inspected, histograms.filter(takes), reductions.filter(takes));
    const scans = mustScanFirst
      ? [scan("scan", this.channels, (fit) => !isMasked(fit)), scan("event_scan", [], isMasked)]
      : [scan("scan", this.channels, () => true)];
    this.scans = scans.filter(({ views }) => views.length > 0);

    for (const track of computed) {
      this.levelsByKey.set(track.key, 1 + largest(dependenciesOf(track).map((each) => this.levelOf(each))));
    }
    this.levels = [...groupBy(computed, (track) => this.levelOf(track))]
      .sort(([a], [b]) => a - b)
      .map(([, tracks]) => tracks);
    this.timelineHistograms = allHistograms.filter(({ stepId }) => !scanned.has(stepId));
    this.runsFirst = new RunsFirst(runsFirst ? [...computed, ...this.timelineHistograms] : []);
    this.nameTracks();
  }

  /** 0 for what the sources or a scan provide. */
  levelOf({ key }: Track): number {
    return this.levelsByKey.get(key) ?? 0;
  }

  /** The scan that computes it, if one does. */
  scanOf(consumer: Track | Histogram): ScanWork | undefined {
    return this.scans.find(({ histograms, reductions }) =>
      "stepId" in consumer ? histograms.has(consumer.stepId) : reductions.has(consumer.key),
    );
  }

  /** The tracks that a definition's facts are made from, and the mask that it has been given. */
  rootsOf(definition: Definition): Track[] {
    const mask = this.masks.get(definition.stepId);
    return [...tracksOf(definition), ...(mask ? [mask] : [])];
  }

  /** What tells a track's rows from the others in one table. */
  numberOf({ key }: Track): number {
    return remember(this.numbers, key, () => this.numbers.size + 1);
  }

  /** The signal or event that a track is, else the first definition that needs it. */
  nameOf({ key, kind }: Track): string {
    return this.names.get(key) ?? this.users.get(key)?.[0]?.name ?? kind;
  }

  usersOf({ key }: Track): readonly Definition[] {
    return present(this.users.get(key));
  }

  private nameTracks(): void {
    const { signals, definitions, channels } = this.report;
    for (const track of [...channels.map((use) => use.track), ...this.tracks]) this.numberOf(track);
    for (const { name, term } of signals) {
      if (term.formula.kind === "input") remember(this.names, term.formula.track.key, () => name);
    }
    for (const event of definitionsOf(definitions, "event"))
      remember(this.names, event.instances.key, () => event.name);
    for (const definition of definitions) {
      for (const { key } of closureOf(this.rootsOf(definition))) remember(this.users, key, () => []).push(definition);
    }
  }
}

/** If the one scan waited for such a track, its failure would take unrelated steps with it. */
function mayFail(track: Track): boolean {
  if (track.kind === "grid") return !(track.of.kind === "input" && track.of.track.kind === "span");
  const formulas = [...("of" in track ? [track.of] : []), ...("into" in track ? Object.values(track.into) : [])];
  return userCallsOf(formulas).length > 0;
}
