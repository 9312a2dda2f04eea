/** Which values of a table's column stand for its texts. */
export interface ColumnCodes {
  /** The values that the reader has made up. Numbers, and the 0 and 1 of words such as off and on, are not among them. */
  readonly codes: ReadonlySet<number>;
  /** The lowest of 0 and its other values, if it has any. */
  readonly least: number | undefined;
  /** It is "both" if numbers and states belong together in it. */
  readonly holds: "numbers" | "words" | "both";
}

/** Codes count up from 0. Beside other values they count down from below the `least`, so that none is taken for one. */
export const codeAt = (index: number, least: number | undefined): number =>
  least === undefined ? index : Math.floor(least) - 1 - index;
