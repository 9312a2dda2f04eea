import { existsSync } from "node:fs";
import { fail } from "../base/diagnostics/diagnostic.js";
import { type DateOrder, parseStamp, type Stamp } from "./delimited/dates.js";

export const TIME_FORMATS = ["s", "ms", "us", "ns", "min", "h", "excel", "hh:mm", "mm:ss", "hhmmss"] as const;
export type TimeFormat = (typeof TIME_FORMATS)[number];

/** How logs are read, where they do not say so themselves. */
export interface ReadingOptions {
  /** The encoding of text files that have no byte order mark, such as `windows-1250` or `shift_jis`. */
  readonly encoding?: string;
  /** The name of the time column. */
  readonly time?: string;
  /** How to read a time that is a bare number, or has only two parts such as 12:30. */
  readonly timeFormat?: TimeFormat;
  /** The order of the parts in dates such as 03/04/2024. */
  readonly dateOrder?: DateOrder;
  /** The date, or date and time, at which logs without dates start: `2024-03-05 14:30`. */
  readonly start?: string;
  /** The decimal mark in numbers such as 1,234. */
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
  /** The zone of local times that state none, such as `Europe/Berlin`. Without it, they are taken for UTC. */
  readonly timeZone?: string;
  /** Take only the channels whose names match one of these patterns, in which `*` stands for any text. */
  readonly channels?: readonly string[];
  /** The columns in which every text is a state, even among numbers. `*` stands for any text. */
  readonly states?: readonly string[];
  /** The DBC files that decode CAN frames. `2=FILE` applies to bus 2 alone. */
  readonly dbc?: readonly string[];
  /**
   * Each combination of values in these columns is a recording of its own, tagged with them. Without it, a file is split
   * as it was before. An empty list ends that.
   */
  readonly splitBy?: readonly string[];
}

/**
 * The options that decide how a log is read, so that a change of one has the log read again. `satisfies` notices a
 * missing one.
 */
export const READING_OPTIONS = {
  time: "by value",
  timeFormat: "by value",
  dateOrder: "by value",
  start: "by value",
  decimal: "by value",
  channelColumn: "by value",
  valueColumn: "by value",
  maxGapSeconds: "by value",
  sort: "by value",
  skipBadRows: "by value",
  encoding: "by value",
  timeZone: "by value",
  channels: "by value",
  states: "by value",
  dbc: "by content",
  splitBy: "by value",
} as const satisfies Record<keyof ReadingOptions, "by value" | "by content">;

export interface IngestOptions extends ReadingOptions {
  /** The folder of silver tables. It is made, or added to. */
  readonly out: string;
  /** Tags for all of these recordings. Without `tags` and `pattern`, each file keeps the tags that it has. */
  readonly tags?: Readonly<Record<string, string>>;
  /** Takes tags from each file's name: `{date}_{car}_*`. */
  readonly pattern?: string;
  /** Files with the same value of this tag are one recording. */
  readonly joinBy?: string;
  /** Remove recordings whose files no longer exist. */
  readonly prune?: boolean;
  /** Stops at the file being read. Those before it are kept. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: { file: string; number: number; total: number; fraction: number }) => void;
}

/** Reads one value of `--dbc`. Without a bus, the file is for all. */
export function dbcArgumentOf(text: string): { bus: number | undefined; path: string } {
  const [, bus, path = text] = /^(\d+)=(.+)$/s.exec(text) ?? [];
  const [, name, file] = /^([^=/\\]+)=(.+)$/s.exec(text) ?? [];
  if (bus === undefined && file !== undefined && !existsSync(text)) {
    const fix = "Buses count from 1, so write --dbc 1=FILE for can0. Without a bus, the file is for all.";
    fail("usage", `--dbc: \`${name}\` is not the number of a bus, and there is no file \`${text}\`.`, undefined, fix);
  }
  return { bus: bus === undefined ? undefined : Number(bus), path };
}

/** Reads the value of `--start`. */
export function parseStart(text: string): Stamp {
  const stamp = /^\d{4}-\d\d-\d\d/.test(text) ? parseStamp(text) : undefined;
  if (stamp?.day) return stamp;
  return fail("usage", `--start: \`${text}\` is not a date.`, undefined, 'Write 2024-03-05, or "2024-03-05 14:30:00".');
}
