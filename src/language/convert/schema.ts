import * as z from "zod";
import { AGGREGATES } from "../ir/reconciliation.js";

/** The other spellings of a key that turn up in Lakebridge's documentation and versions. */
const ALIASES: Readonly<Record<string, string>> = {
  transformation: "transformations",
  num_partitions: "number_partitions",
  fetchsize: "fetch_size",
  thresholds: "column_thresholds",
  column_mappings: "column_mapping",
  filter: "filters",
};

/** Gives keys their usual spelling, and drops those whose value is null or an empty text, which mean "not set". */
function tidy(value: unknown, context: z.RefinementCtx): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  const tidied: Record<string, unknown> = {};
  for (const [written, item] of Object.entries(value)) {
    const key = Object.hasOwn(ALIASES, written) ? String(ALIASES[written]) : written;
    if (item === null || (typeof item === "string" && item.trim() === "")) continue;
    if (Object.hasOwn(tidied, key)) context.addIssue({ code: "custom", path: [written], message: `repeats ${key}` });
    tidied[key] = item;
  }
  return tidied;
}

const record = <Shape extends z.ZodRawShape>(shape: Shape) => z.preprocess(tidy, z.strictObject(shape));

/** A list. A single item is accepted as a list of one. */
const list = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));

const text = z.string().trim();
const scalar = z.union([text, z.number().transform(String)]);
const wholeNumber = scalar.pipe(z.string().regex(/^\d+$/, "expected a whole number")).transform(Number);
const bound = scalar.pipe(
  z.string().regex(/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*%?$/i, 'expected a number, or a percentage such as "5%"'),
);
const lowerCase = text.toLowerCase();

export const tableEntry = record({
  source_name: text,
  target_name: text,
  join_columns: list(text).optional(),
  select_columns: list(text).optional(),
  drop_columns: list(text).optional(),
  column_mapping: list(record({ source_name: text, target_name: text })).optional(),
  transformations: list(record({ column_name: text, source: text.optional(), target: text.optional() })).optional(),
  column_thresholds: list(
    record({ column_name: text, lower_bound: bound, upper_bound: bound, type: lowerCase.optional() }),
  ).optional(),
  table_thresholds: list(
    record({
      lower_bound: bound,
      upper_bound: bound,
      model: lowerCase.pipe(z.literal("mismatch", 'the only model is "mismatch"')).optional(),
    }),
  ).optional(),
  filters: record({ source: text.optional(), target: text.optional() }).optional(),
  aggregates: list(
    record({
      type: lowerCase.pipe(z.enum(AGGREGATES)),
      agg_columns: list(text).refine((columns) => columns.length > 0, "expected at least one column"),
      group_by_columns: list(text).optional(),
    }),
  ).optional(),
  jdbc_reader_options: record({
    number_partitions: wholeNumber.optional(),
    partition_column: text.optional(),
    lower_bound: scalar.optional(),
    upper_bound: scalar.optional(),
    fetch_size: wholeNumber.optional(),
  }).optional(),
  // Any value passes here, because `sampleCount` checks it and only warns.
  sampling_options: z.unknown().optional(),
});

/** Reads a table's name even if the rest of its entry is wrong, so that an error can name the table. */
const writtenName = text.min(1).optional().catch(undefined);
export const tableNames = z.object({ source_name: writtenName, target_name: writtenName }).catch({});

const places = {
  source_catalog: text.optional(),
  source_schema: text.optional(),
  target_catalog: text.optional(),
  target_schema: text.optional(),
};

export const tablesFile = record({
  ...places,
  version: z.unknown().optional(),
  // Each table is checked alone, so that a fault in one stops no other.
  tables: list(z.unknown()).refine((tables) => tables[0] !== undefined, "expected at least one table"),
});

/** reconcile.yml has other keys too, for Lakebridge's own job. */
const loose = <Shape extends z.ZodRawShape>(shape: Shape) => z.preprocess(tidy, z.object(shape));
const place = { catalog: scalar.optional(), schema: scalar.optional() };

export const settingsFile = loose({
  ...places,
  data_source: lowerCase.optional(),
  report_type: lowerCase.optional(),
  database_config: loose(places).optional(),
  metadata_config: loose(place).optional(),
  source: loose({ ...place, dialect: lowerCase.optional(), uc_connection_name: text.optional() }).optional(),
  target: loose(place).optional(),
});

/** The keys of a reconcile.yml that mda has no use for, as paths such as `metadata_config.volume`. */
export function unusedSettings(written: unknown, used: unknown): string[] {
  if (typeof written !== "object" || written === null || typeof used !== "object" || used === null) return [];
  const usedEntries = new Map(Object.entries(used));
  return Object.entries(written).flatMap(([key, value]) => {
    if (usedEntries.has(key)) return unusedSettings(value, usedEntries.get(key)).map((inner) => `${key}.${inner}`);
    return value === null || value === "" || key === "version" ? [] : [key];
  });
}

export type TablesFile = z.infer<typeof tablesFile>;
export type LakebridgeTable = z.infer<typeof tableEntry>;
export type TableNames = z.infer<typeof tableNames>;
export type SettingsFile = z.infer<typeof settingsFile>;

export const KNOWN_KEYS = [tablesFile, tableEntry].flatMap(({ out }) => Object.keys(out.shape));
