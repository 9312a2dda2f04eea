import {
  accessSync,
  chmodSync,
  constants,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { MdaError } from "../../base/diagnostics/diagnostic.js";
import { writing } from "../../base/support/files.js";
import { encodedLike, readText } from "../../base/support/read-text.js";
import type { Analysis } from "../../language/analysis/analyse.js";
import { analysisInput, type ProjectOptions } from "../../language/project.js";
import { analyseWithTests } from "../lint/inspect.js";
import { format } from "./format.js";

/** The file's text, formatted. Throws if the file has errors. Errors in the files that it imports do not count. */
export function formatted({ diagnostics, root: { source } }: Analysis): string {
  const errors = diagnostics.filter(({ severity, position }) => severity === "error" && position?.file === source.path);
  if (errors.length > 0) throw new MdaError(errors);
  return format(source);
}

/** Returns true if the file was not formatted yet. */
export async function formatFile(file: string, options: ProjectOptions, write: boolean): Promise<boolean> {
  const input = await analysisInput(file, options);
  const text = formatted(analyseWithTests(input));
  if (text === input.source.text) return false;
  if (write) writing(file, () => replace(realpathSync(file), input.source.text, text));
  return true;
}

/** Replaces the file atomically, and keeps its encoding and permissions. */
function replace(path: string, before: string, text: string): void {
  accessSync(path, constants.W_OK);
  const partial = `${path}.${process.pid}.partial`;
  try {
    writeFileSync(partial, encodedLike(readFileSync(path), text), { mode: 0o600, flush: true });
    chmodSync(partial, statSync(path).mode);
    if (readText(path) !== before) throw new Error("it was changed meanwhile");
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
  }
}
