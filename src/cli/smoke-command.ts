import type { Command } from "commander";
import { addCommand } from "./command.js";
import { INTERRUPTED, onFirstInterrupt } from "./interrupts.js";
import type { Flags } from "./options.js";
import { exitStatusOf, printDiagnostics, printLines } from "./terminal.js";

export function addSmokeCommand(program: Command): void {
  addCommand(
    program,
    {
      usage: "smoke [catalog]",
      summary: "try a run and a job on your Databricks workspace, in a scratch schema that is dropped afterwards",
      examples: ["mda smoke", "mda smoke sandbox --profile prod"],
    },
    smokeCommand,
  )
    .option("--config <file>", "the config (default: the nearest mda.config.json, if there is one)")
    .option("--profile <name>", "a profile of the config");
}

async function smokeCommand(catalog: string | undefined, { config, profile }: Flags): Promise<number> {
  const stop = new AbortController();
  onFirstInterrupt(() => stop.abort());
  const { smokeTest } = await import("./smoke/smoke.js");
  const onStep = (title: string, passed: boolean): void => printLines([`${passed ? "ok    " : "FAILED"} ${title}`]);
  const problems = await smokeTest({ config, profile, catalog, onStep, signal: stop.signal });
  printDiagnostics(problems);
  return stop.signal.aborted ? INTERRUPTED : exitStatusOf(problems);
}
