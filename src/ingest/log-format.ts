// What the reader of a log format and the store know of each other. All times are whole microseconds since 1970, in UTC.

import type { Diagnostic } from "../base/diagnostics/diagnostic.js";
import type { ColumnCodes } from "./column-codes.js";
import type { ReadingOptions } from "./options.js";
import type { WorkFile } from "./work-file.js";

/** A format of logs. Each has a folder of its own, and an entry in formats.ts. */
export interface LogFormat {
  /** In a folder, the files with these endings are taken for logs. They are in lower case, such as `.csv`. */
  readonly endings: readonly string[];
  /** Whether a file that starts with these bytes has this format. It is given up to a kilobyte. */
  recognises(firstBytes: Buffer): boolean;
  /** Set if it is also read when it is compressed with gzip. `recognises` is then given the inflated bytes. */
  readonly mayBeGzipped?: boolean;
  /** Reads the file's header. Throws a coded error if the file cannot be read. */
  open(path: string, options: ReadingOptions): Promise<LogReader>;
  /** For a format with columns: a part for each combination of values in the columns of `--split-by`. */
  split?(path: string, options: ReadingOptions, how: SplitJob): Promise<LogPart[]>;
}

export interface SplitJob {
  readonly columns: readonly string[];
  /** An empty file that stays open until all parts have been read. */
  readonly scratch: WorkFile;
  onProgress(fraction: number): void;
}

export interface LogPart {
  /** The columns' names, each with this part's value. */
  readonly tags: [string, string][];
  open(): Promise<LogReader>;
}

export interface LogReader {
  /**
   * Gives all of the log's readings to `sink`. If they turn out to need sorting, `sink` throws, and `read` is called
   * again. `onProgress` takes a fraction from 0 to 1, and throws when the user interrupts.
   */
  read(sink: ReadingSink, onProgress: (fraction: number) => void): Promise<LogSummary>;
}

export interface LogChannel {
  /** A whole number from 1. It is stored as `channel_id`. */
  readonly id: number;
  readonly name: string;
  readonly unit: string | null;
  /** Stored as channel tags, by which channels of one name can be told apart: `group`, `bus`, `message` and so on. */
  readonly tags?: Readonly<Record<string, string>>;
  /** The labels of the values that stand for states. A reader may add to them until it returns its summary. */
  readonly states?: ReadonlyMap<number, string>;
  /** Only a column of a table has this. */
  readonly column?: ColumnCodes;
}

/** Some readings of one channel, in the order of the file. A reading is a value that was measured at a time. */
export interface ReadingChunk {
  readonly channel: LogChannel;
  readonly times: Float64Array;
  /** One for each time. NaN starts a gap, in which the channel has no value. */
  readonly values: Float64Array;
  /** Tells the user where to find the reading at this index, such as `drive.csv:12`. */
  locationOf(index: number): string;
}

export interface ReadingSink {
  /** The chunks of different channels may come in any order. The reader may reuse the arrays afterwards. */
  add(chunk: ReadingChunk): void;
  /** Forgets all readings so far, for a reader that has found that it must start again. */
  clear(): Promise<void>;
}

/** What a reader knows once it has read the whole log. */
export interface LogSummary {
  readonly start: number;
  /** Each channel's last reading holds until this time. */
  readonly stop: number;
  /** Those that end up without a sample are left out of silver, and named in a note. */
  readonly channels: readonly LogChannel[];
  /** What the file's header says about the recording. These are stored as container tags. */
  readonly tags?: Readonly<Record<string, string>>;
  /** Set if the log holds no CAN frames, so that it need not be read again when the DBC files change. */
  readonly hasNoFrames?: boolean;
  /**
   * Set if the log counts its time, and its first count was put at a start that the other files of its recording may
   * share. `doubts` are the warnings about that.
   */
  readonly placement?: { readonly start: number; readonly firstCount: number; readonly doubts: readonly Diagnostic[] };
  /** Sentences that tell the user how the file was understood. */
  readonly notes: readonly string[];
  readonly warnings: readonly Diagnostic[];
  /** Advice that only fits this format, for the faults that the store finds in the readings. */
  readonly advice?: {
    readonly ifClockStepsBack?: string;
    readonly ifTimesRepeat?: string;
    readonly ifNoSamples?: string;
  };
}
