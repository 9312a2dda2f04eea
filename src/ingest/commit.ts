import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { fail } from "../base/diagnostics/diagnostic.js";
import { ownFolder, writing } from "../base/support/files.js";

/** New files wait here, under the names that they will have. */
export const stagingFolder = (silver: string): string => join(ownFolder(silver), "staged");
const committedFolder = (silver: string): string => join(ownFolder(silver), "committed");

/**
 * Several files cannot be replaced at once. So one rename of their folder commits them, and if the process dies before
 * they are all in place, the next command finishes the work.
 */
export function commit(silver: string): void {
  writing(silver, () => {
    for (const name of filesBelow(stagingFolder(silver))) {
      const file = openSync(join(stagingFolder(silver), name), "r+");
      fsyncSync(file);
      closeSync(file);
    }
    renameSync(stagingFolder(silver), committedFolder(silver));
  });
  finishCommit(silver);
}

/** Moves the files of a commit into place, if one was cut short. Two processes may do so at once. */
export function finishCommit(silver: string): void {
  const committed = committedFolder(silver);
  if (!existsSync(committed)) return;
  // A run that reads the new last-modified values must find the new samples.
  const isLast = (name: string): number => Number(name.startsWith("container_metrics"));
  writing(silver, () => {
    const names = unlessGone(() => filesBelow(committed)) ?? [];
    for (const name of names.sort((a, b) => isLast(a) - isLast(b))) {
      mkdirSync(dirname(join(silver, name)), { recursive: true });
      unlessGone(() => renameSync(join(committed, name), join(silver, name)));
    }
    rmSync(committed, { recursive: true, force: true });
  });
}

/** For a command that must not write into the folder. Until the commit is finished, its tables are part old, part new. */
export function refuseUnfinishedCommit(silver: string): void {
  if (!existsSync(committedFolder(silver))) return;
  const fix = "Complete it with `mda ingest` or `mda catalog`, and then run this command again.";
  fail("unreadableFile", `An ingest into ${silver} has not finished putting its files in place.`, undefined, fix);
}

function unlessGone<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

const filesBelow = (folder: string): string[] =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesBelow(join(folder, entry.name)).map((name) => join(entry.name, name)) : [entry.name],
  );
