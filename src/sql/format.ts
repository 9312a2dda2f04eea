import { duckdb, formatDialect, spark } from "sql-formatter";
import type { Dialect } from "./dialects.js";

const TOKEN = /'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`|\d[\d.]*(?:e[+-]?\d+)?\w*|\w+|[<>=|]+|\S/g;

export const tokensOf = (sql: string): string[] => sql.match(TOKEN) ?? [];

/** A statement of more characters stays unformatted. sql-formatter would need over a second, and nobody reads it. */
const LONGEST = 150_000;

/** Lays a statement out for reading. If the formatter would change a token, the statement stays as it is. */
export function formatSql(sql: string, { formatterLanguage }: Dialect): string {
  if (sql.length > LONGEST) return sql;
  try {
    const formatted = formatDialect(sql, { dialect: { spark, duckdb }[formatterLanguage], expressionWidth: 100 });
    return tokensOf(formatted).join(" ") === tokensOf(sql).join(" ") ? formatted : sql;
  } catch {
    return sql;
  }
}
