#!/usr/bin/env node
import { Command, CommanderError, Option } from "commander";
import { MdaError } from "../diagnostics/diagnostic.js";
import { messageOf } from "../support/text.js";
import { VERSION } from "../version.js";
import { catalogCommand, planCommand, runCommand, testCommand, unlockCommand } from "./engine-commands.js";
import { checkCommand, compileCommand, explainCommand } from "./offline-commands.js";
import {
  type Flags,
  formatOption,
  parseSeconds,
  remoteOption,
  withConfig,
  withData,
  withEngine,
  withMode,
  withScope,
} from "./options.js";
import { exitStatusOf, printDiagnostics, showProgress } from "./terminal.js";

const program = new Command("mda")
  .description("Compiles .mda reports of signals, events and aggregations to SQL, and runs them on DuckDB or Spark.")
  .version(VERSION)
  .option("--debug", "show the stack trace of an error")
  .addHelpText("after", "\nExample:\n  mda run report.mda --data ./silver --export ./results")
  .exitOverride();

function command<Subject>(
  usage: string,
  description: string,
  action: (subject: Subject, flags: Flags) => Promise<number>,
): Command {
  return program
    .command(usage)
    .description(description)
    .action(async (subject: Subject, flags: Flags) => {
      process.exitCode = await action(subject, flags);
    });
}

const targetOption = (): Option =>
  new Option("--target <engine>", "the SQL dialect").choices(["spark", "databricks", "duckdb"]).default("spark");

withScope(withEngine(command("run <file>", "compute a report and store it in gold", runCommand)))
  .option("--export <dir>", "also write each gold table as CSV")
  .option("--dry-run", "compute, but change no gold")
  .option("--timeout <duration>", "cancel the run after this long: seconds, or such as 10min", parseSeconds)
  .addOption(formatOption("text", "json", "html"));
withMode(withData(command("compile <file>", "print a report as one SQL script; needs no engine", compileCommand)))
  .addOption(targetOption())
  .option("--out <dir>", "write a file per unit and manifest.json instead");
withMode(withData(command("explain <file>", "show what was fused into which unit, and why", explainCommand)))
  .addOption(targetOption())
  .addOption(formatOption("text", "json"));
withScope(withEngine(command("plan <file>", "show what a run would recompute; writes nothing", planCommand))).addOption(
  formatOption("text", "json"),
);
withData(command("check [paths...]", "find mistakes in files or folders; needs no engine", checkCommand))
  .option("--strict", "fail on warnings too")
  .addOption(formatOption("text", "json"));
withConfig(command("test [paths...]", "run the test blocks of files or folders", testCommand)).addOption(
  remoteOption(),
);
withEngine(
  command("catalog [file]", "list channels, tags and columns, and save a snapshot for compiling", catalogCommand),
).addOption(formatOption("text", "json"));
withEngine(command("unlock <file>", "free the lease of a run that died", unlockCommand));

// A reader such as `head` may stop early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  showProgress("");
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else if (error instanceof MdaError) {
    printDiagnostics(error.diagnostics);
    process.exitCode = exitStatusOf(error.diagnostics);
  } else {
    process.stderr.write(`error: ${messageOf(error)}\n  help: Run again with --debug to see where this happened.\n`);
    process.exitCode = 2;
  }
  if (program.opts().debug && error instanceof Error) process.stderr.write(`${error.stack}\n`);
}
