import type { SourceFile } from "../../base/diagnostics/source.js";
import { at } from "../../base/support/collections.js";
import { kindDeclaredBy } from "../../language/definitions/kinds.js";
import { type Lexeme, lexemesOf } from "../../language/syntax/lexemes.js";
import type { Declaration, Entry, Expression } from "../../language/syntax/tree.js";
import {
  allDeclarations,
  childrenOf,
  descend,
  expressionsOf,
  inputsOfDeclaration,
} from "../../language/syntax/walk.js";
import { mayStartDeclaration } from "../declaration-start.js";

/** A token, with what the syntax tree says of it. Brackets hold what stands between them. */
export interface Piece {
  text: string;
  /** The comments between it and the token before it. */
  readonly comments: readonly Lexeme[];
  /** The line ends between it and the last of those, or else the token before it. */
  readonly breaks: number;
  readonly role: Role | undefined;
  /** It starts a declaration, a test's clause or a record's entry. */
  readonly starts: "statement" | "entry" | undefined;
  /** It is the first piece after a comma. Commas are not pieces, since the layout decides on them. */
  readonly followsComma: boolean;
  /** At the start of a line, it would be read as a declaration. */
  looksLikeDeclaration?: boolean;
  inside?: { readonly pieces: Piece[]; close: Piece };
}

/**
 * A `callee` is followed by its brackets. An `operand` ends with this token, so that a `-` after it subtracts. A `variable`
 * stands between the `for` and the `in` of a list.
 */
type Role = "callee" | "operand" | "variable";

const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };

/** Cuts a file that parses into pieces, as if it stood in brackets. `close` holds the comments at the file's end. */
export function piecesOf({ text }: SourceFile, declarations: readonly Declaration[]): NonNullable<Piece["inside"]> {
  const { roles, starts, labels } = marksOf(declarations);
  const lexemes = lexemesOf(text);
  const end: Piece = { text: "", comments: [], breaks: 1, role: undefined, starts: undefined, followsComma: false };
  const open: NonNullable<Piece["inside"]>[] = [{ pieces: [], close: end }];
  let comments: Lexeme[] = [];
  let [followsComma, breaksAtComma, labelEnd] = [false, 0, 0];
  for (const [index, written] of lexemes.entries()) {
    if (written.start < labelEnd) continue;
    const lexeme = { ...written, breaks: Math.max(written.breaks, comments.length > 0 ? breaksAtComma : 0) };
    const { kind, start, breaks } = lexeme;
    const { pieces } = at(open, -1);
    breaksAtComma = 0;
    if (kind === "comment") {
      comments.push(lexeme);
      continue;
    }
    if (lexeme.text === ",") {
      const last = at(pieces, -1);
      const isRemark = (each: Lexeme): boolean => each.breaks === 0 && /^\/\*[^\r\n]*$/.test(each.text);
      // What stands before a comma stays there.
      if (comments.every(isRemark)) {
        (last.inside?.close ?? last).text += comments.map((each) => ` ${each.text}`).join("");
        comments = [];
      }
      [followsComma, breaksAtComma] = [true, breaks];
      continue;
    }
    labelEnd = labels.get(start) ?? 0;
    const isOperand =
      labelEnd > 0 || ["number", "unit", "string"].includes(kind) || /^(true|false|null|inf)$/.test(lexeme.text);
    const piece: Piece = {
      text: labelEnd ? text.slice(start, labelEnd).replace(/\r\n?/g, "\n") : lexeme.text,
      comments,
      breaks,
      role: labelEnd ? "operand" : (roles.get(start) ?? (isOperand ? "operand" : undefined)),
      starts: starts.get(start),
      followsComma,
      looksLikeDeclaration: mayStartDeclaration(lexeme, lexemes[index + 1]),
    };
    [comments, followsComma] = [[], false];
    if (Object.values(CLOSERS).includes(piece.text)) {
      at(open.splice(-1), 0).close = piece;
      continue;
    }
    pieces.push(piece);
    if (!Object.hasOwn(CLOSERS, piece.text)) continue;
    piece.inside = { pieces: [], close: end };
    open.push(piece.inside);
  }
  return { pieces: at(open, 0).pieces, close: { ...end, comments } };
}

interface Marks {
  readonly roles: Map<number, Role>;
  readonly starts: Map<number, Piece["starts"]>;
  /** Where each input that is labelled by its source text ends, by where it starts. */
  readonly labels: Map<number, number>;
}

/** The inputs whose source text is their label in gold. The formatter must leave that text as it is. */
export function labelsOf(declaration: Declaration): Expression[] {
  if (kindDeclaredBy(declaration)?.syntax.inputs !== "labelled") return [];
  const isBareName = (input: Expression): boolean => input.kind === "name" && input.span.start >= input.name.span.start;
  return inputsOfDeclaration(declaration).filter((input) => !isBareName(input));
}

function marksOf(declarations: readonly Declaration[]): Marks {
  const marks: Marks = { roles: new Map(), starts: new Map(), labels: new Map() };
  const markEntries = (entries: readonly Entry[]): void => {
    for (const { key } of entries) marks.starts.set(key.span.start, "entry");
  };
  const mark = (expression: Expression): Expression[] => {
    if ("name" in expression)
      marks.roles.set(expression.name.span.start, expression.kind === "call" ? "callee" : "operand");
    if (expression.kind === "comprehension") marks.roles.set(expression.variable.span.start, "variable");
    if (expression.kind === "record") markEntries(expression.entries);
    return childrenOf(expression);
  };
  for (const declaration of allDeclarations(declarations)) {
    marks.starts.set(declaration.span.start, "statement");
    if (declaration.kind === "fn") marks.roles.set(declaration.name.span.start, "callee");
    if (declaration.kind === "test")
      for (const { span } of declaration.clauses) marks.starts.set(span.start, "statement");
    if ("properties" in declaration) markEntries(declaration.properties);
    for (const { span } of labelsOf(declaration)) marks.labels.set(span.start, span.end);
    for (const expression of expressionsOf(declaration)) descend(expression, mark);
  }
  return marks;
}
