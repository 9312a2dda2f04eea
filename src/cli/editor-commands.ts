import type { Command } from "commander";
import { type Diagnostic, MdaError } from "../base/diagnostics/diagnostic.js";
import { uniqueBy } from "../base/support/collections.js";
import { plural } from "../base/support/text.js";
import { addCommand } from "./command.js";
import { type Flags, formatOption, optionsOf, reportsIn, withConfig, withData } from "./options.js";
import { exitStatusOf, printDiagnostics, printJson, printLines } from "./terminal.js";

interface FormatFlags extends Flags {
  readonly check?: boolean;
}

export function addEditorCommands(program: Command): void {
  const check = addCommand(
    program,
    {
      usage: "check [paths...]",
      summary: "find mistakes in files or folders; needs no engine",
      examples: ["mda check report.mda", "mda check . --strict"],
    },
    checkCommand,
  );
  withData(check).option("--strict", "fail on warnings too").addOption(formatOption("text", "json"));
  const format = addCommand(
    program,
    {
      usage: "fmt [paths...]",
      summary: "rewrite files or folders in the one style",
      examples: ["mda fmt report.mda", "mda fmt --check"],
    },
    formatCommand,
  );
  withConfig(format).option("--check", "change nothing, and fail if a file would change");
  const serve = addCommand(
    program,
    { usage: "lsp", summary: "serve an editor as a language server", examples: ["mda lsp --stdio"] },
    serveCommand,
  );
  withData(serve).option("--stdio", "talk over standard input and output, which is also the default");
}

/**
 * Collects the diagnostics of all files, even if one cannot be read. A diagnostic that several files share is listed
 * once.
 */
async function diagnosticsOf(
  files: readonly string[],
  processFile: (file: string) => Promise<Diagnostic[]>,
): Promise<Diagnostic[]> {
  const found: (readonly Diagnostic[])[] = [];
  for (const file of files) {
    try {
      found.push(await processFile(file));
    } catch (error) {
      if (!(error instanceof MdaError)) throw error;
      found.push(error.diagnostics);
    }
  }
  return uniqueBy(found.flat(), ({ code, message, position }) => JSON.stringify([code, message, position]));
}

async function checkCommand(paths: string[], flags: Flags): Promise<number> {
  const { checkerOf } = await import("../editor/check.js");
  const files = reportsIn(paths);
  const diagnostics = await diagnosticsOf(files, checkerOf(files, optionsOf(flags)));
  const count = (severity: string): number => diagnostics.filter((each) => each.severity === severity).length;
  if (flags.format === "json") printJson(diagnostics);
  else {
    printDiagnostics(diagnostics, process.stdout);
    printLines([
      `${plural(files.length, "file")} checked: ${plural(count("error"), "error")}, ${plural(count("warning"), "warning")}`,
    ]);
  }
  return exitStatusOf(diagnostics) || (flags.strict && diagnostics.length > 0 ? 1 : 0);
}

async function formatCommand(paths: string[], flags: FormatFlags): Promise<number> {
  const { formatFile } = await import("../editor/formatter/files.js");
  const files = reportsIn(paths);
  const [changed, unchanged]: [string[], string[]] = [[], []];
  const diagnostics = await diagnosticsOf(files, async (file) => {
    ((await formatFile(file, optionsOf(flags), !flags.check)) ? changed : unchanged).push(file);
    return [];
  });
  printDiagnostics(diagnostics);
  const skipped = files.length - changed.length - unchanged.length;
  const counts = [
    `${plural(changed.length, "file")} ${flags.check ? "would change" : "changed"}`,
    `${unchanged.length} already formatted`,
    ...(skipped > 0 ? [`${skipped} left alone because of errors`] : []),
  ];
  printLines([...changed, counts.join(", ")]);
  return exitStatusOf(diagnostics) || (flags.check && changed.length > 0 ? 1 : 0);
}

/** `mda lsp` has no argument, so commander passes the flags first. The server ends the process itself. */
async function serveCommand(flags: Flags): Promise<number> {
  const { serve } = await import("../editor/lsp/server.js");
  serve(optionsOf(flags));
  return 0;
}
