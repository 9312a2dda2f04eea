import { CATALOGUE, type DiagnosticKind } from "../../base/diagnostics/catalogue.js";
import * as S from "../../sql/build.js";
import type { Expr, Statement } from "../../sql/tree.js";

/** A message that starts with its diagnostic code. By that code, the runtime tells our errors from the engine's own. */
export function coded(kind: DiagnosticKind, ...parts: (string | Expr)[]): Expr {
  const texts = parts.map((part) => (typeof part === "string" ? S.text(part) : S.shown(part, "?")));
  return S.concat(S.text(`[${CATALOGUE[kind].code}] `), ...texts);
}

/**
 * A statement that fails with the first message that is not NULL. The error is the query's only column, because Spark
 * drops a `raise_error` whose column is unused.
 */
export function raising(message: S.In, clauses: S.Clauses): Statement {
  const problems = S.select([{ error_message: message }], clauses);
  return {
    kind: "query",
    query: S.select([{ raised_error: S.call("raise", "error_message") }], {
      from: problems,
      where: S.isNotNull("error_message"),
    }),
  };
}
