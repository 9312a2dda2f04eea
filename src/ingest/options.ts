import type { DateOrder } from "./delimited/dates.js";

export const TIME_FORMATS = ["s", "ms", "us", "ns", "min", "h", "excel", "hh:mm", "mm:ss", "hhmmss"] as const;
export type TimeFormat = (typeof TIME_FORMATS)[number];

/** How logs are read, where they do not say so themselves. */
export interface ReadingOptions {
  /** The name of the time column. */
  readonly time?: string;
  /** What a time means that is a bare number, or has only two parts. */
  readonly timeFormat?: TimeFormat;
  /** For dates such as 03/04/2024. */
  readonly dateOrder?: DateOrder;
  /** The date, or date and time, at which logs without dates start: `2024-03-05 14:30`. */
  readonly start?: string;
  /** For numbers such as 1,234. */
  readonly decimal?: "point" | "comma";
  /** In a long layout, the columns that name the channel and hold its value. */
  readonly channelColumn?: string;
  readonly valueColumn?: string;
  /** A reading holds for at most this long. */
  readonly maxGapSeconds?: number;
  /** Put rows in order of time, however far the clock steps back. */
  readonly sort?: boolean;
  /** Leave out rows that cannot be read, with a warning, instead of the whole file. */
  readonly skipBadRows?: boolean;
}

/** As a record, so that the compiler notices a missing one: a change of any must have the logs read again. */
export const READING_OPTIONS: Readonly<Record<keyof ReadingOptions, true>> = {
  time: true,
  timeFormat: true,
  dateOrder: true,
  start: true,
  decimal: true,
  channelColumn: true,
  valueColumn: true,
  maxGapSeconds: true,
  sort: true,
  skipBadRows: true,
};

export interface IngestOptions extends ReadingOptions {
  /** The folder of silver tables. It is made, or added to. */
  readonly out: string;
  /** Tags for all of these recordings. */
  readonly tags?: Readonly<Record<string, string>>;
  /** Takes tags from each file's name: `{date}_{car}_*`. */
  readonly pattern?: string;
  /** Remove recordings whose files no longer exist. */
  readonly prune?: boolean;
  /** Stops at the file being read. Those before it are kept. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: { file: string; number: number; total: number; fraction: number }) => void;
}
