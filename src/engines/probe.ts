import { existsSync } from "node:fs";
import type { SilverTable, SourceSettings } from "../config/settings.js";
import { fail } from "../diagnostics/diagnostic.js";
import {
  type Column,
  candidatesFor,
  SILVER_TABLE_NAMES,
  type Snapshot,
  type TableSnapshot,
} from "../lowering/silver/snapshot.js";
import { Silver } from "../lowering/silver/tables.js";
import { Printer } from "../sql/printer.js";
import { uniqueBy } from "../support/collections.js";
import { EngineError } from "./engine.js";
import type { Session } from "./session.js";

/** Asks the engine which silver tables exist, and what their columns are. */
export async function probeSilver(session: Session, source: SourceSettings): Promise<Snapshot> {
  const { location } = source;
  const tables: Snapshot["tables"] = {};
  const snapshot: Snapshot = { origin: "probed", tables };
  for (const name of SILVER_TABLE_NAMES) {
    const found = await probeTable(session, source, name);
    if (found) tables[name] = found;
    else if (location.kind === "tables" && location.configured && location.names[name])
      new Silver(snapshot, source).open(name, name);
  }
  return snapshot;
}

async function probeTable(
  session: Session,
  { location }: SourceSettings,
  name: SilverTable,
): Promise<TableSnapshot | undefined> {
  const { dialect } = session.engine;
  const printer = new Printer(dialect);
  for (const relation of uniqueBy(candidatesFor(name, location, dialect), (each) => printer.describe(each))) {
    const path = relation.kind === "file" ? relation.path : undefined;
    if (path && existsSync(`${path}/_delta_log`)) {
      const fix = "Register it as a table, and name that under `source` in the config.";
      fail(
        "missingTable",
        `${path} is a Delta table. Its Parquet files include rows that have been deleted.`,
        undefined,
        fix,
      );
    }
    const columns = await session.describe(relation).catch((error: unknown) => {
      if (!(error instanceof EngineError) || error.kind !== "failed" || session.signal?.aborted) throw error;
      return fail("missingTable", `The table \`${name}\` cannot be read: ${error.message}`);
    });
    if (!columns) continue;
    if (relation.kind !== "file" || relation.format !== "csv") return { relation, columns };
    const guessed = columns.filter((column) => column.kind !== "text" && isText(name, column));
    return {
      relation: { ...relation, textColumns: guessed.map((column) => column.name) },
      columns: columns.map((column) => (guessed.includes(column) ? { ...column, kind: "text" } : column)),
    };
  }
  return undefined;
}

const NAMES =
  /^(key|element_id|channel_name|channel_alias|source_channel|data_key|(source_|target_)?unit|value_string)$/;

/** Guessing a CSV column's type would turn the tag `1.10` into 1.1, `no` into false, and `03/04/2025` into some day. */
function isText(table: SilverTable, { name, kind }: Column): boolean {
  const lower = name.toLowerCase();
  if (table === "channels") return false;
  if (NAMES.test(lower) || (lower === "value" && table.endsWith("_tags"))) return true;
  const isTime = /^((start|stop)_(ts|dt)|timestamp)$/.test(lower);
  return kind === "boolean" || (kind === "timestamp" && !isTime);
}
