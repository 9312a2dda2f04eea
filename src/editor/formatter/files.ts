import { accessSync, constants, readFileSync, realpathSync, statSync } from "node:fs";
import { MdaError } from "../../base/diagnostics/diagnostic.js";
import { writeAtomically, writing } from "../../base/support/files.js";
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
  writeAtomically(path, encodedLike(readFileSync(path), text), {
    mode: statSync(path).mode,
    flush: true,
    beforeReplacing: () => {
      if (readText(path) !== before) throw new Error("it was changed meanwhile");
    },
  });
}
