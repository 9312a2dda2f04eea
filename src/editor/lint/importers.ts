import { type Dirent, existsSync, readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { findConfig } from "../../base/config/load.js";
import { SourceFile } from "../../base/diagnostics/source.js";
import { remember, unique } from "../../base/support/collections.js";
import type { ReadFile } from "../../language/analysis/modules.js";
import { parse } from "../../language/syntax/parse.js";
import { plainText } from "../../language/syntax/tree.js";

/** Limits the search, since a report may lie in a huge folder. The nearest entries are looked at first. */
const MOST_ENTRIES = 20_000;

/** Finds the files that import a file. It remembers what it has read. */
export class Importers {
  private readonly listings = new Map<string, string[]>();
  private readonly imports = new Map<string, string[]>();

  constructor(
    private readonly read: ReadFile,
    /** Files to consider besides those of a file's project. */
    private readonly others: () => readonly string[],
  ) {}

  /** The absolute paths of the files that import this one. `folders` are searched besides the file's project. */
  of(file: string, folders: readonly string[] = []): string[] {
    const path = resolve(file);
    const listed = [projectOf(path), ...folders].flatMap((folder) =>
      remember(this.listings, folder, () => reportsBelow(folder)),
    );
    return unique([...listed, ...this.others().map((other) => resolve(other))]).filter(
      (other) => other !== path && remember(this.imports, other, () => this.importsOf(other)).includes(path),
    );
  }

  forget(path: string): void {
    this.imports.delete(path);
  }

  private importsOf(path: string): string[] {
    let text: string;
    try {
      text = this.read(path);
    } catch {
      return [];
    }
    if (!text.includes("import")) return [];
    return parse(new SourceFile(path, text)).declarations.flatMap((declaration) =>
      declaration.kind === "import" ? [resolve(dirname(path), plainText(declaration.path) ?? "")] : [],
    );
  }
}

/** The folder of a file's project: its Git repository, else the config's folder, else the file's own. */
function projectOf(path: string): string {
  for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return folder;
  }
  return dirname(findConfig(dirname(path)) ?? path);
}

function reportsBelow(root: string): string[] {
  const [folders, files] = [[root], [] as string[]];
  let seen = 0;
  for (const folder of folders) {
    if (seen > MOST_ENTRIES) break;
    for (const entry of entriesOf(folder)) {
      seen++;
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
      else if (entry.name.endsWith(".mda") && (entry.isFile() || entry.isSymbolicLink()))
        files.push(join(folder, entry.name));
    }
  }
  return files;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
