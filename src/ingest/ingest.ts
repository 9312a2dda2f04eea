import { CATALOGUE } from "../base/diagnostics/catalogue.js";
import { type Diagnostic, fail, MdaError } from "../base/diagnostics/diagnostic.js";
import { hashOf } from "../base/support/file-bytes.js";
import { DATE_ORDERS } from "./delimited/dates.js";
import { failure, type IngestedFile } from "./ingested-file.js";
import { findLogs } from "./log-files.js";
import { type IngestOptions, parseStart, TIME_FORMATS } from "./options.js";
import { planOf } from "./plan.js";
import { dbcHash } from "./reading-hash.js";
import { Identities } from "./store/identity.js";
import { filesOf, type Recording } from "./store/manifest.js";
import { lostSamples, mixedUnits } from "./store/recording-warnings.js";
import { Store } from "./store/store.js";
import { tagger } from "./tags.js";
import { TimeZone } from "./time-zone.js";
import { Update } from "./update.js";

export type { IngestedFile };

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
  const { logs, others } = await findLogs(paths, options.out);
  const dbc_hash = await dbcHash(options);
  const store = await Store.open(options.out);
  try {
    const identities = new Identities(store, logs, paths);
    const { groups, failures } = await planOf(logs, { store, identities, options, tagsOf });
    const files = [...failures];
    const replaced: string[] = [];
    let [number, committedAt] = [failures.length + 1, Date.now()];
    for (const group of groups) {
      const given = group.jobs.flat().flatMap(({ log, isGiven }) => (isGiven ? [log.path] : []));
      const onProgress = (fraction: number): void => {
        options.signal?.throwIfAborted();
        options.onProgress?.({ file: given[0] ?? "", number, total: logs.length, fraction });
      };
      try {
        onProgress(0);
        const done = await new Update(group, { store, identities, options, dbc_hash, onProgress }).run();
        for (const file of done.files) files.push(file);
        for (const id of done.removed) replaced.push(id);
      } catch (error) {
        if (options.signal?.aborted) break;
        // A full disk is no fault of this file.
        if (error instanceof MdaError && error.diagnostics[0]?.code === CATALOGUE.unwritableOutput.code) throw error;
        // Files that are joined fail together, and the cause is given once.
        files.push(...given.map((path, index) => ({ ...failure(path, error), ...(index > 0 && { diagnostics: [] }) })));
      }
      number += given.length;
      if (Date.now() - committedAt > COMMIT_INTERVAL_MS) {
        await store.commit();
        committedAt = Date.now();
      }
    }
    const places = new Map(logs.map(({ path }, index) => [path, index]));
    files.sort((a, b) => (places.get(a.path) ?? 0) - (places.get(b.path) ?? 0));
    const lost = store.recordings.filter((each) => !store.hasSamples(each));
    const prunes = options.prune && !options.signal?.aborted;
    const deleted = prunes ? await deletedRecordings(store, identities, files) : [];
    const removed = store.recordings.filter((each) => lost.includes(each) || deleted.includes(each));
    for (const recording of removed) store.remove(recording);
    await store.commit();
    return {
      schema: "mda.ingest_result/1",
      files,
      passed_over: others,
      removed: [...replaced, ...removed.map(({ id }) => id)],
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
  files: readonly IngestedFile[],
): Promise<Recording[]> {
  const skipped = new Set<string | undefined>();
  for (const { path, status } of files)
    if (status === "failed") skipped.add(await hashOf(path, "sha256").catch(() => undefined));
  return store.recordings.filter((each) =>
    filesOf(each).every((file) => identities.isDeleted(file) && !skipped.has(file.content_hash)),
  );
}

function checkOptions(options: IngestOptions): void {
  const { start, maxGapSeconds, timeFormat, dateOrder, decimal, encoding, timeZone } = options;
  if (options.joinBy !== undefined && options.splitBy?.length)
    fail("usage", "Give either --join-by or --split-by, not both.");
  if (options.channels?.length === 0) fail("usage", "--channels needs at least one name.");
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
