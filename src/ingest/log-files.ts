import { basename, relative, sep } from "node:path";
import { fail } from "../base/diagnostics/diagnostic.js";
import { uniqueBy } from "../base/support/collections.js";
import { filesBelow, isFolder, realPathOf } from "../base/support/folders.js";
import { isLog, LOG_ENDINGS } from "./formats.js";

export interface LogFile {
  /** The path as the user would write it, for messages. */
  readonly path: string;
  /** The path with its links resolved, so that a file is known however it is reached. */
  readonly realPath: string;
  /** The path below the folder that was given, with forward slashes. */
  readonly name: string;
}

const SKIPPED = /^(\.|~\$|__MACOSX$|node_modules$|mda-out$)/;

export const withSlashes = (path: string): string => path.split(sep).join("/");

/** Finds the files that are named, and the logs in and below the folders. `others` are the folders' other files. */
export async function findLogs(paths: readonly string[], out: string): Promise<{ logs: LogFile[]; others: string[] }> {
  // Logs may lie in the output folder itself, if that is given. Otherwise it is not searched.
  const visited = new Set(paths.some((given) => realPathOf(given) === realPathOf(out)) ? [] : [realPathOf(out)]);
  const others: string[] = [];
  const logs: { path: string; name: string }[] = [];
  for (const given of paths) {
    if (!isFolder(given)) logs.push({ path: given, name: basename(given) });
    for (const path of isFolder(given) ? filesBelow(given, SKIPPED, visited) : []) {
      if (await isLog(path)) logs.push({ path, name: withSlashes(relative(given, path)) });
      else others.push(path);
    }
  }
  if (logs.length === 0) {
    const fix = others.length > 0 ? `Other files are read if you name them, such as ${others[0]}.` : undefined;
    fail(
      "usage",
      `There is no file in ${paths.join(", ")} that looks like a log (${LOG_ENDINGS.join(", ")}), so nothing is changed.`,
      undefined,
      fix,
    );
  }
  // macOS stores accents apart from their letters.
  const found = logs.map(({ path, name }) => ({ path, name: name.normalize("NFC"), realPath: realPathOf(path) }));
  return { logs: uniqueBy(found, ({ realPath }) => realPath), others };
}
