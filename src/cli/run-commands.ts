import type { Command } from "commander";
import { addCommand } from "./command.js";
import { INTERRUPTED, onFirstInterrupt, showIfInterrupted } from "./interrupts.js";
import { type Flags, formatOption, optionsOf, timeoutOption, withEngine, withScope } from "./options.js";
import { ProgressLine } from "./progress.js";
import { addReportCommands, pageLine, printReport, REPORT_FORMATS } from "./report-commands.js";
import { exitStatusOf, printLines } from "./terminal.js";

export function addRunCommands(program: Command): void {
  const run = addCommand(
    program,
    {
      usage: "run <file>",
      summary: "compute a report and store it in gold",
      examples: [
        "mda run report.mda --data ./silver --export ./results",
        "mda run report.mda --remote sc://localhost:15002 --incremental",
      ],
    },
    runCommand,
  );
  withScope(withEngine(run))
    .option("--export <dir>", "also write each gold table as CSV")
    .option("--dry-run", "compute, but change no gold")
    .addOption(timeoutOption())
    .addOption(formatOption(...REPORT_FORMATS));
  addReportCommands(program);
}

async function runCommand(file: string, flags: Flags): Promise<number> {
  const stop = new AbortController();
  const progress = new ProgressLine();
  onFirstInterrupt(() => {
    progress.stopping();
    stop.abort();
  });
  const { supervise } = await import("./supervisor.js");
  const options = { timeoutSeconds: flags.timeout, signal: stop.signal, onProgress: progress.onProgress };
  const report = await supervise("run", file, { ...optionsOf(flags), ...options })
    .finally(() => progress.end())
    .catch(showIfInterrupted(stop.signal));
  if (!report) return INTERRUPTED;
  await printReport(report, flags.format);
  if (flags.format === "text") printLines([await pageLine(report, flags.out)]);
  return report.status === "cancelled" ? INTERRUPTED : exitStatusOf(report.diagnostics);
}
