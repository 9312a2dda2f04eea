import { statSync } from "node:fs";
import { join } from "node:path";
import { CATALOGUE } from "../base/diagnostics/catalogue.js";
import { type Diagnostic, diagnostic, fail, MdaError } from "../base/diagnostics/diagnostic.js";
import { hashOf } from "../base/support/file-bytes.js";
import { messageOf } from "../base/support/text.js";
import { DATE_ORDERS } from "./delimited/dates.js";
import { formatOf } from "./formats.js";
import { findLogs, type LogFile } from "./log-files.js";
import { type IngestOptions, parseStart, TIME_FORMATS } from "./options.js";
import { readLog } from "./read-log.js";
import { dbcHash, readingHash } from "./reading-hash.js";
import { Identities } from "./store/identity.js";
import { containerTagsOf, type Recording } from "./store/manifest.js";
import { lostSamples, mixedUnits, warnIfCopy, warnIfReplaced } from "./store/recording-warnings.js";
import { Store } from "./store/store.js";
import { tagger } from "./tags.js";
import { TimeZone } from "./time-zone.js";

/** What became of one file. */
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

export interface IngestResult {
  readonly schema: "mda.ingest_result/1";
  readonly files: readonly IngestedFile[];
  /** Files in the folders whose names do not end like a log's. */
  readonly passed_over: readonly string[];
  /** The ids of the recordings that were removed. */
  readonly removed: readonly string[];
  /** How many recordings the folder now holds. */
  readonly containers: number;
  /** The diagnostics that concern no single file. */
  readonly diagnostics: readonly Diagnostic[];
}

/** A kill loses at most this much work. Committing more often would be slow, as it rewrites the small tables. */
const COMMIT_INTERVAL_MS = 30_000;

/** Adds logs, or the logs in folders, to a folder of silver tables. A file that fails leaves the others unaffected. */
export async function ingest(paths: readonly string[], options: IngestOptions): Promise<IngestResult> {
  checkOptions(options);
  const tagsOf = tagger(options);
  const { logs, others } = findLogs(paths, options.out);
  const dbc_hash = await dbcHash(options);
  const store = await Store.open(options.out);
  try {
    const identities = new Identities(store, logs);
    const files: IngestedFile[] = [];
    let committedAt = Date.now();
    for (const [index, log] of logs.entries()) {
      const onProgress = (fraction: number): void => {
        options.signal?.throwIfAborted();
        options.onProgress?.({ file: log.path, number: index + 1, total: logs.length, fraction });
      };
      try {
        onProgress(0);
        files.push(await ingestFile(log, tagsOf(log), { store, identities, options, dbc_hash, onProgress }));
      } catch (error) {
        if (options.signal?.aborted) break;
        const diagnostics =
          error instanceof MdaError
            ? error.diagnostics
            : [diagnostic("unreadableFile", `Cannot ingest ${log.path}: ${messageOf(error)}`)];
        // A full disk is no fault of this file.
        if (diagnostics[0]?.code === CATALOGUE.unwritableOutput.code) throw error;
        files.push({ path: log.path, status: "failed", recording: null, notes: [], diagnostics });
      }
      if (Date.now() - committedAt > COMMIT_INTERVAL_MS) {
        await store.commit();
        committedAt = Date.now();
      }
    }
    const lost = store.recordings.filter((each) => !store.hasSamples(each));
    const prunes = options.prune && !options.signal?.aborted;
    const deleted = prunes ? await deletedRecordings(store, identities, paths, files) : [];
    const removed = store.recordings.filter((each) => lost.includes(each) || deleted.includes(each));
    for (const recording of removed) store.remove(recording);
    await store.commit();
    return {
      schema: "mda.ingest_result/1",
      files,
      passed_over: others,
      removed: removed.map(({ id }) => id),
      containers: store.recordings.length,
      diagnostics: [...lost.map(lostSamples), ...mixedUnits(store.recordings)],
    };
  } finally {
    await store.close();
  }
}

