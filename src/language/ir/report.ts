import type { Span } from "../../base/diagnostics/source.js";
import { type Formula, inputsOf } from "./formula.js";
import type { Reconciliation } from "./reconciliation.js";
import type { Term } from "./term.js";
import { closureOf, type Track, type TrackOf } from "./track.js";

/** What the user named and the run report follows: `event:high_rpm`. */
export interface Step {
  readonly stepId: string;
  readonly name: string;
  readonly span: Span;
  readonly hash: bigint;
  /** The ids of the steps that it refers to by name. */
  readonly uses: readonly string[];
}

export interface Signal extends Step {
  readonly term: Term;
}

/** A step whose results are stored. */
interface Stored extends Step {
  /** The gold tables' `event_id`, `visual_id` or `channel_id`. */
  readonly id: number;
  readonly description: string | null;
  /** Covers the names and labels that appear in fact rows. */
  readonly layoutHash: bigint;
  /** A short hash of each part that `hash` covers, to say later which one changed. */
  readonly parts: Readonly<Record<string, string>>;
}

export type EventType =
  "BASIC_EVENT" | "CONTAINER_EVENT" | "SEQUENCE_OF_EVENTS" | "POINTS_IN_TIME_EVENT" | "TIME_WINDOW_EVENT";

export interface Event extends Stored {
  readonly kind: "event";
  readonly eventType: EventType;
  readonly term: Term;
  /** For a container event, all time: it clips nothing. */
  readonly instances: Track;
  readonly expression: string;
  readonly attributes: ReadonlyMap<string, string>;
}

interface Aggregation extends Stored {
  readonly page: number;
  readonly pageTitle: string | undefined;
  readonly event: Event | undefined;
  readonly valuesUnit: string | null;
}

export interface Axis {
  readonly value: Formula;
  readonly edges: readonly number[];
  readonly label: string;
  readonly unit: string | null;
  readonly expression: string;
}

export interface Weight {
  readonly type: "histogram_duration" | "histogram_custom_weights" | "histogram_distance";
  /** What each piece adds, or each tick of it; no data outside the event. */
  readonly value: Formula;
  readonly per: "tick" | "piece";
  /** A bin's total is multiplied by `times`, then divided by `over`. */
  readonly times: number;
  readonly over: number;
  readonly label: string | null;
  readonly expression: string | null;
  /** For people: the weight as written, and whether a duration counts the instants of a point signal. */
  readonly written: string | null;
  readonly countsInstants: boolean;
}

export interface Histogram extends Aggregation {
  readonly kind: "histogram" | "histogram2d";
  readonly axes: readonly Axis[];
  readonly closed: "left" | "right";
  readonly weight: Weight;
}

/** One fact row per instance. */
export interface Output {
  readonly channelName: string;
  readonly label: string;
  readonly value: Formula;
  /** Of a measure that is a tag or a metric: its text, which is stored beside the number. */
  readonly text?: Formula;
  /** Identifies the number whatever its labels, so that a relabelled row can be copied. */
  readonly hash: bigint;
}

export interface Statistics extends Aggregation {
  readonly kind: "stats" | "values";
  readonly over: Track;
  /** The definition hash of the event that `over` stands for, which enters instance ids. */
  readonly eventHash: bigint;
  readonly outputs: readonly Output[];
  readonly statistics: readonly string[];
  readonly inputs: readonly { readonly label: string; readonly expression: string }[];
}

export interface CalculatedChannel extends Stored {
  readonly kind: "channel";
  readonly samples: Track;
  /** Per container: duration, min, max and mean. */
  readonly metrics: readonly Formula[];
  readonly expression: string;
  readonly identity: ReadonlyMap<string, string>;
  readonly attributes: ReadonlyMap<string, string>;
}

export interface Check extends Stored {
  readonly kind: "check";
  /** Per container: the ticks for which it is true, and false. */
  readonly metrics: readonly Formula[];
  /** In percent. */
  readonly threshold: number;
  readonly perContainer: boolean;
  readonly severity: "error" | "warning";
}

export type Definition = Event | Histogram | Statistics | CalculatedChannel | Check;

/** A selector, and what the report expects of the channel it finds. */
export interface ChannelUse {
  readonly track: TrackOf<"channel">;
  readonly span: Span;
  readonly optional: boolean;
  readonly unit: string | undefined;
}

export interface Report {
  readonly name: string;
  readonly signals: readonly Signal[];
  readonly definitions: readonly Definition[];
  readonly reconciliations: readonly Reconciliation[];
  readonly channels: readonly ChannelUse[];
  /** Where each tag and metric is first used, by `tag.key` or `metric.column`. */
  readonly attributeSpans: ReadonlyMap<string, Span>;
  /** All must hold for a container to be selected. They read only attributes. */
  readonly filters: readonly Formula[];
  /** The values in force, as text; sensitive ones are redacted. */
  readonly params: Readonly<Record<string, string>>;
  /** As declared, whatever overrides them. */
  readonly paramDefaults: ReadonlyMap<string, Term>;
  /** The values of sensitive params, and their defaults, as text. No run report may hold one. */
  readonly secrets: readonly string[];
}

export function definitionsOf<Kind extends Definition["kind"]>(
  definitions: readonly Definition[],
  ...kinds: Kind[]
): (Definition & { readonly kind: Kind })[] {
  return definitions.filter((each): each is Definition & { kind: Kind } => kinds.includes(each.kind as Kind));
}

export function formulasOf({ axes, weight }: Pick<Histogram, "axes" | "weight">): Formula[] {
  return [...axes.map(({ value }) => value), weight.value];
}

/** The tracks that a definition's facts are made from. */
export function tracksOf(definition: Definition): Track[] {
  switch (definition.kind) {
    case "event":
      return [definition.instances];
    case "histogram":
    case "histogram2d":
      return inputsOf(...formulasOf(definition));
    case "stats":
    case "values":
      return [
        definition.over,
        ...inputsOf(...definition.outputs.flatMap(({ value, text }) => (text ? [value, text] : [value]))),
      ];
    case "channel":
      return [definition.samples, ...inputsOf(...definition.metrics)];
    case "check":
      return inputsOf(...definition.metrics);
  }
}

/** The channels, tags and metrics that a definition reads. */
export function sourcesOf(definition: Definition): Track[] {
  return closureOf(tracksOf(definition)).filter(({ kind }) => kind === "channel" || kind === "attribute");
}

/** Ids are unique within a family: all aggregations share `visual_id`. The numbers are stored. */
const FAMILIES = { event: 1n, histogram: 2n, histogram2d: 2n, stats: 2n, values: 2n, channel: 3n, check: 4n };

/** Identifies a definition in the state table. */
export function definitionKey({ kind, id }: Pick<Definition, "kind" | "id">): bigint {
  return FAMILIES[kind] * 10_000_000_000n + BigInt(id);
}

/** Signals first. A persisted signal is listed as its definition. */
export function stepsOf({ signals, definitions }: Report): (Signal | Definition)[] {
  return [...new Map([...signals, ...definitions].map((step) => [step.stepId, step])).values()];
}

/** What a definition's step id starts with. */
export function stepKindOf(kind: Definition["kind"]): string {
  return kind === "histogram2d" ? "histogram" : kind === "channel" ? "signal" : kind;
}
