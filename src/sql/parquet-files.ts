import { literalPattern } from "../base/support/text.js";
import type { FileTable, PathColumn } from "./tree.js";

/** What these readers need of a dialect. */
interface Spelling {
  quoteName(name: string): string;
  quoteText(text: string): string;
  array(items: readonly string[]): string;
  readonly types: Readonly<Record<Exclude<PathColumn["type"], "date">, string>>;
}

/** What Hive, and every writer since, calls the folder of the rows whose partition value is NULL. */
export const NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__";

/** DuckDB takes every path for a glob. This one matches only `path`. */
export const globFor = (path: string): string => path.replace(/[*?[]/g, "[$&]");

export function duckDbParquet({ format, path, layout }: FileTable, dialect: Spelling): string {
  const { quoteText } = dialect;
  // pyarrow leaves NaN out of a column's min and max. Trusting those, DuckDB would skip or miscompare such rows.
  const options = ["can_have_nan = true"];
  // DuckDB looks for `key=value` in a file's whole path, and lets that override a real column.
  if (format === "parquet" || layout || path.includes("=")) options.push("hive_partitioning = false");
  if (format === "parquet") return `read_parquet(${[quoteText(globFor(path)), ...options].join(", ")})`;

  const globs = (layout?.globs ?? ["**/*.parquet"]).map((glob) => quoteText(`${globFor(path)}/${glob}`));
  // Without union_by_name the first file's types win, and doubles are rounded.
  options.push("union_by_name = true", "filename = 'mda_file'");
  const files = `read_parquet(${[dialect.array(globs), ...options].join(", ")})`;
  const below = `substr(mda_file, ${[...path].length + 1})`;
  const decoded = (text: string): string => `coalesce(try(url_decode(${text})), ${text})`;
  const columns = (layout?.columns ?? []).map((column) => pathColumn(column, below, decoded, dialect));
  // Like Spark, skip `_temporary` and the like.
  const isVisible = `NOT regexp_matches(${below}, '/[_.][^/=]*(/|$)')`;
  return `(SELECT ${["* EXCLUDE (mda_file)", ...columns].join(", ")} FROM ${files} WHERE ${isVisible})`;
}

/** `name` is the quoted path. */
export function sparkParquet({ path, layout }: FileTable, name: string, dialect: Spelling): string {
  // Without mergeSchema, one file's columns are taken for those of all. A path that we cannot see may be a folder.
  if (!layout) return `parquet.${name} WITH (mergeSchema = true)`;
  // Without recursiveFileLookup, Spark passes over plain subfolders, and over files that lie beside partitions.
  const files = `parquet.${name} WITH (mergeSchema = true, recursiveFileLookup = true)`;
  if (layout.columns.length === 0) return files;
  const decoded = (text: string): string => `coalesce(try_url_decode(replace(${text}, '+', '%2B')), ${text})`;
  const withoutScheme = "regexp_replace(_metadata.file_path, '^[^/]*:(//[^/]*)?', '')";
  const below = `substr(${decoded(withoutScheme)}, ${[...path].length + 1})`;
  const columns = layout.columns.map((column) => pathColumn(column, below, decoded, dialect));
  return `(SELECT *, ${columns.join(", ")} FROM ${files})`;
}

/** `below` is the part of a file's path that lies below the table's own folder. */
function pathColumn(
  { name, key, type }: PathColumn,
  below: string,
  decoded: (text: string) => string,
  { quoteName, quoteText, types }: Spelling,
): string {
  const pattern = `(?i)/${literalPattern(key)}(=[^/]*)/`;
  // With its `=`, so that an empty value can be told from no such folder.
  const found = `nullif(regexp_extract(${below}, ${quoteText(pattern)}, 1), '')`;
  const value = decoded(`nullif(substr(${found}, 2), '${NULL_PARTITION}')`);
  return `CAST(${value} AS ${type === "date" ? "DATE" : types[type]}) AS ${quoteName(name)}`;
}
