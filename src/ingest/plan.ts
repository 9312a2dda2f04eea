// Decides which files make which recordings, before any is read.
import { statSync } from "node:fs";
import { basename, relative } from "node:path";
import { fail } from "../base/diagnostics/diagnostic.js";
import { groupBy, unique } from "../base/support/collections.js";
import { hashOf } from "../base/support/file-bytes.js";
import { compareText } from "../base/support/text.js";
import { failure, type IngestedFile } from "./ingested-file.js";
import type { LogFile } from "./log-files.js";
import type { IngestOptions } from "./options.js";
import type { Identities, KnownFile } from "./store/identity.js";
import type { Recording, StoredFile, Tags } from "./store/manifest.js";
import type { Store } from "./store/store.js";
import { sortedTags } from "./tags.js";

export interface Join {
  readonly tag: string;
  readonly value: string;
}

export interface PlannedFile {
  readonly log: LogFile;
  /** False for a file that is only read because it is joined with a given one. */
  readonly isGiven: boolean;
  readonly source: string;
  readonly tags: Tags;
  readonly known: KnownFile | undefined;
  readonly join: Join | undefined;
  readonly splitBy?: readonly string[];
  content(): Promise<Content>;
}

type Content = Pick<StoredFile, "content_hash" | "size">;

/** Work that succeeds or fails as a whole, since it replaces recordings that hold several of its files. */
export interface Group {
  /** Each is one file, or the files of one joined recording. */
  readonly jobs: readonly (readonly PlannedFile[])[];
  /** What its files gave before. */
  readonly earlier: readonly Recording[];
}

interface Context {
  readonly store: Store;
  readonly identities: Identities;
  readonly options: IngestOptions;
  tagsOf(log: LogFile): Tags | undefined;
}

export const joinKey = (join: Join | undefined): string | undefined => join && JSON.stringify([join.tag, join.value]);

export async function planOf(
  logs: readonly LogFile[],
  context: Context,
): Promise<{ groups: Group[]; failures: IngestedFile[] }> {
  const [given, failures]: [PlannedFile[], IngestedFile[]] = [[], []];
  for (const log of logs) {
    if (context.options.signal?.aborted) return { groups: [], failures };
    await givenFile(log, context).then(
      (file) => given.push(file),
      (error) => failures.push(failure(log.path, error)),
    );
  }
  const joined = new Map(
    context.store.recordings.flatMap((each) => (each.joined ? [[joinKey(each.joined), each]] : [])),
  );
  const earlierOf = (files: readonly PlannedFile[]): Recording[] =>
    unique(files.flatMap(({ known, join }) => (known?.recordings ?? []).concat(joined.get(joinKey(join)) ?? [])));
  const claimed = new Set(given.map(({ known }) => known?.file.source));
  const groups = linked(given).map((files) => {
    const earlier = earlierOf(files);
    const all = [...files, ...earlier.flatMap((recording) => otherFiles(recording, claimed, context))];
    const jobs = [...groupBy(all, ({ join, source }) => joinKey(join) ?? `file ${source}`).values()];
    return { earlier, jobs: jobs.map((job) => job.sort((a, b) => compareText(a.source, b.source))) };
  });
  return { groups, failures };
}

/** The file is hashed before it is read. If it grows meanwhile, the next ingest reads it again. */
function contentReader(path: string): () => Promise<Content> {
  let content: Content | undefined;
  return async () => {
    const size = statSync(path, { throwIfNoEntry: false })?.size;
    content ??= { content_hash: await hashOf(path, "sha256", size), size };
    return content;
  };
}

async function givenFile(log: LogFile, { identities, options, tagsOf }: Context): Promise<PlannedFile> {
  const [stated, content] = [tagsOf(log), contentReader(log.path)];
  const known = await identities.claim(log, async () => (await content()).content_hash, stated);
  let tags = stated ?? known?.file.tags ?? [];
  let join: Join | undefined;
  if (options.joinBy !== undefined) {
    const message = `${log.path} has no tag \`${options.joinBy}\` to join by.`;
    const value =
      new Map(tags).get(options.joinBy) ??
      fail("nameDoesNotMatch", message, undefined, `Give a --pattern with {${options.joinBy}}.`);
    join = { tag: options.joinBy, value };
  } else if (options.pattern === undefined && !options.splitBy?.length) {
    // A join is remembered along with the tag that it goes by.
    join = known?.recordings[0]?.joined;
    if (join) tags = sortedTags([...tags, [join.tag, join.value]]);
  }
  const columns = options.splitBy ?? known?.recordings[0]?.split?.values.map(([column]) => column);
  const splitBy = join || columns?.length === 0 ? undefined : columns;
  return { log, isGiven: true, source: identities.sourceOf(log), tags, known, join, splitBy, content };
}

/** The files of a joined recording that were not given. They stay in it, unless `--prune` finds them deleted. */
function otherFiles(
  recording: Recording,
  claimed: ReadonlySet<string | undefined>,
  { identities, options }: Context,
): PlannedFile[] {
  const stays = (file: StoredFile): boolean =>
    !claimed.has(file.source) && !(options.prune && identities.isDeleted(file));
  return (recording.joined?.files ?? []).filter(stays).map((file) => {
    const realPath = identities.pathOf(file);
    return {
      log: { path: relative(".", realPath), realPath, name: basename(realPath) },
      isGiven: false,
      source: file.source,
      tags: file.tags,
      known: { file, recordings: [recording] },
      join: recording.joined,
      content: identities.isGone(file) ? async () => file : contentReader(realPath),
    };
  });
}

/** Puts files together that are, or were, joined with each other. */
function linked(files: readonly PlannedFile[]): PlannedFile[][] {
  const mergedInto = new Map<string, string>();
  const rootOf = (key: string): string => {
    const next = mergedInto.get(key);
    return next === undefined ? key : rootOf(next);
  };
  const keyOf = ({ join, source }: PlannedFile): string => rootOf(joinKey(join) ?? `file ${source}`);
  for (const file of files) {
    const before = joinKey(file.known?.recordings[0]?.joined);
    if (before !== undefined && rootOf(before) !== keyOf(file)) mergedInto.set(keyOf(file), rootOf(before));
  }
  return [...groupBy(files, keyOf).values()];
}
