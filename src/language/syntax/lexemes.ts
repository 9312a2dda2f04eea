import type { TokenType } from "chevrotain";
import * as T from "../../../grammar/tokens.js";
import { lexer } from "./tokenize.js";

/** A token or a comment as it is written, for tools that must also cope with text that does not parse. */
export interface Lexeme {
  readonly kind: "word" | "quoted name" | "string" | "number" | "unit" | "comment" | "symbol";
  readonly text: string;
  readonly start: number;
  readonly end: number;
  /** The line ends between it and the lexeme before it. */
  readonly breaks: number;
}

const KINDS = new Map<TokenType, Lexeme["kind"]>([
  [T.Word, "word"],
  [T.QuotedName, "quoted name"],
  [T.Text, "string"],
  [T.Quantity, "number"],
  [T.UnitInBrackets, "unit"],
  [T.Time, "number"],
  [T.LineComment, "comment"],
  [T.BlockComment, "comment"],
]);

export function lexemesOf(text: string): Lexeme[] {
  const { tokens, groups } = lexer.tokenize(text);
  let previousEnd = 0;
  return [...tokens, ...(groups.comments ?? [])]
    .sort((a, b) => a.startOffset - b.startOffset)
    .map(({ tokenType, image, startOffset: start }) => {
      const breaks = text.slice(previousEnd, start).match(/\r\n?|\n/g)?.length ?? 0;
      previousEnd = start + image.length;
      return { kind: KINDS.get(tokenType) ?? "symbol", text: image, start, end: previousEnd, breaks };
    });
}

export const RESERVED_WORDS: ReadonlySet<string> = new Set(
  Object.entries(T.Keyword).flatMap(([word, type]) => (type.CATEGORIES?.includes(T.Name) ? [] : word)),
);

export const isDeclarationWord = (text: string): boolean => (T.DECLARATION_WORDS as readonly string[]).includes(text);

export const isBareName = (name: string): boolean =>
  /^[\p{L}_][\p{L}\p{M}\p{N}_]*$/u.test(name) && !RESERVED_WORDS.has(name);

const ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Escapes text so that it can stand between two of `quote`. */
export function escaped(text: string, quote: '"' | "`"): string {
  const special = new RegExp(`[\\\\\\n\\r\\t${quote}]|\\$(?=\\{)`, "g");
  return text.replace(special, (character) => ESCAPES[character] ?? `\\${character}`);
}

/** Writes a name, in backquotes if it needs them. */
export const spelled = (name: string): string => (isBareName(name) ? name : `\`${escaped(name, "`")}\``);
