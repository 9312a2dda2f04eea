/** All are on by default. With all off, every sample takes the timeline. Tests compare the strategies by these. */
export interface Optimisations {
  readonly groupedScan?: boolean;
  readonly runsFirst?: boolean;
  readonly foldedJoins?: boolean;
  /** Writes ids into the SQL as literals, which lets the engine skip files. */
  readonly pruning?: boolean;
}
