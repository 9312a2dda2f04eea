import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { readCases } from "../testing/cases.js";
import { analysisInput, type ProjectOptions } from "./project.js";

/** A file's diagnostics, its tests' too. It needs no engine, and throws only if the file or its config cannot be read. */
export async function check(file: string, options: ProjectOptions = {}): Promise<Diagnostic[]> {
  return readCases(await analysisInput(file, options)).diagnostics;
}
