import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { remember } from "../../base/support/collections.js";
import { realPathOf } from "../../base/support/folders.js";
import { type LogFile, withSlashes } from "../log-files.js";
import { withoutEnding } from "../tags.js";
import { filesOf, type Recording, type StoredFile, type Tags } from "./manifest.js";
import type { Store } from "./store.js";

/** A file that was ingested before, and what it gave. */
export interface KnownFile {
  readonly file: StoredFile;
  readonly recordings: Recording[];
}

const isCsvName = (name: string): boolean => /\.[ct]sv$/i.test(name);

/** Decides which recording a file is. In doubt it is a new one, since replacing the wrong recording would lose it. */
export class Identities {
  private readonly folder: string;
  private readonly gone = new Map<string, boolean>();
  private readonly bySource = new Map<string, KnownFile>();
  /** The known files that none of the given ones has turned out to be, by the hash of their content. */
  private readonly unclaimed = new Map<string, KnownFile[]>();
  /** The ids of split files, which no recording has. */
  private readonly wholeIds = new Set<string>();
  /** The ids that the given CSV files would like. The first release read only those, so they have the first claim. */
  private readonly csvIds: Set<string>;

  constructor(
    private readonly store: Store,
    logs: readonly LogFile[],
    private readonly givenPaths: readonly string[],
  ) {
    this.folder = realPathOf(store.folder);
    this.csvIds = new Set(logs.filter(({ name }) => isCsvName(name)).map(({ name }) => withoutEnding(name)));
    for (const recording of store.recordings) {
      if (recording.split) this.wholeIds.add(recording.split.id);
      for (const file of filesOf(recording))
        remember(this.bySource, file.source, (): KnownFile => ({ file, recordings: [] })).recordings.push(recording);
    }
    const given = new Set(logs.map((log) => this.sourceOf(log)));
    for (const [source, known] of this.bySource)
      if (!given.has(source)) remember(this.unclaimed, known.file.content_hash, () => []).push(known);
  }

  sourceOf({ realPath }: LogFile): string {
    return withSlashes(relative(this.folder, realPath));
  }

  pathOf({ source }: StoredFile): string {
    return resolve(this.folder, source);
  }

  isGone(file: StoredFile): boolean {
    return remember(this.gone, file.source, () => !existsSync(this.pathOf(file)));
  }

  /** Whether the file was surely deleted. Outside the given paths, a missing folder may only be an unmounted disk. */
  isDeleted(file: StoredFile): boolean {
    if (!this.isGone(file)) return false;
    const path = this.pathOf(file);
    return (
      this.givenPaths.some((each) => `${path}${sep}`.startsWith(join(realPathOf(each), sep))) ||
      existsSync(dirname(path))
    );
  }

  /** This file as it was ingested before, or one of the same content that has since been moved, renamed or copied here. */
  async claim(
    log: LogFile,
    contentHash: () => Promise<string>,
    tags: Tags | undefined,
  ): Promise<KnownFile | undefined> {
    const source = this.sourceOf(log);
    const same = this.bySource.get(source);
    if (same || this.unclaimed.size === 0) return same;
    const alike = this.unclaimed.get(await contentHash()) ?? [];
    const isCopy = ({ file }: KnownFile): boolean =>
      basename(file.source) === basename(source) && JSON.stringify(file.tags) === JSON.stringify(tags ?? file.tags);
    const found = alike.find(isCopy) ?? alike.find(({ file }) => this.isGone(file));
    if (found) alike.splice(alike.indexOf(found), 1);
    return found;
  }

  /** The file's name, with as many of its folders as it takes to make an unused id. `pending` are about to be used. */
  newId({ name, realPath }: LogFile, pending: ReadonlySet<string>): string {
    const parts = withSlashes(realPath).normalize("NFC").split("/");
    const depth = name.split("/").length;
    const longer = parts.slice(depth + 1).map((_, index) => withoutEnding(parts.slice(-depth - index - 1).join("/")));
    const holder = this.store.get(withoutEnding(name));
    // Folders do not tell z.mf4 from the z.parquet beside it. Two CSV files keep the ids that the first release gave them.
    const isBeside =
      holder && dirname(this.pathOf(holder)) === dirname(realPath) && !(isCsvName(name) && isCsvName(holder.source));
    const wanted =
      isBeside || (!isCsvName(name) && this.csvIds.has(withoutEnding(name))) ? [] : [withoutEnding(name), ...longer];
    return wanted.find((each) => this.isFree(each, pending)) ?? this.freeId(name, pending);
  }

  /** This id, with a number added if it is taken. */
  freeId(wanted: string, pending: ReadonlySet<string>): string {
    let id = wanted;
    for (let number = 2; !this.isFree(id, pending); number++) id = `${wanted} #${number}`;
    return id;
  }

  noteSplit(id: string): void {
    this.wholeIds.add(id);
  }

  private isFree(id: string, pending: ReadonlySet<string>): boolean {
    return !this.store.get(id) && !this.wholeIds.has(id) && !pending.has(id);
  }
}
