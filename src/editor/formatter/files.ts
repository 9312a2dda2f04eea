import { accessSync, constants, readFileSync, realpathSync, statSync } from "node:fs";
import { MdaError } from "../../base/diagnostics/diagnostic.js";
import { writeAtomically, writing } from "../../base/support/files.js";
import { readText } from "../../base/support/read-text.js";
import type { Analysis } from "../../language/analysis/analyse.js";
import { analysisInput, type ProjectOptions } from "../../language/project.js";
import { analyseWithTests } from "../lint/inspect.js";
import { format } from "./format.js";

/** The file's text in the one style. Throws its own errors, if it has any; those of its imports are theirs. */
export function formatted({ diagnostics, root: { source } }: Analysis): string {
  const errors = diagnostics.filter(({ severity, position }) => severity === "error" && position?.file === source.path);
  if (errors.length > 0) throw new MdaError(errors);
  return format(source);
}

/** Tells whether the file was not yet in the style. */
export async function formatFile(file: string, options: ProjectOptions, write: boolean): Promise<boolean> {
  const input = await analysisInput(file, options);
  const text = formatted(analyseWithTests(input));
  if (text === input.source.text) return false;
  if (write) writing(file, () => replace(realpathSync(file), input.source.text, text));
  return true;
}

/** In one step, and with the file's encoding and permissions. */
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

function encodedLike(original: Buffer, text: string): Buffer {
  const start = original.toString("hex", 0, 3);
  if (start.startsWith("fffe")) return Buffer.from(`\ufeff${text}`, "utf16le");
  if (start.startsWith("feff")) return Buffer.from(`\ufeff${text}`, "utf16le").swap16();
  return Buffer.from(start === "efbbbf" ? `\ufeff${text}` : text);
}
