import { at } from "../../base/support/collections.js";
import type { PropertyTable } from "../../language/analysis/properties.js";
import type { Heading } from "../../language/definitions/definition-kind.js";
import { propertiesWrittenAfter } from "../../language/definitions/kinds.js";
import type { Lexeme } from "../../language/syntax/lexemes.js";
import { mayStartDeclaration } from "../declaration-start.js";
import type { View } from "./view.js";

/** A bracket that is open at the cursor, or the file itself. */
export interface Frame {
  readonly kind: "block" | "test" | "properties" | "record" | "call" | "group" | "list";
  /**
   * What stands before the bracket, in the item around it. Of a bracketed part in it, only the closing bracket is kept.
   */
  readonly head: readonly Lexeme[];
  /** The declarations, entries or arguments so far; the cursor is in the last. */
  readonly items: Lexeme[][];
  /** In a block, the parameters of the function that was declared last. */
  parameters?: readonly Lexeme[];
}

/** Where a cursor is, told from tokens alone, since text that is being typed seldom parses. */
export interface Cursor {
  /** Outermost first. */
  readonly frames: readonly Frame[];
  readonly frame: Frame;
  /** The current item, up to `typing`. */
  readonly item: readonly Lexeme[];
  /** The word, number, unit, string or comment that the cursor is in. */
  readonly typing: Lexeme | undefined;
  /** The variables of the lists whose value the cursor is in. They are declared after it. */
  readonly listVariables: readonly Lexeme[];
}

const OPENERS: Record<string, readonly Frame["kind"][]> = {
  ")": ["call", "group"],
  "]": ["list"],
  "}": ["block", "test", "properties", "record"],
};
const OPERATOR_WORDS = ["and", "or", "not", "in", "by"];

/** Whether an operator may follow these tokens, rather than a value. */
export function endsOperand(item: readonly Lexeme[], { kind }: Frame): boolean {
  const last = item.at(-1);
  if (!last) return false;
  if (last.kind === "symbol") return last.text in OPENERS;
  if (item.at(-2)?.text === ".") return true;
  if (item.length === 1 && (kind === "block" || kind === "test")) return false;
  const isHeadingWord =
    kind === "block" && !item.some(({ text }) => text === "=") && /^(of|during|at|where|as)$/.test(last.text);
  return !isHeadingWord && !OPERATOR_WORDS.includes(last.text);
}

export const keyOf = (item: readonly Lexeme[]): string | undefined =>
  item[1]?.text === ":" ? item[0]?.text : undefined;

export const nameOf = ({ kind, text }: Lexeme): string => (kind === "word" ? text : text.slice(1, -1));

