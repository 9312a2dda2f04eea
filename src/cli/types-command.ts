import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Command } from "commander";
import { writeAtomically, writing } from "../base/support/files.js";
import { readText } from "../base/support/read-text.js";
import { addCommand } from "./command.js";
import { type Flags, optionsOf, withData } from "./options.js";
import { printDiagnostics, printLines } from "./terminal.js";

/** Marks a module as generated. Only a file with this line may be replaced. */
const HEADING = "// Made by `mda types`. Do not edit.";

export function addTypesCommand(program: Command): void {
  const types = addCommand(
    program,
    {
      usage: "types <file>",
      summary: "print a TypeScript module with a report's rows, params and names, and functions that run it",
      examples: ["mda types report.mda --out src/report.ts"],
    },
    typesCommand,
  );
  withData(types).option("--out <file>", "write it to this file instead");
}

async function typesCommand(file: string, flags: Flags): Promise<number> {
  const { out } = flags;
  if (out !== undefined) writing(out, () => refuseOthersFile(out));
  const { typesOf } = await import("../runtime/compile.js");
  const { text, warnings } = await typesOf(file, dirname(out ?? "."), optionsOf(flags));
  printDiagnostics(warnings);
  if (out === undefined) {
    process.stdout.write(`${HEADING}\n${text}`);
    return 0;
  }
  writing(out, () => writeAtomically(out, `${HEADING}\n${text}`));
  printLines([`Wrote ${out}`]);
  return 0;
}

function refuseOthersFile(path: string): void {
  const earlier = existsSync(path) ? readText(path) : "";
  if (earlier !== "" && !earlier.includes(HEADING)) throw new Error("it exists, and `mda types` did not make it");
}
