import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { resolveSettings, type Settings } from "../../base/config/settings.js";
import { type Diagnostic, MdaError } from "../../base/diagnostics/diagnostic.js";
import { SourceFile } from "../../base/diagnostics/source.js";
import { remember } from "../../base/support/collections.js";
import { readText } from "../../base/support/read-text.js";
import type { AnalysisInput } from "../../language/analysis/analyse.js";
import { Library } from "../../language/library/library.js";
import { type ProjectOptions, settingsFor } from "../../language/project.js";
import { type ParsedFile, parse } from "../../language/syntax/parse.js";
import { reparse } from "../../language/syntax/reparse.js";
import { Importers } from "../lint/importers.js";
import { inspect } from "../lint/inspect.js";
import { View } from "./view.js";

/** Each keystroke leaves a few results that are never needed again. A library that holds this many is replaced. */
const MOST_REMEMBERED = 200_000;

interface Cached {
  readonly view: Promise<View>;
  /** The files that it has read, or tried to. */
  readonly reads: Set<string>;
}

/** The project's files, by absolute path. An open file has the editor's text, and any other the text on disk. */
export class Workspace {
  folders: readonly string[] = [];
  private readonly open = new Map<string, { uri: string; text: string }>();
  private readonly views = new Map<string, Cached>();
  private readonly libraries = new Map<number, Library>();
  private readonly trees = new Map<string, [SourceFile, ParsedFile]>();
  private importers = this.newImporters();

  constructor(private readonly options: ProjectOptions) {}

  get openPaths(): string[] {
    return [...this.open.keys()];
  }

  /** A buffer that was never saved counts as a file in the first folder. */
  pathOf(uri: string): string {
    return uri.startsWith("file:")
      ? resolve(fileURLToPath(uri))
      : join(this.folders[0] ?? resolve(), encodeURIComponent(uri));
  }

  uriOf(path: string): string {
    return this.open.get(resolve(path))?.uri ?? pathToFileURL(path).href;
  }

  readonly read = (path: string): string => this.open.get(resolve(path))?.text ?? readText(path);

  /** Without a text, the file is closed. Gives the files whose views are now out of date. */
  update(uri: string, text: string | undefined): string[] {
    const path = this.pathOf(uri);
    if (text === undefined) this.open.delete(path);
    else this.open.set(path, { uri, text });
    this.importers.forget(path);
    const stale = [path, ...[...this.views].flatMap(([other, { reads }]) => (reads.has(path) ? other : []))];
    for (const each of stale) this.views.delete(each);
    return stale;
  }

  /** Call this when something on disk may have changed. */
  forgetDisk(): void {
    this.views.clear();
    for (const path of this.trees.keys()) if (!this.open.has(path)) this.trees.delete(path);
    this.importers = this.newImporters();
  }

  importersOf(path: string): string[] {
    return this.importers.of(path, this.folders);
  }

  /** The view of the text as it is when this is called, even if more is typed before the answer. */
  view(path: string): Promise<View> {
    const reads = new Set<string>();
    const cached = (): Cached => ({ view: this.build(new SourceFile(path, this.read(path)), reads), reads });
    return (this.open.has(path) ? remember(this.views, path, cached) : cached()).view;
  }

  isCurrent(path: string, view: Promise<View>): boolean {
    return this.views.get(path)?.view === view;
  }

  private async build(source: SourceFile, reads: Set<string>): Promise<View> {
    const [settings, configProblems] = await this.settingsOf(source.path);
    const read = (path: string): string => {
      reads.add(resolve(path));
      return this.read(path);
    };
    const library = this.libraryFor(settings.source.ticksPerSecond);
    const input: AnalysisInput = {
      source,
      read,
      settings,
      params: this.options.params ?? {},
      library,
      parse: (file) => this.parse(file),
    };
    return new View(inspect(input, this.importers), configProblems);
  }

  private parse(source: SourceFile): ParsedFile {
    const earlier = this.trees.get(source.path);
    let parsed: ParsedFile;
    try {
      parsed = earlier ? reparse(source, ...earlier) : parse(source);
    } catch (error) {
      // A tree can be too deep to copy.
      if (!(error instanceof RangeError)) throw error;
      parsed = parse(source);
    }
    this.trees.set(source.path, [source, parsed]);
    return parsed;
  }

  /** A broken config is reported, and the file is still checked. */
  private async settingsOf(path: string): Promise<[Settings, readonly Diagnostic[]]> {
    try {
      return [await settingsFor(path, this.options), []];
    } catch (error) {
      if (!(error instanceof MdaError)) throw error;
      return [
        resolveSettings({ config: {}, folder: dirname(path) }, false, basename(path, ".mda"), {}),
        error.diagnostics,
      ];
    }
  }

  private libraryFor(ticksPerSecond: number): Library {
    if ((this.libraries.get(ticksPerSecond)?.memo.size ?? 0) > MOST_REMEMBERED) this.libraries.delete(ticksPerSecond);
    return remember(this.libraries, ticksPerSecond, () => new Library(ticksPerSecond));
  }

  private newImporters(): Importers {
    return new Importers(
      (path) => this.read(path),
      () => this.openPaths,
    );
  }
}
