import type { Stamp } from "../delimited/dates.js";

/** When a log starts, as something other than its time column says. */
export interface Start {
  readonly stamp: Stamp;
  readonly text: string;
  /** Where it was found, for messages, such as "the file's name". */
  readonly source: string;
  /** Which moment of a log that counts its time this is. Where that is only likely, a wrong guess is warned of. */
  readonly marks: "first row" | "likely first row" | "zero" | "likely zero";
  /** Another date that was found, and is not taken. */
  readonly overruled?: Start;
  /** True if it may be the date of something else. */
  readonly isDoubtful?: boolean;
}
