import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fail } from "../../../base/diagnostics/diagnostic.js";
import { writeAtomically, writing } from "../../../base/support/files.js";
import { readText } from "../../../base/support/read-text.js";
import { messageOf } from "../../../base/support/text.js";

/** Where to look for the end of a run. It names the config rather than quoting it, which may hold credentials. */
export interface Bookmark {
  readonly file: string;
  readonly config?: string;
  readonly profile?: string;
  readonly host: string;
}

const SCHEMA = "mda.job_run/1";
const pathOf = (out: string, runId: string): string => join(out, "jobs", `${runId}.json`);

/** Stores the run's bookmark. If none is given, the stored one is removed. */
export function storeBookmark(out: string, runId: string, bookmark: Bookmark | undefined): void {
  const path = pathOf(out, runId);
  writing(path, () => {
    if (bookmark) writeAtomically(path, `${JSON.stringify({ schema: SCHEMA, ...bookmark }, null, 2)}\n`);
    else rmSync(path, { force: true });
  });
}

export function readBookmark(out: string, runId: string): Bookmark | undefined {
  const path = pathOf(out, runId);
  if (!existsSync(path)) return undefined;
  try {
    const { schema, file, host, ...rest } = JSON.parse(readText(path));
    if (schema !== SCHEMA || typeof file !== "string") throw new Error(`this version of mda reads ${SCHEMA}`);
    return { file, host, config: rest.config, profile: rest.profile };
  } catch (error) {
    return fail("unreadableFile", `Cannot read ${path}: ${messageOf(error)}.`, undefined, "Use `mda report fetch`.");
  }
}
