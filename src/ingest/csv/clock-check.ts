import { fail } from "../../base/diagnostics/diagnostic.js";
import { parseStamp } from "../delimited/dates.js";
import { MICROS } from "../microseconds.js";
import type { Header } from "./header.js";
import { timeUnitOf } from "./names.js";
import { microsPer } from "./numeric-time.js";
import type { TimeCandidate } from "./time-column.js";

/** Two clocks whose speeds differ by more than this factor cannot have the same unit. */
const MOST_RATIO = 10;

/** Undefined if the cell is no time, or the column has no known unit. */
export function microsIn({ kind, name, unit }: TimeCandidate, cell: string, assumed?: number): number | undefined {
  if (kind !== "number") return parseStamp(cell)?.clock;
  const micros = Number.parseFloat(cell.replace(",", ".")) * (assumed ?? microsPer(timeUnitOf(name, unit)));
  return Number.isFinite(micros) ? micros : undefined;
}

/** Refuses to take bare numbers for seconds if another clock of the log shows that far less time passes. */
export function checkSeconds(
  location: string,
  { rows }: Header,
  time: TimeCandidate,
  others: readonly TimeCandidate[],
): void {
  for (const other of others) {
    const pairs = rows.flatMap(({ cells }) => {
      const own = microsIn(time, cells[time.index]?.trim() ?? "", MICROS.second);
      const known = microsIn(other, cells[other.index]?.trim() ?? "");
      return own === undefined || known === undefined ? [] : [{ own, known }];
    });
    const [first, last] = [pairs[0], pairs.at(-1)];
    if (!first || !last || last.known <= first.known) continue;
    const tick = pairs.every(({ known }) => known % MICROS.minute === 0) ? MICROS.minute : MICROS.second;
    if (last.own - first.own <= MOST_RATIO * (last.known - first.known + tick)) continue;
    const message = `${location}: the column \`${time.name}\` has no unit, and rises much faster than seconds do by \`${other.name}\`.`;
    fail("ambiguousTime", message, undefined, "Give its unit with --time-format, or name another column with --time.");
  }
}
