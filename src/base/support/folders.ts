import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fail } from "../diagnostics/diagnostic.js";
import { reasonOf } from "./files.js";
import { compareText } from "./text.js";

export const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

/** Follows links. A path that does not exist is only made absolute. */
export function realPathOf(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return resolve(path);
  }
}

/**
 * The files in and below a folder, in the order of their names, without the names that match `skipped`. Links are
 * followed. `visited` holds the real paths of folders to leave out, and each folder is added once it is entered.
 */
export function filesBelow(folder: string, skipped: RegExp, visited = new Set<string>()): string[] {
  if (visited.has(realPathOf(folder))) return [];
  visited.add(realPathOf(folder));
  return namesIn(folder)
    .filter((name) => !skipped.test(name))
    .map((name) => join(folder, name))
    .flatMap((path) => (isFolder(path) ? filesBelow(path, skipped, visited) : [path]));
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort(compareText);
  } catch (error) {
    return fail("unreadableFile", `Cannot read the folder ${folder}: ${reasonOf(error)}.`);
  }
}
