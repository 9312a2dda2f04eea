import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { remember } from "../../base/support/collections.js";
import { realPathOf } from "../../base/support/folders.js";
import { type LogFile, withSlashes } from "../log-files.js";
import { withoutEnding } from "../tags.js";
import type { Recording } from "./manifest.js";
import type { Store } from "./store.js";

/** Decides which recording a file is. In doubt it is a new one, since replacing the wrong recording would lose it. */
export class Identities {
  private readonly folder: string;
  private readonly given: Set<string>;
  private readonly gone = new Map<string, boolean>();

  constructor(
    private readonly store: Store,
    logs: readonly LogFile[],
  ) {
    this.folder = realPathOf(store.folder);
    this.given = new Set(logs.map((log) => this.sourceOf(log)));
  }

  sourceOf({ realPath }: LogFile): string {
    return withSlashes(relative(this.folder, realPath));
  }

  pathOf({ source }: Recording): string {
    return resolve(this.folder, source);
  }

  isGone(recording: Recording): boolean {
    return remember(this.gone, recording.source, () => !existsSync(this.pathOf(recording)));
  }

  /** Whether its file was surely deleted. Outside the `given` paths, a missing folder may only be an unmounted disk. */
  isDeleted(recording: Recording, given: readonly string[]): boolean {
    const path = this.pathOf(recording);
    const isGiven = given.some((each) => `${path}${sep}`.startsWith(join(realPathOf(each), sep)));
    return this.isGone(recording) && (isGiven || existsSync(dirname(path)));
  }

  /** The recording from this file, or from one of the same content that has since been moved, renamed or copied here. */
  earlier(log: LogFile, contentHash: string, tags: Recording["tags"]): Recording | undefined {
    const source = this.sourceOf(log);
    const { recordings } = this.store;
    const same = recordings.find((each) => each.source === source);
    if (same) return same;
    const alike = recordings.filter((each) => each.content_hash === contentHash && !this.given.has(each.source));
    const isCopy = (each: Recording): boolean =>
      basename(each.source) === basename(source) && JSON.stringify(each.tags) === JSON.stringify(tags);
    return alike.find(isCopy) ?? alike.find((each) => this.isGone(each));
  }

  /** The file's name, with as many of its folders as it takes to make an unused id. */
  newId({ name, realPath }: LogFile): string {
    const taken = new Set(this.store.recordings.map(({ id }) => id));
    const parts = withSlashes(realPath).normalize("NFC").split("/");
    const depth = name.split("/").length;
    const longer = parts.slice(depth + 1).map((_, index) => withoutEnding(parts.slice(-depth - index - 1).join("/")));
    let id = [withoutEnding(name), ...longer].find((each) => !taken.has(each)) ?? name;
    for (let number = 2; taken.has(id); number++) id = `${name} #${number}`;
    return id;
  }
}
