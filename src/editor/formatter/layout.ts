import { at } from "../../base/support/collections.js";
import type { Lexeme } from "../../language/syntax/lexemes.js";
import { type Doc, group, HARD_LINE, ifBroken, indent, LINE, SOFT_LINE } from "./doc.js";
import type { Piece } from "./pieces.js";

// A line is broken only where the parser reads on: inside `()` and `[]`, between entries, after a comma or an
// operator, and before `.`, `and` or `or`; or where a comment already broke it.

type Inside = NonNullable<Piece["inside"]>;
/** Pieces that follow each other within one pair of brackets. */
type Phrase = readonly Piece[];

const COMPARISONS = ["==", "!=", "<", "<=", ">", ">=", "in"];

export function layOut({ pieces, close }: Inside): Doc {
  const first = pieces[0] ?? close;
  const top = first.comments.flatMap((each, index) => [index > 0 ? distance(each.breaks, true) : "", comment(each)]);
  if (pieces.length === 0) return top.length > 0 ? [top, HARD_LINE] : "";
  const body = statements(pieces, top.length > 0 ? distance(first.breaks, true) : "");
  return [top, body, commentsBefore(close, true), HARD_LINE];
}

function comment({ text }: Lexeme): Doc {
  return { kind: "comment", text: text.startsWith("//") ? text.trimEnd() : text.replace(/\r\n?/g, "\n") };
}

function distance(breaks: number, keepsBlank: boolean): Doc {
  return breaks === 0 ? " " : breaks > 1 && keepsBlank ? [HARD_LINE, HARD_LINE] : HARD_LINE;
}

/** A blank line may follow a comment, but precede the first only if `keepsBlank`. */
function commentsBefore({ comments }: Piece, keepsBlank: boolean): Doc {
  return comments.map((each, index) => [distance(each.breaks, keepsBlank || index > 0), comment(each)]);
}

const endsLine = ({ comments, breaks }: Piece): boolean =>
  comments.length > 0 && (breaks > 0 || comments.some((each) => each.breaks > 0 || /[\r\n]/.test(each.text)));

/** What stands before a piece: its comments, and the `usual` gap unless the comments call for another. */
function gap(piece: Piece, usual: Doc, blanks: "all" | "after comments" | "none" = "none"): Doc {
  const { comments, breaks } = piece;
  if (endsLine(piece)) return [commentsBefore(piece, blanks === "all"), distance(breaks, blanks !== "none")];
  if (comments.length > 0) return [usual === "" ? " " : usual, comments.map(({ text }) => `${text} `)];
  return blanks === "all" && breaks > 1 ? distance(breaks, true) : usual;
}

function split(phrase: Phrase, startsPart: (piece: Piece, before: Piece) => boolean): Phrase[] {
  const parts: Piece[][] = [];
  for (const [index, piece] of phrase.entries()) {
    if (index === 0 || startsPart(piece, at(phrase, index - 1))) parts.push([]);
    at(parts, -1).push(piece);
  }
  return parts;
}

function statements(pieces: Phrase, opening: Doc): Doc {
  const parts = split(pieces, ({ starts }) => starts === "statement");
  return parts.map((part, index) => [index === 0 ? opening : gap(at(part, 0), HARD_LINE, "all"), statement(part)]);
}

const isOperandEnd = ({ role, inside }: Piece): boolean => role === "operand" || inside !== undefined;

/** If a declaration is too long, its properties or its body are broken into lines first, and then the rest. */
function statement(phrase: Phrase): Doc {
  const last = at(phrase, -1);
  const isValue = phrase.length < 2 || last.followsComma || at(phrase, -2).text === "=";
  if (last.text !== "{" || isValue) return heading(phrase);
  return [heading(phrase.slice(0, -1)), gap(last, " "), piece(last)];
}

/** Puts as many of an aggregation's inputs on each line as fit. */
function heading(phrase: Phrase): Doc {
  const [first = [], ...inputs] = split(phrase, ({ followsComma }) => followsComma);
  const laterInputs = inputs.map((input) => [
    ",",
    indent(group(gap(at(input, 0), lineBefore(at(input, 0)))), expression(input)),
  ]);
  return [expression(first), laterInputs];
}

const lineBefore = ({ looksLikeDeclaration }: Piece): Doc => (looksLikeDeclaration ? " " : LINE);
const isOperator = (piece: Piece, before: Piece, ...texts: string[]): boolean =>
  texts.includes(piece.text) && isOperandEnd(before) && piece.role === undefined;

