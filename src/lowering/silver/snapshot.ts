import { SILVER_TABLES, type SilverTable, type SourceLocation } from "../../config/settings.js";
import type { Flaw, MdaError } from "../../diagnostics/diagnostic.js";
import { table } from "../../sql/build.js";
import type { Dialect } from "../../sql/dialects.js";
import type { Relation } from "../../sql/tree.js";

export type ColumnKind = "integer" | "float" | "text" | "boolean" | "timestamp" | "other";

export interface Column {
  readonly name: string;
  readonly kind: ColumnKind;
  /** An integer type that holds more than a BIGINT does is `wide`. Container ids that need that are `beyond bigint`. */
  readonly width?: "wide" | "beyond bigint";
}

/** What a step makes of a column's values. */
export type ColumnUse = "double" | "text" | "in a time zone" | "as it is";

/** Why a column of Parquet files would be read wrongly. */
export interface ColumnFlaw extends Flaw {
  /** Some files lack the column, which reads as NULL there. `instead` are the columns that only those files have. */
  readonly gap?: { readonly instead: readonly string[] };
  /** Another column of the same file has this name, perhaps in another case. */
  readonly isTwin?: boolean;
  /** Whether a use gives the right result all the same. */
  readonly sparesUse?: (use: ColumnUse) => boolean;
}

export interface TableSnapshot {
  readonly relation: Relation;
  readonly columns: readonly Column[];
  readonly flawsOf?: (column: string) => readonly ColumnFlaw[];
  /** The CSV file that `relation` is a copy of, and its MD5 when it was copied. */
  readonly copyOf?: { readonly path: string; readonly md5: string };
}

/** What the lowering knows of the silver tables. */
export interface Snapshot {
  /** Unless it was just `probed`, the plan verifies the column types before it trusts them. */
  readonly origin: "probed" | "saved" | "assumed";
  readonly tables: Partial<Record<SilverTable, TableSnapshot>>;
  /** Why some tables cannot be read. That stops only a report that needs them. */
  readonly refusals?: Partial<Record<SilverTable, MdaError>>;
}

/** Matches the lower-cased `typeof` of both engines. */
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

/** Where a table may be, the likeliest first. */
export function candidatesFor(name: SilverTable, location: SourceLocation, dialect: Dialect): Relation[] {
  if (location.kind === "tables") {
    const parts = location.names[name];
    return parts ? [table(...(dialect.hasCatalogs ? parts : parts.slice(-2)))] : [];
  }
  const path = `${location.path}/${name}`;
  return [
    { kind: "file", format: "parquet", path: `${path}.parquet` },
    { kind: "file", format: "parquet folder", path: `${path}.parquet` },
    { kind: "file", format: "parquet folder", path },
    { kind: "file", format: "csv", path: `${path}.csv` },
  ];
}

export const SILVER_TABLE_NAMES = Object.keys(SILVER_TABLES) as SilverTable[];

/** Columns that a run can do without, but that the reference layout has. */
const USUAL_COLUMNS: Partial<Record<SilverTable, Record<string, ColumnKind>>> = {
  container_metrics: { start_ts: "integer", stop_ts: "integer", vehicle_key: "text" },
  channel_mapping: { source_unit: "text", target_unit: "text" },
};

export function assumedSnapshot(location: SourceLocation, dialect: Dialect): Snapshot {
  const tables = SILVER_TABLE_NAMES.flatMap((name) => {
    const [relation] = candidatesFor(name, location, dialect);
    const columns = Object.entries(USUAL_COLUMNS[name] ?? {}).map(([column, kind]) => ({ name: column, kind }));
    return relation ? [[name, { relation, columns }]] : [];
  });
  return { origin: "assumed", tables: Object.fromEntries(tables) };
}
