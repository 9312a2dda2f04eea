// What a run's page shows of its results: totals over containers, whose size does not grow with their number.

interface Result {
  readonly stepId: string;
  readonly name: string;
  readonly description: string | null;
  /** How many containers it has been computed for. */
  readonly containers: number;
}

/** Of the values that are not NULL. */
export interface Spread {
  readonly count: number;
  readonly min: number | null;
  readonly mean: number | null;
  readonly max: number | null;
}

export interface EventResult extends Result {
  readonly instances: number;
  readonly containersWithInstances: number;
  /** In seconds; undefined for points in time. */
  readonly durations: (Spread & { readonly total: number | null }) | undefined;
}

export interface ResultAxis {
  readonly label: string;
  readonly unit: string | null;
  readonly edges: readonly number[];
  /** How many of the definition's bins make one of these. */
  readonly stride: number;
}

interface Visual extends Result {
  readonly page: number;
  readonly pageTitle: string | undefined;
  readonly event: string | null;
}

export interface HistogramResult extends Visual {
  readonly kind: "histogram";
  readonly axes: readonly ResultAxis[];
  readonly weight: { readonly label: string; readonly unit: string | null };
  /** Of the weight, over the same containers. */
  readonly shareOutside: number;
  /** Those that are not 0. The value is null if some container's is too large to be a number. */
  readonly cells: readonly { readonly x: number; readonly y: number; readonly value: number | null }[];
}

export interface StatisticsResult extends Visual {
  readonly kind: "statistics";
  readonly unit: string | null;
  readonly outputs: readonly (Spread & { readonly input: string; readonly label: string })[];
}

export interface ChannelResult extends Result {
  readonly seconds: number | null;
  readonly min: number | null;
  /** Weighted by time. */
  readonly mean: number | null;
  readonly max: number | null;
}

export interface Results {
  readonly events: readonly EventResult[];
  readonly visuals: readonly (HistogramResult | StatisticsResult)[];
  readonly channels: readonly ChannelResult[];
  /** The ids of the steps that have no rows for their present definition. */
  readonly absent: readonly string[];
  /** How many definitions are left out, so that the page stays small. */
  readonly omitted: number;
}
