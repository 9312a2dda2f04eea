import type { Diagnostic } from "../base/diagnostics/diagnostic.js";
import { readText } from "../base/support/read-text.js";
import { analysisInput, type ProjectOptions } from "../language/project.js";
import { Importers } from "./lint/importers.js";
import { inspect } from "./lint/inspect.js";

/**
 * A file's diagnostics, those of its tests and of the lints too. It needs no engine, and throws only if the file or its
 * config cannot be read.
 */
export async function check(file: string, options: ProjectOptions = {}): Promise<Diagnostic[]> {
  return checkerOf([file], options)(file);
}

/** Checks any of `files`, and reads their neighbours only once. */
export function checkerOf(files: readonly string[], options: ProjectOptions): (file: string) => Promise<Diagnostic[]> {
  const importers = new Importers(readText, () => files);
  return async (file) => {
    const input = await analysisInput(file, options);
    return [...(input.errors ?? []), ...inspect(input, importers).diagnostics];
  };
}
