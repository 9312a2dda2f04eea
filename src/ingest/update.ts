import { join } from "node:path";
import { type Diagnostic, diagnostic, fail } from "../base/diagnostics/diagnostic.js";
import { at, present } from "../base/support/collections.js";
import { plural } from "../base/support/text.js";
import { formatOf } from "./formats.js";
import { type IngestedFile, outcome } from "./ingested-file.js";
import { JoinedReader } from "./join.js";
import { listed } from "./listed.js";
import type { LogReader } from "./log-format.js";
import type { IngestOptions } from "./options.js";
import { type Group, joinKey, type PlannedFile } from "./plan.js";
import { EmptyLog, readLog } from "./read-log.js";
import { readingHash, shortHash } from "./reading-hash.js";
import type { Identities } from "./store/identity.js";
import { containerTagsOf, filesOf, type Recording, type StoredFile, type Tags } from "./store/manifest.js";
import { warnIfCopy, warnIfReplaced } from "./store/recording-warnings.js";
import type { Store } from "./store/store.js";
import { withWorkFile } from "./work-file.js";

interface Context {
  readonly store: Store;
  readonly identities: Identities;
  readonly options: IngestOptions;
  readonly dbc_hash: string;
  onProgress(fraction: number): void;
}

/** What a recording was read from. */
type Basis = StoredFile & Pick<Recording, "reading_hash" | "joined" | "split">;

/** A recording that is ready to be stored. */
interface Made {
  readonly recording: Recording;
  /** Its new Parquet file, if it has one. */
  readonly samples?: string;
  readonly status: IngestedFile["status"];
  readonly notes: readonly string[];
  readonly warnings: readonly Diagnostic[];
}

const areEqual = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Brings the recordings of one group of files up to date. The store is changed only after all have been read. */
export class Update {
  private readonly pendingIds = new Set<string>();
  private readonly earlier: ReadonlySet<Recording>;

  constructor(
    private readonly group: Group,
    private readonly context: Context,
  ) {
    this.earlier = new Set(group.earlier);
  }

  async run(): Promise<{ files: IngestedFile[]; removed: string[] }> {
    const { store, identities } = this.context;
    const results: [readonly PlannedFile[], Made[]][] = [];
    for (const job of this.group.jobs) results.push([job, await this.make(job)]);
    const all = results.flatMap(([, made]) => made);
    const kept = new Set(all.map(({ recording }) => recording.id));
    const removed = this.group.earlier.filter(({ id }) => !kept.has(id));
    for (const recording of removed) store.remove(recording);
    for (const { recording, samples } of all) {
      if (!this.earlier.has(recording)) store.put(recording, samples);
      if (recording.split) identities.noteSplit(recording.split.id);
    }
    const files = results.flatMap(([job, made]) =>
      made.flatMap(({ recording, status, notes, warnings }) =>
        job
          .filter(({ isGiven }) => isGiven)
          .map(({ log }, index) =>
            outcome(log.path, status, recording, index === 0 ? notes : [], index === 0 ? warnings : []),
          ),
      ),
    );
    return { files, removed: removed.map(({ id }) => id) };
  }

  private async make(job: readonly PlannedFile[]): Promise<Made[]> {
    const { store, identities, options, dbc_hash } = this.context;
    const { log, splitBy } = at(job, 0);
    const basis = await basisOf(job, { ...options, splitBy });
    const earlier = this.group.earlier.filter((each) =>
      basis.joined
        ? joinKey(each.joined) === joinKey(basis.joined)
        : !each.joined && each.source === at(job, 0).known?.file.source,
    );
    const isCurrent = (each: Recording): boolean =>
      areEqual(
        [each.content_hash, each.reading_hash, each.dbc_hash ?? dbc_hash],
        [basis.content_hash, basis.reading_hash, dbc_hash],
      ) && store.hasSamples(each);
    if (earlier.length > 0 && earlier.every(isCurrent)) return earlier.map((each) => retagged(each, basis.tags));
    if (basis.joined) return [await this.readJoined(job, basis, earlier[0])];
    const id = earlier[0]?.split?.id ?? earlier[0]?.id ?? identities.newId(log, this.pendingIds);
    if (splitBy) return this.readSplit(job, { ...basis, split: { id, values: [] } }, earlier);
    return [await this.read(job, await (await formatOf(log.path)).open(log.path, options), log.path, id, basis)];
  }

  private readJoined(job: readonly PlannedFile[], basis: Basis, earlier: Recording | undefined): Promise<Made> {
    const { identities, options, store } = this.context;
    const { value } = present(basis.joined);
    const gone = job.find(({ isGiven, known }) => !isGiven && known && identities.isGone(known.file));
    if (gone) {
      const message = `The recording \`${earlier?.id}\` must be read again, but its file ${gone.log.path} is gone.`;
      fail("cannotJoin", message, undefined, "Put the file back, or give --prune to do without it.");
    }
    // It may take over the id of a recording that it replaces.
    const isVacated = this.group.jobs.length === 1 && this.group.earlier.some(({ id }) => id === value);
    const id = earlier?.id ?? (isVacated ? value : identities.freeId(value, this.pendingIds));
    const files = job.map(({ log, tags }) => ({
      path: log.path,
      ownTags: tags.filter(([key]) => !new Map(basis.tags).has(key)),
    }));
    const name = listed(
      files.map(({ path }) => path),
      2,
    );
    return withWorkFile(join(store.workFolder, "joined"), (scratch) =>
      this.read(job, new JoinedReader(files, options, scratch), name, id, basis),
    );
  }

