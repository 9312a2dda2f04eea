/** All are on by default. With all off, every sample takes the timeline. Tests compare the strategies by these. */
export interface Optimisations {
  readonly groupedScan?: boolean;
  readonly runsFirst?: boolean;
  readonly foldedJoins?: boolean;
  readonly combinedScan?: boolean;
  readonly sharedStates?: boolean;
  /** Writes ids into the SQL as literals, which lets the engine skip files. */
  readonly pruning?: boolean;
  /**
   * By default, a result is inlined where that is no slower. False stores every operator's result.
   * `wherever possible` also inlines where that is slower.
   */
  readonly inlining?: boolean | "wherever possible";
}
