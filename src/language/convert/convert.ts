import { type Diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import { analysisInput, isLakebridgeFile, type ProjectOptions, projectOf } from "../project.js";

/**
 * The checks of one of Lakebridge's `recon_config_….json` files, as the text of a `.mda` file that can be run. A table
 * that cannot be converted is among `errors`, and in the text as a block that fails. If no table can be, this throws.
 */
export async function convert(
  file: string,
  options: ProjectOptions = {},
): Promise<{
  readonly text: string;
  readonly warnings: readonly Diagnostic[];
  readonly errors: readonly Diagnostic[];
}> {
  if (!isLakebridgeFile(file)) fail("usage", `${file} is not one of Lakebridge's .json files.`);
  const input = await analysisInput(file, options);
  return { text: input.source.text, warnings: projectOf(input).warnings, errors: input.errors ?? [] };
}
