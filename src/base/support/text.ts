import { distance } from "fastest-levenshtein";

/** The candidates closest to `name`, best first, however far they are. */
export function nearest(name: string, candidates: Iterable<string>, limit: number): string[] {
  const wanted = name.toLowerCase();
  const score = (candidate: string): number => {
    const lower = candidate.toLowerCase();
    const edits = distance(wanted, lower);
    return wanted.length > 2 && lower.includes(wanted) ? Math.min(edits, 2) : edits;
  };
  return [...new Set(candidates)]
    .map((candidate) => ({ candidate, score: score(candidate) }))
    .sort((a, b) => a.score - b.score || compareText(a.candidate, b.candidate))
    .slice(0, limit)
    .map(({ candidate }) => candidate);
}

/** Suggests the nearest candidate, if it is close enough to be what was meant. */
export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const [best] = nearest(name, candidates, 1);
  if (best === undefined) return undefined;
  const edits = distance(name.toLowerCase(), best.toLowerCase());
  const isClose = (edits <= Math.max(2, name.length / 3) && edits < name.length) || best.startsWith(name);
  return isClose ? `Did you mean \`${best}\`?` : undefined;
}

/** Compares by UTF-16 code units, so that the order is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Reduces a name to lower-case ASCII letters, digits and `_`, which every catalog accepts. */
export function toIdentifier(name: string): string {
  const ascii = name.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return ascii.replace(/[^a-z0-9_]+/g, "_").replace(/^(?=\d|$)/, "_");
}

export function plural(count: number, noun: string): string {
  // Small numbers skip `toLocaleString`, whose first call would slow `mda check` by about 5%.
  const digits = Number.isInteger(count) && Math.abs(count) < 1000 ? count : count.toLocaleString("en-US");
  return `${digits} ${noun}${count === 1 ? "" : "s"}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Prints rows as lines, with their columns aligned. */
export function alignColumns(rows: readonly (readonly string[])[], rightAligned: readonly number[] = []): string[] {
  const widths = (rows[0] ?? []).map((_, index) =>
    rows.reduce((width, row) => Math.max(width, row[index]?.length ?? 0), 0),
  );
  const pad = (cell: string, index: number): string =>
    rightAligned.includes(index) ? cell.padStart(widths[index] ?? 0) : cell.padEnd(widths[index] ?? 0);
  return rows.map((row) => `  ${row.map(pad).join("  ")}`.trimEnd());
}

/** A regular expression that matches exactly this text. */
export const literalPattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
