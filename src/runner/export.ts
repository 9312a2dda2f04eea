import { createWriteStream, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { stringify } from "csv-stringify/sync";
import type { Cell } from "../engines/engine.js";
import type { Session } from "../engines/session.js";
import { ENTITIES, PUBLIC_TABLES } from "../lowering/gold/entities.js";
import type { Layout } from "../lowering/gold/layout.js";
import { select } from "../sql/build.js";

/** Writes each gold table as `<entity>.csv`, in the order of its keys. */
export async function exportGold(session: Session, layout: Layout, folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  for (const name of PUBLIC_TABLES) {
    const table = layout.gold(name);
    const columns = ((await session.describe(table)) ?? []).map((column) => column.name);
    const keys = ENTITIES.find((entity) => entity.name === name)?.keys ?? ["container_id"];
    const orderBy = name === "event_instance_fact" ? ["container_id", "event_id", "start_ts", "end_ts"] : keys;
    async function* lines(): AsyncIterable<string> {
      yield stringify([columns]);
      for await (const rows of session.batches(select(["*"], { from: table, orderBy }))) {
        yield stringify(rows.map((row) => columns.map((column) => toField(row[column] ?? null, column))));
      }
    }
    const path = join(folder, `${name}.csv`);
    try {
      await pipeline(lines, createWriteStream(`${path}.partial`));
      renameSync(`${path}.partial`, path);
    } finally {
      rmSync(`${path}.partial`, { force: true });
    }
  }
}

function toField(cell: Cell, column: string): string {
  if (cell === null) return "";
  if (cell instanceof Date) return cell.toISOString();
  if (cell instanceof Map) return JSON.stringify(Object.fromEntries(cell));
  if (Array.isArray(cell))
    return JSON.stringify(cell, (_, item: unknown) =>
      typeof item === "number" && !Number.isFinite(item) ? String(item) : item,
    );
  // A spreadsheet would run text that starts like a formula. Bin names are ours, and only hold numbers.
  const isFormula =
    typeof cell === "string" && /^[=+\-@\t\r]/.test(cell) && !column.endsWith("bin_name") && !/^[+-][\d.]+$/.test(cell);
  return isFormula ? `'${cell}` : String(cell);
}
