import { type Diagnostic, diagnostic, fail } from "../../diagnostics/diagnostic.js";
import { describeSide, type Reconciliation, SIDES, type SideName } from "../../ir/reconciliation.js";
import type { CsvFile } from "./csv.js";

const FIX = 'Say in which line the names stand, as in `file("…", header: 1)`.';

/** Lines that were taken for titles are not compared, and might be the rows of a file with one column. */
export function checkTitles(step: Reconciliation, files: Partial<Record<SideName, CsvFile>>): Diagnostic[] {
  const [source, target] = SIDES.map((side) => files[side]?.guessedTitles ?? []);
  // A key, or a side whose names are certain, would show that a header is none.
  if (step.keys.length === 0 && source?.length && target?.length && String(source) !== String(target)) {
    const message = `The files of \`${step.name}\` differ above the lines that look like their headers.`;
    fail("unreadableSide", message, step.span, FIX);
  }
  return SIDES.flatMap((side) => {
    const file = files[side];
    if (!file?.guessedTitles.length) return [];
    const message = `Line ${file.headerLine} of ${describeSide(step.sides[side])} is taken for its header, and what is above it is not compared.`;
    return diagnostic("partlyCompared", message, step.sides[side].span, FIX);
  });
}
