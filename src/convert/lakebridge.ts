import { basename } from "node:path";
import { Analysis } from "../analysis/analyse.js";
import type { Settings } from "../config/settings.js";
import { type Diagnostic, MdaError } from "../diagnostics/diagnostic.js";
import { SourceFile } from "../diagnostics/source.js";
import { splitTableName } from "../sql/table-name.js";
import { readText } from "../support/files.js";
import { type Setup, setupOf } from "./setup.js";
import { spellText } from "./spelling.js";
import { TableConversion } from "./table.js";
import { Tables } from "./tables-file.js";

export interface Conversion {
  /** The same checks as `.mda`. */
  readonly text: string;
  /** With what a reconcile.yml adds to the config. */
  readonly settings: Settings;
  readonly warnings: readonly Diagnostic[];
  /** Why some tables could not be converted. Each is in `text` as a block that fails when it is run. */
  readonly errors: readonly Diagnostic[];
}

/** A fault in one table stops no other. If no table is left, this throws. */
export function convertLakebridge(source: SourceFile, settings: Settings): Conversion {
  const file = new Tables(source);
  const setup = setupOf(source.path, file.content, settings.connections);
  const taken = new Set<string>();
  const blocks = file.content.tables.map((table, index) => {
    const wanted = splitTableName(table.source_name)?.at(-1)?.text ?? table.source_name;
    let name = wanted;
    for (let number = 2; taken.has(name); number++) name = `${wanted}_${number}`;
    taken.add(name);
    return blockOf(new TableConversion(table, index, file, setup), name, settings);
  });
  const errors = blocks.flatMap((block) => block.errors);
  if (blocks.every((block) => block.errors.length > 0)) throw new MdaError(errors);
  const { connection, results } = setup;
  const added = connection?.entry.uc_connection ? { [connection.name]: connection.entry } : {};
  return {
    text: `${[heading(source.path, setup, settings), ...blocks.map(({ text }) => text)].join("\n\n")}\n`,
    settings: {
      ...settings,
      connections: { ...added, ...settings.connections },
      results: { ...results, ...settings.results },
    },
    warnings: [...setup.warnings, ...file.warnings],
    errors,
  };
}

/** Each block is analysed alone, since an error in the whole text would keep every table from running. */
function blockOf(table: TableConversion, name: string, settings: Settings): { text: string; errors: Diagnostic[] } {
  let faults: readonly Diagnostic[];
  try {
    const text = table.text(name);
    const source = new SourceFile(name, text);
    const { diagnostics } = new Analysis({ source, read: readText, settings, params: {} });
    faults = diagnostics.filter(({ severity }) => severity === "error").map((each) => table.located(each));
    if (faults.length === 0) return { text, errors: [] };
  } catch (error) {
    if (!(error instanceof MdaError)) throw error;
    faults = error.diagnostics;
  }
  const errors = faults.map((fault) => ({ ...fault, message: `\`${name}\` cannot be converted: ${fault.message}` }));
  return { text: table.placeholder(name, faults), errors };
}

function heading(path: string, { connection, results }: Setup, settings: Settings): string {
  const jdbc = { url: "jdbc:…", user: "…", password: "${env:…}" };
  const needed = {
    ...(connection &&
      !Object.hasOwn(settings.connections, connection.name) && {
        connections: {
          [connection.name]: connection.entry.uc_connection ? connection.entry : { ...connection.entry, jdbc },
        },
      }),
    ...(results && { metadata_config: results }),
  };
  const lines = Object.entries(needed).map(
    ([key, value]) => `mda.config.json needs "${key}": ${JSON.stringify(value)}`,
  );
  return [`Converted from ${spellText(basename(path))}.`, ...lines].map((line) => `// ${line}`).join("\n");
}