  private async readSplit(job: readonly PlannedFile[], basis: Basis, earlier: readonly Recording[]): Promise<Made[]> {
    const { identities, options, store, onProgress } = this.context;
    const [{ path }, wholeId] = [at(job, 0).log, present(basis.split).id];
    const format = await formatOf(path);
    const split =
      format.split ??
      fail(
        "notALog",
        `${path} has no columns, so --split-by cannot split it.`,
        undefined,
        "Ingest it without that flag.",
      );
    const ids = new Map(earlier.map(({ id, split }) => [JSON.stringify(split?.values), id]));
    return withWorkFile(join(store.workFolder, "split"), async (scratch) => {
      const [made, empty]: [Made[], string[]] = [[], []];
      for (const { tags: values, open } of await split(path, options, {
        columns: present(at(job, 0).splitBy),
        scratch,
        onProgress,
      })) {
        const label = values.map((pair) => pair.join("=")).join(",");
        const id = ids.get(JSON.stringify(values)) ?? identities.freeId(`${wholeId}/${label}`, this.pendingIds);
        try {
          made.push(
            await this.read(job, await open(), `${path} (${label})`, id, { ...basis, split: { id: wholeId, values } }),
          );
        } catch (error) {
          if (!(error instanceof EmptyLog)) throw error;
          empty.push(label);
        }
      }
      const problem = `${plural(empty.length, "part")} with no reading before a later row: ${listed(empty)}.`;
      if (made.length === 0)
        fail("notALog", `${path} has only ${problem}`, undefined, "Split by a column that names recordings.");
      return withoutRepeatedWarnings(
        made,
        empty.length > 0 ? [diagnostic("skippedRows", `${path}: left out ${problem}`)] : [],
      );
    });
  }

  /** `name` is what messages call the log. */
  private async read(
    job: readonly PlannedFile[],
    reader: LogReader,
    name: string,
    id: string,
    basis: Basis,
  ): Promise<Made> {
    const { store, options, dbc_hash, onProgress } = this.context;
    this.pendingIds.add(id);
    const samples = join(store.workFolder, `${this.pendingIds.size}.parquet`);
    const read = await readLog(reader, { path: name, containerId: id, target: samples, options, onProgress });
    const { start, stop, channels, header_tags, notes } = read;
    const earlier = store.get(id);
    const isSame =
      earlier !== undefined &&
      areEqual([earlier.start, earlier.stop, earlier.channels], [start, stop, channels]) &&
      (await store.holdsSamples(earlier, samples));
    // The time of the change must advance even if the computer's clock was set back.
    const modified = isSame ? earlier.modified : Math.max(Date.now() * 1000, (earlier?.modified ?? 0) + 1000);
    const recording = {
      id,
      ...basis,
      dbc_hash: read.hasNoFrames ? undefined : dbc_hash,
      modified,
      start,
      stop,
      header_tags,
      channels: [...channels],
    };
    const status = !earlier
      ? "new"
      : isSame && areEqual(containerTagsOf(earlier), containerTagsOf(recording))
        ? "unchanged"
        : "updated";
    const warnings = [...read.warnings, ...(await this.compare(job, recording, earlier))];
    return { recording, samples, status, notes, warnings };
  }

  private async compare(
    job: readonly PlannedFile[],
    recording: Recording,
    earlier: Recording | undefined,
  ): Promise<Diagnostic[]> {
    const { store, identities } = this.context;
    if (!earlier)
      return warnIfCopy(
        at(job, 0).log,
        recording,
        store.recordings.filter((each) => !this.earlier.has(each)),
        identities,
      );
    const found: Diagnostic[] = [];
    for (const [index, { log, known }] of job.entries()) {
      if (known)
        found.push(
          ...(await warnIfReplaced(
            log,
            { ...earlier, ...fileOf(known.file) },
            { ...recording, ...fileOf(at(filesOf(recording), index)) },
          )),
        );
    }
    return found;
  }
}

const fileOf = ({ source, content_hash, size, tags }: StoredFile): StoredFile => ({ source, content_hash, size, tags });

async function basisOf(job: readonly PlannedFile[], options: IngestOptions): Promise<Basis> {
  const files: StoredFile[] = [];
  for (const { source, tags, content } of job) files.push(fileOf({ ...(await content()), source, tags }));
  const [first, { join }] = [at(files, 0), at(job, 0)];
  if (!join) return { ...first, reading_hash: readingHash(first.source, options) };
  return {
    source: first.source,
    content_hash: shortHash(files.map(({ content_hash }) => content_hash)),
    tags: first.tags.filter(([key, value]) => files.every(({ tags }) => new Map(tags).get(key) === value)),
    // The files' tags count, since channels get some of them.
    reading_hash: readingHash(JSON.stringify(files.map(({ source, tags }) => [source, tags])), options),
    joined: { tag: join.tag, value: join.value, files },
  };
}

function retagged(recording: Recording, tags: Tags): Made {
  if (areEqual(recording.tags, tags)) return { recording, status: "unchanged", notes: [], warnings: [] };
  return { recording: { ...recording, tags }, status: "updated", notes: ["Its tags have changed"], warnings: [] };
}

/** What is wrong with a whole file is said for its first part only, and so are the `further` warnings. */
function withoutRepeatedWarnings(parts: readonly Made[], further: readonly Diagnostic[]): Made[] {
  const said = new Set<string>();
  const isNew = ({ message }: Diagnostic): boolean => said.size < said.add(message).size;
  return parts.map((part, index) => ({
    ...part,
    warnings: [...part.warnings.filter(isNew), ...(index === 0 ? further : [])],
  }));
}
