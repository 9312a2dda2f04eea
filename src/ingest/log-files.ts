import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join, relative, resolve, sep } from "node:path";
import { fail } from "../diagnostics/diagnostic.js";
import { uniqueBy } from "../support/collections.js";
import { reasonOf } from "../support/files.js";
import { compareText } from "../support/text.js";

export interface LogFile {
  /** As the user would write it. */
  readonly path: string;
  /** Without links, so that a file is known however it is reached. */
  readonly realPath: string;
  /** Below the folder that was given, with forward slashes. */
  readonly name: string;
}

const LOG_NAME = /\.(csv|tsv)$/i;

export const withSlashes = (path: string): string => path.split(sep).join("/");

export function realPathOf(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return resolve(path);
  }
}

/** The files themselves, and the logs in and below the folders; and what else those hold. */
export function findLogs(paths: readonly string[], out: string): { logs: LogFile[]; others: string[] } {
  const visited = new Set<string>();
  const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();
  const below = (folder: string): string[] => {
    if (visited.has(realPathOf(folder))) return [];
    visited.add(realPathOf(folder));
    return namesIn(folder)
      .filter((name) => !/^(\.|~\$|__MACOSX$|node_modules$|mda-out$)/.test(name))
      .map((name) => join(folder, name))
      .flatMap((path) => (!isFolder(path) ? [path] : realPathOf(path) === realPathOf(out) ? [] : below(path)));
  };
  const others: string[] = [];
  const logs = paths.flatMap((given) => {
    if (!isFolder(given)) return [{ path: given, name: basename(given) }];
    const all = below(given);
    others.push(...all.filter((path) => !LOG_NAME.test(path)));
    return all
      .filter((path) => LOG_NAME.test(path))
      .map((path) => ({ path, name: withSlashes(relative(given, path)) }));
  });
  if (logs.length === 0) {
    const fix =
      others.length > 0 ? `Files with other endings are read if you name them, such as ${others[0]}.` : undefined;
    fail("usage", `There is no .csv or .tsv file in ${paths.join(", ")}, so nothing is changed.`, undefined, fix);
  }
  // macOS stores accents apart from their letters.
  const found = logs.map(({ path, name }) => ({ path, name: name.normalize("NFC"), realPath: realPathOf(path) }));
  return { logs: uniqueBy(found, ({ realPath }) => realPath), others };
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort(compareText);
  } catch (error) {
    return fail("unreadableFile", `Cannot read the folder ${folder}: ${reasonOf(error)}.`);
  }
}
