import { basename } from "node:path";
import type { Settings } from "../../base/config/settings.js";
import { type Diagnostic, MdaError } from "../../base/diagnostics/diagnostic.js";
import { SourceFile } from "../../base/diagnostics/source.js";
import { readText } from "../../base/support/read-text.js";
import { splitTableName } from "../../sql/table-name.js";
import { Analysis } from "../analysis/analyse.js";
import { SIDES } from "../ir/reconciliation.js";
import { type TableNames, tableNames } from "./schema.js";
import { type Setup, setupOf } from "./setup.js";
import { spellName, spellText } from "./spelling.js";
import { TableConversion } from "./table.js";
import { LakebridgeFile } from "./tables-file.js";

export interface Conversion {
  /** The same checks as `.mda`. */
  readonly text: string;
  /** The given settings, together with what a reconcile.yml adds to them. */
  readonly settings: Settings;
  readonly warnings: readonly Diagnostic[];
  /** Why some tables could not be converted. Each is in `text` as a block that fails when it is run. */
  readonly errors: readonly Diagnostic[];
}

/** Converts each table separately, so that a fault in one stops no other. If none can be converted, this throws. */
export function convertLakebridge(source: SourceFile, settings: Settings): Conversion {
  const file = new LakebridgeFile(source);
  const setup = setupOf(source.path, file.content, settings.connections);
  const taken = new Set<string>();
  const blocks = file.content.tables.map((table, index) => {
    const names = tableNames.parse(table);
    const written = names.source_name ?? names.target_name ?? `table_${index + 1}`;
    const wanted = splitTableName(written)?.at(-1)?.text ?? written;
    let name = wanted;
    for (let number = 2; taken.has(name); number++) name = `${wanted}_${number}`;
    taken.add(name);
    return blockOf(() => new TableConversion(file.table(index), index, file, setup), name, names, settings);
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
function blockOf(
  read: () => TableConversion,
  name: string,
  names: TableNames,
  settings: Settings,
): { text: string; errors: Diagnostic[] } {
  let faults: readonly Diagnostic[];
  try {
    const table = read();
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
  return { text: placeholder(name, names, faults), errors };
}

/** A block that is reported as an error and never compared, so that the table cannot pass by being absent. */
function placeholder(name: string, names: TableNames, reasons: readonly Diagnostic[]): string {
  const sides = SIDES.map((side) => {
    const written = names[`${side}_name`];
    return `  ${side}: table(${spellText(written && splitTableName(written) ? written : "unknown")})`;
  });
  const reason = reasons.map(({ message, fix }) => (fix ? `${message} (${fix})` : message)).join("; ");
  return [`reconcile ${spellName(name)} {`, ...sides, `  unconverted: ${spellText(reason)}`, "}"].join("\n");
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
