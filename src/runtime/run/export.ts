import { createWriteStream, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { stringify } from "csv-stringify/sync";
import { failToWrite, partialPath, writing } from "../../base/support/files.js";
import { ENTITIES, PUBLIC_TABLES } from "../../compiler/storage/entities.js";
import type { Layout } from "../../compiler/storage/layout.js";
import { orderForReading, summaryTableName } from "../../compiler/storage/summaries/table.js";
import type { Cell, Row } from "../../engines/engine.js";
import type { Session } from "../../engines/session.js";
import type { Summary } from "../../language/ir/report.js";
import { cast, column, type In, select } from "../../sql/build.js";

/** Writes each gold table as `<entity>.csv`, in the order of its keys. */
export async function exportGold(
  session: Session,
  layout: Layout,
  summaries: readonly Summary[],
  folder: string,
): Promise<void> {
  writing(folder, () => mkdirSync(folder, { recursive: true }));
  const orders = new Map<string, readonly In[]>([
    ...PUBLIC_TABLES.map((name) => {
      const entity = ENTITIES.find((each) => each.name === name);
      return [name, entity?.exportOrder ?? entity?.keys ?? ["container_id"]] as const;
    }),
    ...summaries.map((summary) => [summaryTableName(summary), orderForReading(summary)] as const),
  ]);
  for (const [name, orderBy] of orders) {
    const table = layout.gold(name);
    const described = (await session.describe(table)) ?? [];
    // The drivers give a decimal as a double, which would round a long id among the dimensions.
    const values = described.map(({ name, width }) => ({
      [name]: width ? cast(column(name), "string") : column(name),
    }));
    const columns = described.map(({ name }) => name);
    await writeCsv(join(folder, `${name}.csv`), columns, session.batches(select(values, { from: table, orderBy })));
  }
}

/** The files in an export folder that look like summaries, but are none of these. They are the user's to delete. */
export function filesOfOtherSummaries(folder: string, summaries: readonly Summary[]): string[] {
  const own = summaries.map((summary) => `${summaryTableName(summary)}.csv`);
  return readdirSync(folder)
    .filter((name) => /^summary_\w+\.csv$/.test(name) && !own.includes(name))
    .sort();
}

/** NULL is an empty field, and empty text is `""`, as in the CSV files that mda reads. */
const CSV_OPTIONS = { quoted_match: /^$/ };

/** Writes the rows as CSV with a header. Readers see the old file or the new one, never a part. */
export async function writeCsv(
  path: string,
  columns: readonly string[],
  batches: AsyncIterable<readonly Row[]> | Iterable<readonly Row[]>,
): Promise<void> {
  async function* lines(): AsyncIterable<string> {
    yield stringify([columns.map((column) => toField(column, ""))]);
    for await (const rows of batches) {
      const fields = rows.map((row) => columns.map((column) => toField(row[column] ?? null, column)));
      yield stringify(fields, CSV_OPTIONS);
    }
  }
  const partial = partialPath(path);
  try {
    await pipeline(lines, createWriteStream(partial));
    renameSync(partial, path);
  } catch (error) {
    // An engine's error comes through the same stream, and is not about the file.
    if (!(error instanceof Error && "syscall" in error)) throw error;
    failToWrite(path, error, "The export is incomplete, and its other files may be an earlier run's.");
  } finally {
    rmSync(partial, { force: true });
  }
}

/** Our own bin names may start with a minus sign. They hold only numbers, so they need no escaping. */
const BIN_NAME = /^-(inf|[\d.e+-]+)-(inf|[\d.e+-]+)$/;
const NUMBER = /^[+-](\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

function toField(cell: Cell, column: string): string | null {
  if (cell === null) return null;
  if (cell instanceof Date) return cell.toISOString();
  if (cell instanceof Map) return JSON.stringify(Object.fromEntries(cell));
  if (Array.isArray(cell))
    return JSON.stringify(cell, (_, item: unknown) =>
      typeof item === "number" && !Number.isFinite(item) ? String(item) : item,
    );
  if (typeof cell !== "string") return String(cell);
  // Text that already looks escaped is escaped again, or `=1` and `'=1` would be written alike.
  return isFormula(cell.replace(/^'+/, ""), column) ? `'${cell}` : cell;
}

/** A spreadsheet would run text that starts like a formula, and some drop leading spaces first. */
function isFormula(text: string, column: string): boolean {
  if (NUMBER.test(text) || (column.endsWith("bin_name") && BIN_NAME.test(text))) return false;
  return /^(\s*[=+\-@]|[\t\r])/.test(text);
}
