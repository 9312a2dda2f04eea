import { fail } from "../../../base/diagnostics/diagnostic.js";
import type { Span } from "../../../base/diagnostics/source.js";
import { didYouMean } from "../../../base/support/text.js";
import type { Literal, UserSql } from "../../../sql/user-sql.js";
import type { Term } from "../../ir/term.js";
import { describeType, hasType, TYPE } from "../../ir/value-type.js";
import type { Expression } from "../../syntax/tree.js";
import type { Reader } from "./reader.js";

const COMMENT = /--[^\n]*|\/\*(?!\+)[\s\S]*?\*\//.source;
const QUOTED_NAME = /"[^"]*"|`[^`]*`|\$\$[\s\S]*?\$\$/.source;
/**
 * Finds `:name`, also in a list (`[:n]`, `ARRAY[:n]`).
 * It skips a cast (`a::text`), a path (`v:field`) and a slice (`a[1:n]`, `a[:n]`).
 */
const PARAM = /(?<![\p{L}\p{N}_:\])"'`](?:(?<!\b(?:array|ARRAY))\[)?):[\p{L}_][\p{L}\p{N}_]*/u.source;

/**
 * Dialects disagree on whether a backslash escapes a quote. Of the readings that close every string, the one
 * that takes the least for a comment is right.
 */
const READINGS = [/'(?:[^'\\]|\\[\s\S])*'/, /'[^']*'/].map(
  ({ source }) => new RegExp(`(${source}|${QUOTED_NAME}|${COMMENT}|${PARAM})`, "u"),
);

/** SQL in a side's own dialect. It is not parsed: only its comments and its `:name`s are found. */
export function readUserSql(reader: Reader, expression: Expression, subject: string): UserSql {
  const { span } = expression;
  const text = reader.text(expression, subject);
  const between = (pieces: string[]): string => pieces.filter((_, index) => index % 2 === 0).join(" ");
  const comments = (pieces: string[]): number =>
    pieces.filter((piece, index) => index % 2 === 1 && /^[-/]/.test(piece)).length;
  const pieces =
    READINGS.map((reading) => text.split(reading))
      .filter((each) => !between(each).includes("'"))
      .sort((a, b) => comments(a) - comments(b))[0] ??
    fail("invalidValue", `${subject} has a quote that is never closed.`, span);
  if (/;\s*[^\s;]/.test(between(pieces))) fail("invalidValue", `${subject} holds more than one statement.`, span);

  const parts: UserSql["parts"][number][] = [];
  pieces.forEach((piece, index) => {
    const isToken = index % 2 === 1;
    if (isToken && piece.startsWith(":")) parts.push(paramOf(reader, piece.slice(1), span));
    else {
      const kept = isToken ? (/^[-/]/.test(piece) ? " " : piece) : piece.replaceAll(";", "");
      if (typeof parts.at(-1) === "string") parts.push(parts.pop() + kept);
      else parts.push(kept);
    }
  });
  const trimmed = parts
    .map((part, index) => (index === 0 && typeof part === "string" ? part.trimStart() : part))
    .map((part, index) => (index === parts.length - 1 && typeof part === "string" ? part.trimEnd() : part))
    .filter((part) => part !== "");
  return trimmed.length > 0 ? { parts: trimmed, span } : fail("invalidValue", `${subject} is empty.`, span);
}

function paramOf({ context, scope }: Reader, name: string, span: Span): Exclude<UserSql["parts"][number], string> {
  const reference: Expression = { kind: "name", name: { parts: [name], span }, span };
  const entry = context.evaluator.entryOf(reference, scope);
  if (!scope.bindings.has(name) && entry?.declaration.kind !== "param") {
    const params = [...scope.module.values.values()].filter(({ declaration }) => declaration.kind === "param");
    const fix = didYouMean(name, [...scope.bindings.keys(), ...params.map((each) => each.name)]);
    fail("unknownName", `There is no param \`${name}\`.`, span, fix ?? `Declare \`param ${name} = …\`.`);
  }
  const properties = entry && context.properties(entry.scope, entry.declaration.properties, ["sensitive"]);
  const literal = literalOf(context.evaluator.evaluate(reference, scope), name, span);
  return { param: name, literal, sensitive: properties?.flag("sensitive") ?? false };
}

function literalOf(term: Term, name: string, span: Span): Literal {
  const { type, constant, args } = term;
  if (hasType(term, TYPE.text)) return { type: "text", value: String(constant) };
  if (hasType(term, TYPE.number) && Number.isInteger(constant) && !Number.isSafeInteger(constant)) {
    fail(
      "invalidValue",
      `\`:${name}\` has more digits than a param keeps exactly.`,
      span,
      "Give it as text, and cast it in the SQL.",
    );
  }
  if (hasType(term, TYPE.number) && Number.isFinite(constant)) return { type: "number", value: Number(constant) };
  if (hasType(term, TYPE.boolean)) return { type: "boolean", value: constant === true };
  if (hasType(term, TYPE.time)) return { type: "time", value: constant as bigint };
  if (type.shape === "list" && args.length > 0)
    return { type: "list", items: args.map((item) => literalOf(item, name, span)) };
  const fix = "A param in SQL is text, a finite number, true or false, a time, or a list of one or more of these.";
  return fail("wrongType", `\`:${name}\` is ${describeType(type)} that SQL has no literal for.`, span, fix);
}
