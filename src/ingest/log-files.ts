import { basename, relative, sep } from "node:path";
import { fail } from "../base/diagnostics/diagnostic.js";
import { uniqueBy } from "../base/support/collections.js";
import { filesBelow, isFolder, realPathOf } from "../base/support/folders.js";
import { LOG_ENDINGS } from "./formats.js";

export interface LogFile {
  /** The path as the user would write it, for messages. */
  readonly path: string;
  /** The path with its links resolved, so that a file is known however it is reached. */
  readonly realPath: string;
  /** The path below the folder that was given, with forward slashes. */
  readonly name: string;
}

const SKIPPED = /^(\.|~\$|__MACOSX$|node_modules$|mda-out$)/;
const isLogName = (path: string): boolean => LOG_ENDINGS.some((ending) => path.toLowerCase().endsWith(ending));

export const withSlashes = (path: string): string => path.split(sep).join("/");

/** Finds the files that are named, and the logs in and below the folders. `others` are the folders' other files. */
export function findLogs(paths: readonly string[], out: string): { logs: LogFile[]; others: string[] } {
  // Logs may lie in the output folder itself, if that is given. Otherwise it is not searched.
  const visited = new Set(paths.some((given) => realPathOf(given) === realPathOf(out)) ? [] : [realPathOf(out)]);
  const others: string[] = [];
  const logs = paths.flatMap((given) => {
    if (!isFolder(given)) return [{ path: given, name: basename(given) }];
    const all = filesBelow(given, SKIPPED, visited);
    others.push(...all.filter((path) => !isLogName(path)));
    return all.filter((path) => isLogName(path)).map((path) => ({ path, name: withSlashes(relative(given, path)) }));
  });
  if (logs.length === 0) {
    const fix =
      others.length > 0 ? `Files with other endings are read if you name them, such as ${others[0]}.` : undefined;
    fail(
      "usage",
      `There is no file in ${paths.join(", ")} whose name ends like a log's (${LOG_ENDINGS.join(", ")}), so nothing is changed.`,
      undefined,
      fix,
    );
  }
  // macOS stores accents apart from their letters.
  const found = logs.map(({ path, name }) => ({ path, name: name.normalize("NFC"), realPath: realPathOf(path) }));
  return { logs: uniqueBy(found, ({ realPath }) => realPath), others };
}
