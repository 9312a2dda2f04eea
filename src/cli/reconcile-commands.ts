import type { Command } from "commander";
import { addCommand } from "./command.js";
import { type Flags, optionsOf, withConfig } from "./options.js";
import { exitStatusOf, printDiagnostics } from "./terminal.js";

export function addReconcileCommands(program: Command): void {
  const description = {
    usage: "convert <file>",
    summary: "print the reconciliations of a Lakebridge recon_config file as .mda",
    examples: ["mda convert recon_config_oracle_sales_all.json > sales.mda"],
  };
  withConfig(addCommand(program, description, convertCommand));
}

async function convertCommand(file: string, flags: Flags): Promise<number> {
  const { text, warnings, errors } = await (await import("../language/convert/convert.js")).convert(
    file,
    optionsOf(flags),
  );
  printDiagnostics([...warnings, ...errors]);
  process.stdout.write(text);
  return exitStatusOf(errors);
}
