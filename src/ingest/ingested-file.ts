import { type Diagnostic, diagnostic, MdaError } from "../base/diagnostics/diagnostic.js";
import { messageOf } from "../base/support/text.js";
import { containerTagsOf, type Recording } from "./store/manifest.js";

/** What became of one file. A file that is split has an entry for each of its recordings. */
export interface IngestedFile {
  readonly path: string;
  readonly status: "new" | "updated" | "unchanged" | "failed";
  /** Null if it failed. */
  readonly recording: {
    readonly container_id: string;
    /** In microseconds since the epoch. */
    readonly start_ts: number;
    readonly stop_ts: number;
    readonly tags: Readonly<Record<string, string>>;
    readonly channels: readonly { readonly name: string; readonly unit: string | null; readonly samples: number }[];
  } | null;
  /** Sentences that say how the file was understood. It is empty if the file was not read. */
  readonly notes: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

export function outcome(
  path: string,
  status: IngestedFile["status"],
  stored: Recording,
  notes: readonly string[],
  diagnostics: readonly Diagnostic[],
): IngestedFile {
  const { id, start, stop, channels } = stored;
  const recording = {
    container_id: id,
    start_ts: start,
    stop_ts: stop,
    tags: Object.fromEntries(containerTagsOf(stored)),
    channels: channels.map(({ name, unit, samples }) => ({ name, unit, samples })),
  };
  return { path, status, recording, notes, diagnostics };
}

export function failure(path: string, error: unknown): IngestedFile {
  const diagnostics =
    error instanceof MdaError
      ? error.diagnostics
      : [diagnostic("unreadableFile", `Cannot ingest ${path}: ${messageOf(error)}`)];
  return { path, status: "failed", recording: null, notes: [], diagnostics };
}
