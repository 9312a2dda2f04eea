import { fixLatin1ToUtf8 } from "fix-latin1-to-utf8";
import { fail } from "../../base/diagnostics/diagnostic.js";
import { rowsOf } from "./table.js";
import type { Table } from "./table-header.js";

/** One stray byte makes a UTF-8 table pass for Windows-1252. Its tag `Öl` would become `Ã–l`, and match no filter. */
export async function refuseMixedEncodings(table: Table): Promise<void> {
  const { path, encoding } = table.file;
  if (!encoding.isAssumed) return;
  const check = ({ line, cells }: { line: number; cells: readonly (string | null)[] }): void => {
    if (cells.every((cell) => cell === null || fixLatin1ToUtf8(cell) === cell)) return;
    const message = `${path}:${line}: this line is UTF-8, but the file also has bytes that are not UTF-8.`;
    fail("notText", message, undefined, "Save or export it as CSV in UTF-8.");
  };
  check(table.header);
  for await (const rows of rowsOf(table)) rows.forEach(check);
}
