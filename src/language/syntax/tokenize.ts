import { type IToken, Lexer, type TokenType, tokenMatcher } from "chevrotain";
import type { TokenPayload } from "../../../grammar/expression-rules.js";
import * as T from "../../../grammar/tokens.js";
import { type Diagnostic, diagnostic, MdaError } from "../../base/diagnostics/diagnostic.js";
import { type Span, textOf } from "../../base/diagnostics/source.js";
import { present } from "../../base/support/collections.js";
import { readLiteral, readTemplate } from "./literals.js";
import type { Expression } from "./tree.js";

type HoleParser = (inside: Span) => Expression | undefined;

export const lexer = new Lexer(T.VOCABULARY, { positionTracking: "onlyOffset" });
const keywords = new Map<string, TokenType>(Object.entries(T.Keyword));

/** Each foreign operator is parsed as a stand-in, so that the rest of its line is still read. */
const FOREIGN: [spellings: string[], standIn: TokenType, image: string, fix: string][] = [
  [["&", "&&"], T.Keyword.and, "and", "Write `and`."],
  [["|", "||"], T.Keyword.or, "or", "Write `or`."],
  [["!", "~"], T.Keyword.not, "not", "Write `not`."],
  [["<>"], T.Compare, "!=", "Write `!=`."],
  [["%"], T.Times, "*", "Write `mod(a, b)`; a percentage has no space before its `%`."],
  [["^", "**"], T.Times, "*", "Write `pow(a, b)`."],
];

/** The tokens of a stretch of a file, with keywords told apart and literals decoded. */
export function tokenize(range: Span, diagnostics: Diagnostic[], parseHole: HoleParser): IToken[] {
  const text = textOf(range);
  const { tokens, errors, groups } = lexer.tokenize(text);
  const spanAt = (offset: number, length: number): Span => ({
    source: range.source,
    start: range.start + offset,
    end: range.start + offset + length,
  });
  for (const { offset, length } of errors) diagnostics.push(unexpectedCharacter(spanAt(offset, length)));
  const lastComment = groups.comments?.at(-1);
  if (lastComment?.tokenType === T.BlockComment && !lastComment.image.slice(2).endsWith("*/")) {
    diagnostics.push(diagnostic("syntax", "This comment is never closed.", spanAt(lastComment.startOffset, 2)));
  }

  let previousEnd = 0;
  for (const token of tokens) {
    const before = text.slice(previousEnd, token.startOffset);
    const span = spanAt(token.startOffset, token.image.length);
    const startsLine = previousEnd === 0 || /[\r\n]/.test(before);
    previousEnd = token.startOffset + token.image.length;
    token.startOffset = span.start;
    token.endOffset = span.end - 1;
    retype(token, span, diagnostics);
    const description = startsLine ? descriptionIn(before, token === tokens[0]) : undefined;
    const { literal, template } = decode(token, span, diagnostics, parseHole);
    token.payload = { startsLine, description, literal, template } satisfies TokenPayload;
  }
  return tokens;
}

function unexpectedCharacter(span: Span): Diagnostic {
  const text = textOf(span);
  const quotesFix = /['‘’“”„]/.test(text) ? 'Strings stand in straight double quotes: "text".' : undefined;
  const fix = text === "#" ? "Comments start with `//`." : quotesFix;
  return diagnostic("unexpectedCharacter", `\`${text}\` has no meaning here.`, span, fix);
}

function retype(token: IToken, span: Span, diagnostics: Diagnostic[]): void {
  let type = token.tokenType === T.Word ? keywords.get(token.image) : undefined;
  if (token.tokenType === T.Foreign) {
    const [, standIn, image, fix] = present(FOREIGN.find(([spellings]) => spellings.includes(token.image)));
    diagnostics.push(diagnostic("foreignSpelling", `\`${token.image}\` is not an operator here.`, span, fix));
    type = standIn;
    token.image = image;
  }
  if (!type) return;
  token.tokenType = type;
  token.tokenTypeIdx = type.tokenTypeIdx ?? 0;
}

function decode(token: IToken, span: Span, diagnostics: Diagnostic[], parseHole: HoleParser): Partial<TokenPayload> {
  try {
    if (tokenMatcher(token, T.Literal)) return { literal: readLiteral(span) };
    const isQuoted = token.tokenType === T.Text || token.tokenType === T.QuotedName;
    return isQuoted ? { template: readTemplate(span, parseHole) } : {};
  } catch (error) {
    if (!(error instanceof MdaError)) throw error;
    diagnostics.push(...error.diagnostics);
    return { literal: { type: "null", value: null } };
  }
}

/** The `///` lines between two tokens, without one that trails the earlier token. */
function descriptionIn(gap: string, atFileStart: boolean): string | undefined {
  if (!gap.includes("///")) return undefined;
  const lines = gap
    .replace(/\/\/[^\r\n]*|\/\*[\s\S]*?\*\//g, (comment) => (comment.startsWith("//") ? comment : ""))
    .split(/\r\n?|\n/)
    .slice(atFileStart ? 0 : 1)
    .flatMap((line) => /^\s*\/\/\/(?!\/)(.*)$/.exec(line)?.[1]?.trim() ?? []);
  return lines.length > 0 ? lines.join("\n") : undefined;
}
