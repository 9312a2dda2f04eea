import { inputsOf } from "../ir/formula.js";
import { type Definition, definitionsOf, formulasOf, type Histogram, type Report, tracksOf } from "../ir/report.js";
import { closureOf, dependenciesOf, type Track, type TrackOf } from "../ir/track.js";
import { at, groupBy, largest, present, remember } from "../support/collections.js";

export interface Optimisations {
  /** Off, everything takes the timeline. Tests hold the strategies to each other with this. */
  readonly groupedScan: boolean;
}

/** The work that one pass over the samples does without sorting them. */
export interface ScanWork {
  readonly channels: readonly Track[];
  readonly histograms: readonly Histogram[];
  readonly reductions: readonly TrackOf<"reduce">[];
}

/** Which strategy computes what, and in which order. */
export class Schedule {
  /** Every track that a definition needs, dependencies first. */
  readonly tracks: readonly Track[];
  readonly scan: ScanWork;
  /** The tracks of one level need only sources, the scan and earlier levels, so one statement computes them. */
  readonly levels: readonly (readonly Track[])[];
  readonly timelineHistograms: readonly Histogram[];
  private readonly numbers = new Map<string, number>();
  private readonly names = new Map<string, string>();
  private readonly users = new Map<string, Definition[]>();
  private readonly levelsByKey = new Map<string, number>();

  constructor(
    readonly report: Report,
    { groupedScan }: Optimisations = { groupedScan: true },
  ) {
    const { definitions } = report;
    this.tracks = closureOf(definitions.flatMap(tracksOf));
    const inScan = (track: Track): track is TrackOf<"reduce"> =>
      groupedScan && track.kind === "reduce" && track.over.kind === "always" && isOneChannel(inputsOf(track.of));
    const histograms = definitionsOf(definitions, "histogram", "histogram2d");
    const fitsScan = (histogram: Histogram): boolean => groupedScan && isOneChannel(inputsOf(...formulasOf(histogram)));
    this.scan = {
      channels: this.tracks.filter(isSampled),
      histograms: histograms.filter(fitsScan),
      reductions: this.tracks.filter(inScan),
    };
    this.timelineHistograms = histograms.filter((histogram) => !fitsScan(histogram));

    const computed = this.tracks.filter((track) => dependenciesOf(track).length > 0 && !inScan(track));
    for (const track of computed) {
      this.levelsByKey.set(track.key, 1 + largest(dependenciesOf(track).map((each) => this.levelOf(each))));
    }
    this.levels = [...groupBy(computed, (track) => this.levelOf(track))]
      .sort(([a], [b]) => a - b)
      .map(([, tracks]) => tracks);
    this.nameTracks();
  }

  /** 0 for what the sources or the scan provide. */
  levelOf({ key }: Track): number {
    return this.levelsByKey.get(key) ?? 0;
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
      for (const { key } of closureOf(tracksOf(definition))) remember(this.users, key, () => []).push(definition);
    }
  }
}

export const isSampled = (track: Track): boolean => track.kind === "channel" && !track.selector.kind.endsWith("points");

const isOneChannel = (inputs: readonly Track[]): boolean => inputs.length === 1 && isSampled(at(inputs, 0));
