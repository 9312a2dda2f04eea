import { type DataType, decimal, float, integer, timestamp } from "./data-type.js";

const named = (type: DataType, ...names: string[]): [string, DataType][] => names.map((name) => [name, type]);

const SIMPLE = new Map<string, DataType>([
  ...named({ kind: "boolean" }, "boolean", "bool"),
  ...named({ kind: "date" }, "date"),
  ...named({ kind: "null" }, "void", '"null"'),
  ...named({ kind: "binary" }, "binary", "blob"),
  ...named({ kind: "number" }, "bignum", "hugeint", "uhugeint"),
  ...named(integer(8), "tinyint", "byte"),
  ...named(integer(16), "smallint", "short"),
  ...named(integer(32), "int", "integer"),
  ...named(integer(64), "bigint", "long"),
  ...named(integer(8, false), "utinyint"),
  ...named(integer(16, false), "usmallint"),
  ...named(integer(32, false), "uinteger"),
  ...named(integer(64, false), "ubigint"),
  ...named(float(32), "float", "real"),
  ...named(float(64), "double"),
  ...named(timestamp(true), "timestamp with time zone", "timestamptz", "timestamp_ltz"),
  ...named(timestamp(false), "timestamp_ntz"),
  ...named(timestamp(false, 0), "timestamp_s"),
  ...named(timestamp(false, 3), "timestamp_ms"),
  ...named(timestamp(false, 9), "timestamp_ns"),
  ...named(timestamp(true, 9), "timestamptz_ns"),
]);

/**
 * A type as Spark (`array<int>`) or DuckDB (`INTEGER[]`) describes it. They share one word with two meanings: Spark's
 * `timestamp` has a zone, and DuckDB's `TIMESTAMP` has none.
 */
export function parseEngineType(written: string): DataType {
  const text = written.trim();
  const lower = text.toLowerCase();
  const [, element] = /^(.*)\[\d*\]$/s.exec(text) ?? /^array<(.*)>$/is.exec(text) ?? [];
  if (element !== undefined) return { kind: "array", element: parseEngineType(element) };
  const [, word = "", inside = ""] = /^(\w+)\s*[(<](.*)[)>]$/s.exec(text) ?? [];
  const parts = splitAtCommas(inside);
  const [first = "", second = "0"] = parts;
  if (word.toLowerCase() === "map") return { kind: "map", key: parseEngineType(first), value: parseEngineType(second) };
  if (word.toLowerCase() === "struct") return parseStruct(parts, word === "struct");
  if (/^(decimal|numeric)$/i.test(word)) return decimal(Number(first), Number(second));
  if (lower === "timestamp") return timestamp(text === lower);
  const [, kind, length] = /^(string|text|varchar|char)(?:\((\d+)\))?(?: collate \S+)?$/.exec(lower) ?? [];
  if (kind) {
    // DuckDB does not say which collation a column has.
    const collated = lower.includes(" collate ") || text === "VARCHAR";
    return { kind: "text", length: length ? Number(length) : undefined, padded: kind === "char", collated };
  }
  return SIMPLE.get(lower) ?? { kind: "other", name: (word || lower).toLowerCase(), isDocument: lower === "variant" };
}

function parseStruct(parts: readonly string[], hasColons: boolean): DataType {
  const fields = parts.map((part) =>
    (hasColons ? /^([^<]*):(.*)$/s : /^("(?:[^"]|"")*"|\S+) (.*)$/s).exec(part.trim()),
  );
  // Spark does not quote the names of fields, so some lists cannot be split.
  if (fields.some((field) => !field)) return { kind: "other", name: "struct", isDocument: true };
  const unquoted = (name: string): string => (hasColons ? name : name.replace(/^"|"$/g, "").replaceAll('""', '"'));
  return {
    kind: "struct",
    fields: fields.map((field) => ({ name: unquoted(field?.[1] ?? ""), type: parseEngineType(field?.[2] ?? "") })),
  };
}

function splitAtCommas(text: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const [token] of text.matchAll(/"[^"]*"|'[^']*'|./gs)) {
    if (token === "(" || token === "<") depth++;
    if (token === ")" || token === ">") depth--;
    if (token === "," && depth === 0) parts.push("");
    else parts.push(parts.pop() + token);
  }
  return parts;
}
