import type { Flaw } from "../base/diagnostics/diagnostic.js";

export const COLUMN_KINDS = ["integer", "float", "text", "boolean", "timestamp", "other"] as const;
export type ColumnKind = (typeof COLUMN_KINDS)[number];

export interface Column {
  readonly name: string;
  readonly kind: ColumnKind;
  /**
   * `wide` marks an integer type that is larger than BIGINT. `beyond bigint` marks container ids whose values really do
   * not fit in a BIGINT.
   */
  readonly width?: "wide" | "beyond bigint";
}

/** How a step uses a column's values. */
export type ColumnUse = "double" | "text" | "in a time zone" | "as it is";

/** Why a column of Parquet files would be read wrongly. */
export interface ColumnFlaw extends Flaw {
  /** Some files lack the column, which reads as NULL there. `instead` are the columns that only those files have. */
  readonly gap?: { readonly instead: readonly string[] };
  /** Another column of the same file has this name, perhaps in another case. */
  readonly isTwin?: boolean;
  /** Whether this use of the column gives the right result despite the flaw. */
  readonly sparesUse?: (use: ColumnUse) => boolean;
}

/** For each kind, a pattern that matches the lower-cased result of `typeof` on both engines. */
export const TYPE_PATTERNS: Readonly<Record<Exclude<ColumnKind, "other">, string>> = {
  integer: "^(u?(tiny|small|big|huge)?int(eger)?|decimal[(][0-9]+, ?0[)])$",
  float: "^(double|float|real|decimal[(][0-9]+, ?[1-9][0-9]*[)])$",
  text: "^(string|varchar|char|uuid|enum)",
  boolean: "^boolean$",
  timestamp: "^(timestamp|date)",
};

export function kindOfType(type: string): ColumnKind {
  const found = Object.entries(TYPE_PATTERNS).find(([, pattern]) => new RegExp(pattern).test(type.toLowerCase()));
  return found && !type.endsWith("]") ? (found[0] as ColumnKind) : "other";
}

const WIDE_INTEGER = /^(ubigint|u?hugeint|decimal\((19|[23]\d), ?0\))$/i;

export const columnOf = (name: string, type: string): Column => ({
  name,
  kind: kindOfType(type),
  ...(WIDE_INTEGER.test(type) && { width: "wide" }),
});