export function isClosed({ kind, text }: Lexeme): boolean {
  if (kind === "unit") return true;
  return text.startsWith("/") ? /^\/\*.*\*\/$/s.test(text) : /^(["`])(?:(?!\1)[^\\]|\\.)*\1$/.test(text);
}

export const declaresFunction = ({ kind, head }: Frame): boolean =>
  kind === "call" && head.length === 2 && head[0]?.text === "fn";

export function cursorAt({ lexemes, source }: View, offset: number): Cursor {
  const frames: Frame[] = [{ kind: "block", head: [], items: [[]] }];
  const startLine = (text: string): void => {
    const frame = at(frames, -1);
    const item = at(frame.items, -1);
    const isBracketed = ["call", "group", "list"].includes(frame.kind);
    const isComplete = endsOperand(item, frame) || (frame.kind === "block" && item.length === 1);
    if (!isBracketed && isComplete && ![".", "and", "or", "{"].includes(text)) frame.items.push([]);
  };
  let typing: Lexeme | undefined;
  let previousEnd = 0;
  const startsLine = (start: number): boolean => /[\r\n]/.test(source.text.slice(previousEnd, start));
  for (const [index, lexeme] of lexemes.entries()) {
    if (lexeme.start >= offset) break;
    if (lexeme.kind !== "symbol" && (offset < lexeme.end || (offset === lexeme.end && !isClosed(lexeme)))) {
      typing = lexeme;
      break;
    }
    if (lexeme.kind === "comment") continue;
    const next = lexemes[index + 1];
    if (startsLine(lexeme.start) && !continuesCheck(at(at(frames, -1).items, -1), lexeme, next)) {
      // Whatever was left open ends where a declaration starts.
      if (startsDeclaration(lexemes, index, at(frames, -1))) {
        frames.length = frames.findLastIndex(({ kind }) => kind === "block") + 1;
        at(frames, -1).items.push([]);
      } else startLine(lexeme.text);
    }
    previousEnd = lexeme.end;
    take(frames, lexeme);
  }
  if (startsLine(typing?.start ?? offset)) startLine("");
  const frame = at(frames, -1);
  const following = lexemes.findIndex(({ start }) => start >= offset);
  const listVariables = following < 0 ? [] : variablesAhead(lexemes, following, frames);
  return { frames, frame, item: at(frame.items, -1), typing, listVariables };
}

const changeOfDepth = ({ text }: Lexeme): number => Number(/^[([{]$/.test(text)) - Number(/^[)\]}]$/.test(text));

/** Whether a word that stands first in its line starts a declaration. In a list, `for` does so only if it has a body. */
function startsDeclaration(lexemes: readonly Lexeme[], index: number, frame?: Pick<Frame, "kind">): boolean {
  const [word, next] = [at(lexemes, index), lexemes[index + 1]];
  const isNamed = next?.breaks === 0 && next.kind !== "comment" && !OPERATOR_WORDS.includes(next.text);
  if (!mayStartDeclaration(word, next) || !isNamed) return false;
  if (word.text !== "for" || frame?.kind !== "list") return true;
  for (let ahead = index + 1, depth = 0; depth >= 0 && ahead < lexemes.length; ahead++) {
    const lexeme = at(lexemes, ahead);
    if (lexeme.breaks > 0 && startsDeclaration(lexemes, ahead)) break;
    if (depth === 0 && lexeme.text === "{" && at(lexemes, ahead - 1).text !== "in") return true;
    depth += changeOfDepth(lexeme);
  }
  return false;
}

function variablesAhead(lexemes: readonly Lexeme[], start: number, frames: readonly Frame[]): Lexeme[] {
  const outermost = frames.findIndex(({ kind }) => kind === "list");
  const variables: Lexeme[] = [];
  // `level` is the innermost of the cursor's frames that is still open.
  let [depth, level] = [frames.length - 1, frames.length - 1];
  for (let index = start; outermost >= 0 && level >= outermost && index < lexemes.length; index++) {
    const lexeme = at(lexemes, index);
    const frame = depth === level ? at(frames, level) : ({ kind: "list" } as const);
    if (lexeme.breaks > 0 && startsDeclaration(lexemes, index, frame)) break;
    if (depth === level && frame.kind === "list" && lexeme.text === "for" && lexemes[index + 2]?.text === "in")
      variables.push(at(lexemes, index + 1));
    depth += changeOfDepth(lexeme);
    level = Math.min(level, depth);
  }
  return variables;
}

/** `for each` may stand on the line after a check's name. */
const continuesCheck = (item: readonly Lexeme[], word: Lexeme, next: Lexeme | undefined): boolean =>
  item.length === 2 && item[0]?.text === "check" && word.text === "for" && next?.text === "each";

function take(frames: Frame[], lexeme: Lexeme): void {
  const frame = at(frames, -1);
  const item = at(frame.items, -1);
  const closes = lexeme.kind === "symbol" ? OPENERS[lexeme.text] : undefined;
  if (closes) {
    const index = frames.findLastIndex(({ kind }) => closes.includes(kind));
    const [closed] = index > 0 ? frames.splice(index) : [];
    if (closed && declaresFunction(closed)) at(frames, -1).parameters = closed.items.flat();
    at(at(frames, -1).items, -1).push(lexeme);
  } else if (["(", "[", "{"].includes(lexeme.text))
    frames.push({ kind: kindOf(lexeme, item, frame), head: item, items: [[]] });
  else if (lexeme.text === "," && frame.kind !== "block") frame.items.push([]);
  else item.push(lexeme);
}

function kindOf({ text }: Lexeme, head: readonly Lexeme[], outer: Frame): Frame["kind"] {
  const followsOperand = endsOperand(head, outer);
  if (text === "[") return "list";
  if (text === "(") return followsOperand && at(head, -1).kind !== "symbol" ? "call" : "group";
  if (outer.kind !== "block" || !followsOperand) return "record";
  const keyword = at(head, 0).text;
  return keyword === "test" ? "test" : keyword === "page" || keyword === "for" ? "block" : "properties";
}

/** The heading of the declaration that these tokens start. Until a comma is typed, it counts as having one input. */
export const headingOf = (tokens: readonly Lexeme[]): Heading => ({
  inputCount: 1 + tokens.filter(({ text }) => text === ",").length,
  hasEvent: tokens[2]?.text === "for",
});

/** The properties that may stand in a frame. There are none unless it is a declaration's property block. */
export function propertiesOf({ kind, head }: Frame): PropertyTable {
  return kind === "properties" ? propertiesWrittenAfter(head[0]?.text ?? "", headingOf(head)) : {};
}

const isInPropertiesOf =
  (keyword: string) =>
  ({ frames }: Cursor): boolean =>
    frames.some(({ kind, head }) => kind === "properties" && head[0]?.text === keyword);

export const isReconciling = isInPropertiesOf("reconcile");
export const isInSummary = isInPropertiesOf("summary");
