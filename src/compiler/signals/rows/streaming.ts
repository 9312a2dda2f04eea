import * as S from "../../../sql/build.js";
import type { Expr, Select } from "../../../sql/tree.js";

// Windows that take rows as they come, for a dialect that `streamsWindows`. One thread computes them, and buffers nothing.
//
// DuckDB 2.0 gives wrong rows unless these rules are kept:
// - Only look backwards. A streaming `lead` can repeat rows (https://github.com/duckdb/duckdb/issues/25306).
// - Read from an `ORDER BY` or from `handedOver`, and never straight from a `UNION ALL`
//   (https://github.com/duckdb/duckdb/issues/25995).
// - Put no filter or join between two windows that must see the rows in the same order.

/** A column of the row that came `distance` rows earlier. */
export const previous = (column: string, distance = 1): Expr =>
  S.over(S.window([]), "lag", column, ...(distance === 1 ? [] : [distance]));

/** The latest value that was not NULL, up to and including this row. */
export const lastKnown = (value: S.In): Expr => S.over(S.window([], [], "so far"), "last_known", value);

/**
 * Makes a relation of a `WITH` clause hand its rows over to its reader in chunks, so that other threads can go on making
 * rows. Without this, DuckDB would buffer all rows for a window that follows a join.
 */
export const handedOver = (rows: Select): Select => ({ ...rows, isMaterialized: true });
