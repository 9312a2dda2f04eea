import { windows1252fromString } from "@exodus/bytes/single-byte.js";
import { utf8toString } from "@exodus/bytes/utf8.js";
import { fail } from "../../base/diagnostics/diagnostic.js";
import { rowsOf } from "./table.js";
import type { Table } from "./table-header.js";

interface Row {
  readonly line: number;
  readonly cells: readonly (string | null)[];
}

/** Gives `°C` for `Â°C`, which is UTF-8 that was read as Windows-1252. Any other text is returned as it is. */
export function rereadAsUtf8(text: string): string {
  if (!/[ÂÃÎâ]/.test(text)) return text;
  try {
    return utf8toString(windows1252fromString(text));
  } catch {
    return text;
  }
}

/** One stray byte makes a UTF-8 table pass for Windows-1252. Its tag `Öl` would become `Ã–l`, and match no filter. */
export async function refuseMixedEncodings(table: Table): Promise<void> {
  const { path, encoding } = table.file;
  if (!encoding.isAssumed) return;
  const check = ({ line, cells }: Row): void => {
    if (cells.every((cell) => cell === null || rereadAsUtf8(cell) === cell)) return;
    const message = `${path}:${line}: this line is UTF-8, but the file also has bytes that are not UTF-8.`;
    fail("notText", message, undefined, "Save or export it as CSV in UTF-8.");
  };
  check(table.header);
  for await (const rows of rowsOf(table)) rows.forEach(check);
}
