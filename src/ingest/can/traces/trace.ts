// What the readers of ASC, BLF and candump files have in common.
import { statSync } from "node:fs";
import type { Diagnostic } from "../../../base/diagnostics/diagnostic.js";
import type { LogReader } from "../../log-format.js";
import type { ReadingOptions } from "../../options.js";
import { CanDecoder, requireSignals } from "../decoder.js";
import type { FrameSink } from "../frame.js";

export interface TraceSink extends FrameSink {
  /** The key of the message that has this name in a DBC file, for traces that give names in place of ids. */
  keyOfName(bus: number, name: string): number | undefined;
}

export interface TraceSummary {
  /** When the measurement started, if the file says so. */
  readonly start: number | undefined;
  readonly tags?: Readonly<Record<string, string>>;
  readonly notes: readonly string[];
  readonly warnings: readonly Diagnostic[];
}

export interface TraceFormat {
  /** Gives the file's frames to `sink`. `onRead` is told how many of the file's bytes are done. */
  readFrames(
    path: string,
    options: ReadingOptions,
    sink: TraceSink,
    onRead: (bytes: number) => void,
  ): Promise<TraceSummary>;
  /** What a frame's `place` counts, if it is not a line. */
  readonly placeName?: string;
}

export function traceReader(path: string, options: ReadingOptions, { readFrames, placeName }: TraceFormat): LogReader {
  const origin = placeName ? { locationOf: (place: number) => `${path}, ${placeName} ${place}` } : {};
  return {
    async read(sink, onProgress) {
      const { size } = statSync(path);
      const decoder = await CanDecoder.open(path, options, sink, origin);
      const trace = await readFrames(path, options, decoder, (bytes) => onProgress(Math.min(1, bytes / size)));
      const decoded = decoder.finish();
      const { start, stop, channels, notes, warnings } = decoded;
      const allWarnings = [...trace.warnings, ...warnings];
      requireSignals(path, { ...decoded, warnings: allWarnings });
      return {
        start: Math.min(trace.start ?? start, start),
        stop,
        channels,
        tags: trace.tags,
        notes: [...trace.notes, ...notes],
        warnings: allWarnings,
        advice: {
          ifTimesRepeat: "The trace's times are coarser than its messages' cycles, or it holds some frames twice.",
          ifNoSamples: warnings[0]?.message,
        },
      };
    },
  };
}
