import { fail, MdaError } from "../../base/diagnostics/diagnostic.js";
import { SourceFile } from "../../base/diagnostics/source.js";
import { sourceText } from "../../language/analysis/context.js";
import { lexemesOf } from "../../language/syntax/lexemes.js";
import { parse } from "../../language/syntax/parse.js";
import { type Declaration, isSpanKey } from "../../language/syntax/tree.js";
import { allDeclarations } from "../../language/syntax/walk.js";
import { print } from "./doc.js";
import { layOut } from "./layout.js";
import { labelsOf, piecesOf } from "./pieces.js";

const WIDTH = 120;
/** Where a comment lands can change how the next pass sees it, so passes are repeated until nothing moves. */
const MOST_PASSES = 4;

/** A file's text in the one style. Throws its syntax errors, if it has any. */
export function format(original: SourceFile): string {
  const lineEnd = original.text.includes("\r\n") ? "\r\n" : "\n";
  const parsed = parse(original);
  if (parsed.diagnostics.length > 0) throw new MdaError(parsed.diagnostics);
  let [source, declarations] = [original, parsed.declarations];
  let meaning: string | undefined;
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const mark = source.text.startsWith("\ufeff") ? "\ufeff" : "";
    const text = mark + print(layOut(piecesOf(source, declarations)), WIDTH).replaceAll("\n", lineEnd);
    if (text === source.text) return text;
    meaning ??= meaningOf(source, declarations);
    source = new SourceFile(source.path, text);
    const next = parse(source);
    declarations = next.declarations;
    if (next.diagnostics.length > 0 || meaningOf(source, declarations) !== meaning) break;
  }
  return fail("notFormattable", `${original.path} cannot be formatted safely, so it stays as it is.`);
}

/**
 * Everything about a file that formatting must not change. Hashes are made from the tree alone, so equal trees have
 * equal hashes.
 */
function meaningOf({ text }: SourceFile, declarations: readonly Declaration[]): string {
  const labels = allDeclarations(declarations).flatMap(labelsOf).map(sourceText);
  const comments = lexemesOf(text)
    .filter(({ kind }) => kind === "comment")
    .map((comment) => comment.text.replace(/\r\n?/g, "\n").trimEnd());
  return JSON.stringify([declarations, labels, comments], (key, value: unknown) =>
    isSpanKey(key) ? undefined : typeof value === "bigint" || typeof value === "number" ? String(value) : value,
  );
}
