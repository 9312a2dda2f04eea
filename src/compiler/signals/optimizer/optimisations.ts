/** All are on by default. With all off, every sample takes the timeline. Tests compare the strategies by these. */
export interface Optimisations {
  readonly groupedScan?: boolean;
  readonly runsFirst?: boolean;
  readonly foldedJoins?: boolean;
  /** Writes ids into the SQL as literals, which lets the engine skip files. */
  readonly pruning?: boolean;
  /** False stores every operator's result. `wherever possible` also inlines where that is slower. See `storageOf`. */
  readonly inlining?: boolean | "wherever possible";
}
