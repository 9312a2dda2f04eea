import { fail } from "../../base/diagnostics/diagnostic.js";
import { filledWidth, isFilled, type Row } from "../delimited/records.js";

// Loggers whose preambles have so many numbers that the header cannot be told by its looks, but which mark it.

export interface Preamble {
  readonly titles: readonly Row[];
  readonly names: Row;
  /** By column. */
  readonly units: readonly string[];
  readonly rows: readonly Row[];
}

const textOf = (row: Row | undefined): string => row?.cells.filter(isFilled).join(" ").trim() ?? "";

/** `records` has no blank rows. */
export const preambleOf = (records: readonly Row[]): Preamble | undefined =>
  [labView, vbox, haltech]
    .map((read) => read(records))
    .find((preamble) => preamble?.rows.length && filledWidth(preamble.names) > 1);

export const isLabViewNames = ({ cells }: Row): boolean => cells[0]?.trim() === "X_Value";

/** LabVIEW writes spectra in the layout of its logs. */
export function refuseSpectrum(path: string, { titles, names }: Pick<Preamble, "titles" | "names">): void {
  const row = titles.find(({ cells }) => cells[0] === "X_Dimension" && cells.includes("Frequency"));
  if (row && isLabViewNames(names))
    fail("notALog", `${path}:${row.line}: the X values are frequencies, so this is a spectrum and no log.`);
}

function labView(records: readonly Row[]): Preamble | undefined {
  const position = records.findIndex(isLabViewNames);
  const names = records[position];
  if (!names || !textOf(records[position - 1]).startsWith("***End_of_Header***")) return undefined;
  const titles = records.slice(0, position);
  const [, ...units] = titles.findLast(({ cells }) => cells[0] === "Y_Unit_Label")?.cells ?? [];
  // The file's own date and time are when it was opened. Those of the readings come later.
  const isOverruled = (row: Row): boolean =>
    titles.some(({ cells, line }) => line > row.line && cells[0] === row.cells[0]);
  return {
    titles: titles.filter((row) => !isOverruled(row)),
    names,
    units: ["", ...units],
    rows: records.slice(position + 1),
  };
}

function vbox(records: readonly Row[]): Preamble | undefined {
  const position = records.findIndex((row) => /^\[column$|^\[column names\]$/i.test(row.cells[0] ?? "")) + 1;
  const names = records[position];
  if (position === 0 || !names || textOf(records[position + 1]).toLowerCase() !== "[data]") return undefined;
  const units = names.cells.map((name) => (name === "time" ? "hhmmss UTC" : ""));
  return { titles: records.slice(0, position), names, units, rows: records.slice(position + 2) };
}

/** Each channel is named in a line of its own, and the rows start with the time of day. */
function haltech(records: readonly Row[]): Preamble | undefined {
  const start = records.findIndex(({ cells }) => /^\d\d?:\d\d:\d\d/.test(cells[0] ?? ""));
  const titles = records.slice(0, Math.max(0, start));
  if (!titles.some(({ cells }) => cells[0] === "%DataLog%")) return undefined;
  const channels = titles.flatMap(
    (row) => /^Channel : (.+)$/.exec(row.cells.slice(0, filledWidth(row)).join())?.[1] ?? [],
  );
  const names = {
    line: titles.find((row) => textOf(row).startsWith("Channel :"))?.line ?? 1,
    cells: ["Time", ...channels],
  };
  return channels.length > 0 ? { titles, names, units: [], rows: records.slice(start) } : undefined;
}
