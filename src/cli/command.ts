import type { Command } from "commander";

interface Description {
  /** The name and one argument: `run <file>`. */
  readonly usage: string;
  readonly summary: string;
  /** Whole command lines, for `--help`. */
  readonly examples: readonly string[];
}

/**
 * `action` returns the exit status. It should load its code with `import()`, so that the other commands start quickly.
 */
export function addCommand<Subject, Given>(
  parent: Command,
  { usage, summary, examples }: Description,
  action: (subject: Subject, flags: Given) => Promise<number>,
): Command {
  return parent
    .command(usage)
    .description(summary)
    .addHelpText("after", `\nExamples:\n${examples.map((line) => `  ${line}`).join("\n")}`)
    .action(async (subject: Subject, flags: Given) => {
      process.exitCode = await action(subject, flags);
    });
}