/** Breaks at the loosest operator first. The caller prints the gap before the first piece. */
function expression(phrase: Phrase): Doc {
  const valueStart = phrase.findIndex(({ text }) => text === "=" || text === ":") + 1;
  if (valueStart > 0) return [sequence(phrase.slice(0, valueStart)), following(phrase.slice(valueStart))];
  for (const word of ["or", "and"]) {
    const [first = [], ...rest] = split(phrase, (each, before) => isOperator(each, before, word));
    if (rest.length === 0) continue;
    const isBroken = rest.some((part) => at(part, 0).breaks > 0 || (part[1]?.breaks ?? 0) > 0);
    const operands = rest.map(([operator, ...operand]) => [
      gap(operator as Piece, LINE),
      word,
      gap(at(operand, 0), " "),
      expression(operand),
    ]);
    return group([expression(first), indent(operands)], isBroken);
  }
  const comparison = phrase.findIndex(
    (each, index) => index > 0 && isOperator(each, at(phrase, index - 1), ...COMPARISONS),
  );
  if (comparison > 0) {
    const operator = at(phrase, comparison);
    return [
      expression(phrase.slice(0, comparison)),
      indent(gap(operator, " ")),
      operator.text,
      following(phrase.slice(comparison + 1)),
    ];
  }
  for (const texts of [
    ["+", "-"],
    ["*", "/"],
  ]) {
    const [first = [], ...rest] = split(phrase, (each, before) => isOperator(each, before, ...texts));
    if (rest.length === 0) continue;
    const operands = rest.map(([operator, ...operand]) => [
      gap(operator as Piece, " "),
      operator?.text ?? "",
      gap(at(operand, 0), lineBefore(at(operand, 0))),
      expression(operand),
    ]);
    // A single operator is a poor place to break: the brackets on either side are better.
    const isLone =
      rest.length === 1 && phrase.some(({ inside }) => (inside?.pieces.length ?? 0) > 1) && texts[0] === "*";
    if (!isLone) return group([expression(first), indent(operands)]);
  }
  return chain(phrase);
}

/** An expression that stays on the line, unless a comment moves it to the next. */
function following(phrase: Phrase): Doc {
  const first = at(phrase, 0);
  const doc = [gap(first, " "), expression(phrase)];
  return endsLine(first) ? indent(doc) : doc;
}

/** Method calls get a line each if there are several that do not fit, or if their author gave one a line. */
function chain(phrase: Phrase): Doc {
  const methods = new Set(phrase.filter((each, index) => each.text === "." && phrase[index + 1]?.role === "callee"));
  const isBroken = [...methods].some(({ breaks }) => breaks > 0);
  if (methods.size < 2 && !isBroken) return sequence(phrase);
  const [first = [], ...calls] = split(phrase, (each) => methods.has(each));
  return group([sequence(first), indent(calls.map((call) => [gap(at(call, 0), SOFT_LINE), sequence(call)]))], isBroken);
}

function sequence(phrase: Phrase): Doc {
  return phrase.map((each, index) => {
    if (index === 0) return piece(each);
    const before = at(phrase, index - 1);
    const isSign = before.text === "-" && (index < 2 || !isOperandEnd(at(phrase, index - 2)));
    const isTight =
      isSign || before.role === "callee" || [".", ".."].includes(before.text) || [".", "..", ":"].includes(each.text);
    const between = gap(each, isTight ? "" : " ");
    return endsLine(each) ? indent(between, piece(each)) : [between, piece(each)];
  });
}

function piece(open: Piece): Doc {
  if (!open.inside) return open.text;
  const { pieces, close } = open.inside;
  const [first] = pieces;
  const closing = (usual: Doc): Doc => [
    indent(commentsBefore(close, first !== undefined)),
    endsLine(close) ? HARD_LINE : usual,
    close.text,
  ];
  if (!first) return [open.text, closing(close.comments.length > 0 ? " " : "")];
  if (first.starts === "statement")
    return ["{", indent(statements(pieces, gap(first, HARD_LINE, "after comments"))), closing(HARD_LINE)];

  const loop = pieces.findIndex(({ role }) => role === "variable") - 1;
  if (loop > 0) {
    const value = [gap(first, SOFT_LINE, "after comments"), expression(pieces.slice(0, loop))];
    const heading = [gap(at(pieces, loop), LINE), sequence(pieces.slice(loop, loop + 3))];
    return group(
      ["[", indent(value, heading, following(pieces.slice(loop + 3))), closing(SOFT_LINE)],
      first.breaks > 0,
    );
  }

  const isRecord = open.text === "{";
  const edge = isRecord ? LINE : SOFT_LINE;
  const items = split(pieces, (each) => each.followsComma || each.starts === "entry");
  const fills = open.text === "[" && items.every(isNumber);
  const laidOut = items.map((item, index) => {
    const start = at(item, 0);
    if (index === 0) return [gap(start, edge, "after comments"), expression(item)];
    // At the start of a line, such a key would be parsed as continuing the entry before it.
    const comma = isRecord && start.text !== "and" && start.text !== "or" ? ifBroken("", ",") : ",";
    // The rows of a table of numbers stay as they are.
    const isRow = fills && first.breaks > 0 && start.breaks > 0;
    const between = gap(start, isRow ? HARD_LINE : LINE, "all");
    return [comma, fills ? group([between, expression(item)]) : [between, expression(item)]];
  });
  const takesComma = open.text === "[" || (open.text === "(" && items.length > 1);
  const isBroken = open.text !== "(" && first.breaks > 0;
  return group([open.text, indent(laidOut, takesComma ? ifBroken(",") : ""), closing(edge)], isBroken);
}

/** It may have a sign and a unit. */
const isNumber = (item: Phrase): boolean =>
  item.length <= (/^\[./.test(at(item, -1).text) ? 3 : 2) && /^-?(\d|inf)/.test(item.map(({ text }) => text).join(""));