/** The recordings that `--prune` removes. One is spared if its file was only renamed, and failed under its new name. */
async function deletedRecordings(
  store: Store,
  identities: Identities,
  paths: readonly string[],
  files: readonly IngestedFile[],
): Promise<Recording[]> {
  const skipped = new Set<string | undefined>();
  for (const { path, status } of files)
    if (status === "failed") skipped.add(await hashOf(path, "sha256").catch(() => undefined));
  return store.recordings.filter((each) => identities.isDeleted(each, paths) && !skipped.has(each.content_hash));
}

function checkOptions(options: IngestOptions): void {
  const { start, maxGapSeconds, timeFormat, dateOrder, decimal, encoding, timeZone } = options;
  if (timeZone !== undefined) TimeZone.named(timeZone);
  if (encoding !== undefined) checkEncoding(encoding);
  if (start !== undefined) parseStart(start);
  if (maxGapSeconds !== undefined && !(maxGapSeconds >= 1e-6))
    fail("usage", "--max-gap must be a microsecond or more.");
  const choices: [string | undefined, readonly string[]][] = [
    [timeFormat, TIME_FORMATS],
    [dateOrder, DATE_ORDERS],
    [decimal, ["point", "comma"]],
  ];
  for (const [value, allowed] of choices)
    if (value !== undefined && !allowed.includes(value))
      fail("usage", `\`${value}\` is none of ${allowed.join(", ")}.`);
}

function checkEncoding(name: string): void {
  try {
    new TextDecoder(name);
  } catch {
    const fix = "Give a name such as utf-8, utf-16le, windows-1252, windows-1250 or shift_jis.";
    fail("usage", `--encoding: \`${name}\` is not an encoding that mda knows.`, undefined, fix);
  }
}

interface Context {
  readonly store: Store;
  readonly identities: Identities;
  readonly options: IngestOptions;
  readonly dbc_hash: string;
  onProgress(fraction: number): void;
}

async function ingestFile(log: LogFile, tags: Recording["tags"], context: Context): Promise<IngestedFile> {
  const { store, identities, options, dbc_hash } = context;
  // The file is hashed before it is read. If it grows meanwhile, the next ingest reads it again.
  const size = statSync(log.path, { throwIfNoEntry: false })?.size;
  const content_hash = await hashOf(log.path, "sha256", size);
  const source = identities.sourceOf(log);
  const reading_hash = readingHash(source, options);
  const earlier = identities.earlier(log, content_hash, tags);
  const isRetagged = JSON.stringify(earlier?.tags) !== JSON.stringify(tags);
  const isReadAlike = earlier?.reading_hash === reading_hash && (earlier.dbc_hash ?? dbc_hash) === dbc_hash;
  if (isReadAlike && earlier.content_hash === content_hash && store.hasSamples(earlier)) {
    if (isRetagged) store.put({ ...earlier, tags });
    return outcome(
      log,
      isRetagged ? "updated" : "unchanged",
      { ...earlier, tags },
      isRetagged ? ["Its tags have changed"] : [],
      [],
    );
  }

  const id = earlier?.id ?? identities.newId(log);
  const samples = join(store.workFolder, "samples.parquet");
  const read = await readLog(await (await formatOf(log.path)).open(log.path, options), {
    path: log.path,
    containerId: id,
    target: samples,
    options,
    onProgress: context.onProgress,
  });
  const { start, stop, channels, header_tags, notes, warnings } = read;
  const isSame =
    earlier !== undefined &&
    JSON.stringify([earlier.start, earlier.stop, earlier.channels]) === JSON.stringify([start, stop, channels]) &&
    (await store.holdsSamples(earlier, samples));
  // The time of the change must advance even if the computer's clock was set back.
  const modified = isSame ? earlier.modified : Math.max(Date.now() * 1000, (earlier?.modified ?? 0) + 1000);
  const recording = {
    id,
    source,
    content_hash,
    size,
    reading_hash,
    dbc_hash: read.hasNoFrames ? undefined : dbc_hash,
    modified,
    start,
    stop,
    tags,
    header_tags,
    channels: [...channels],
  };
  const comparisons = await (earlier
    ? warnIfReplaced(log, earlier, recording)
    : warnIfCopy(log, recording, store.recordings, identities));
  store.put(recording, samples);
  const status = !earlier ? "new" : isSame && !isRetagged ? "unchanged" : "updated";
  return outcome(log, status, recording, notes, [...warnings, ...comparisons]);
}

function outcome(
  { path }: LogFile,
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
