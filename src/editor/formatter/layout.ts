import { at } from "../../base/support/collections.js";
import type { Lexeme } from "../../language/syntax/lexemes.js";
import { type Doc, group, HARD_LINE, ifBroken, indent, LINE, SOFT_LINE } from "./doc.js";
import type { Piece } from "./pieces.js";

// A line is broken only where the parser reads on: inside `()` and `[]`, between entries, after a comma or an
// operator, and before `.`, `and` or `or`; or where a comment already broke it.

type Inside = NonNullable<Piece["inside"]>;
type Run = readonly Piece[];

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

/** What stands before a piece: its comments, and `usual` unless they decide. */
function gap(piece: Piece, usual: Doc, blanks: "all" | "after comments" | "none" = "none"): Doc {
  const { comments, breaks } = piece;
  if (endsLine(piece)) return [commentsBefore(piece, blanks === "all"), distance(breaks, blanks !== "none")];
  if (comments.length > 0) return [usual === "" ? " " : usual, comments.map(({ text }) => `${text} `)];
  return blanks === "all" && breaks > 1 ? distance(breaks, true) : usual;
}

function split(run: Run, startsPart: (piece: Piece, before: Piece) => boolean): Run[] {
  const parts: Piece[][] = [];
  for (const [index, piece] of run.entries()) {
    if (index === 0 || startsPart(piece, at(run, index - 1))) parts.push([]);
    at(parts, -1).push(piece);
  }
  return parts;
}

function statements(pieces: Run, opening: Doc): Doc {
  const parts = split(pieces, ({ starts }) => starts === "statement");
  return parts.map((part, index) => [index === 0 ? opening : gap(at(part, 0), HARD_LINE, "all"), statement(part)]);
}

const isOperandEnd = ({ role, inside }: Piece): boolean => role === "operand" || inside !== undefined;

/** The properties or the body give way first, and then the rest. */
function statement(run: Run): Doc {
  const last = at(run, -1);
  const isValue = run.length < 2 || last.followsComma || at(run, -2).text === "=";
  if (last.text !== "{" || isValue) return heading(run);
  return [heading(run.slice(0, -1)), gap(last, " "), piece(last)];
}

/** The inputs of an aggregation fill their lines. */
function heading(run: Run): Doc {
  const [first = [], ...inputs] = split(run, ({ followsComma }) => followsComma);
  const further = inputs.map((input) => [
    ",",
    indent(group(gap(at(input, 0), lineBefore(at(input, 0)))), expression(input)),
  ]);
  return [expression(first), further];
}

const lineBefore = ({ looksLikeDeclaration }: Piece): Doc => (looksLikeDeclaration ? " " : LINE);
const isOperator = (piece: Piece, before: Piece, ...texts: string[]): boolean =>
  texts.includes(piece.text) && isOperandEnd(before) && piece.role === undefined;

/** Breaks at the loosest operator first. The gap before the run is the caller's. */
function expression(run: Run): Doc {
  const valueStart = run.findIndex(({ text }) => text === "=" || text === ":") + 1;
  if (valueStart > 0) return [sequence(run.slice(0, valueStart)), following(run.slice(valueStart))];
  for (const word of ["or", "and"]) {
    const [first = [], ...rest] = split(run, (each, before) => isOperator(each, before, word));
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
  const comparison = run.findIndex((each, index) => index > 0 && isOperator(each, at(run, index - 1), ...COMPARISONS));
  if (comparison > 0) {
    const operator = at(run, comparison);
    return [
      expression(run.slice(0, comparison)),
      indent(gap(operator, " ")),
      operator.text,
      following(run.slice(comparison + 1)),
    ];
  }
  for (const texts of [
    ["+", "-"],
    ["*", "/"],
  ]) {
    const [first = [], ...rest] = split(run, (each, before) => isOperator(each, before, ...texts));
    if (rest.length === 0) continue;
    const operands = rest.map(([operator, ...operand]) => [
      gap(operator as Piece, " "),
      operator?.text ?? "",
      gap(at(operand, 0), lineBefore(at(operand, 0))),
      expression(operand),
    ]);
    // A single operator is a poor place to break: the brackets on either side are better.
    const isLone = rest.length === 1 && run.some(({ inside }) => (inside?.pieces.length ?? 0) > 1) && texts[0] === "*";
    if (!isLone) return group([expression(first), indent(operands)]);
  }
  return chain(run);
}

/** An expression that stays on the line, unless a comment moves it to the next. */
function following(run: Run): Doc {
  const first = at(run, 0);
  const doc = [gap(first, " "), expression(run)];
  return endsLine(first) ? indent(doc) : doc;
}

/** Method calls get a line each if there are several that do not fit, or if their author gave one a line. */
function chain(run: Run): Doc {
  const methods = new Set(run.filter((each, index) => each.text === "." && run[index + 1]?.role === "callee"));
  const isBroken = [...methods].some(({ breaks }) => breaks > 0);
  if (methods.size < 2 && !isBroken) return sequence(run);
  const [first = [], ...calls] = split(run, (each) => methods.has(each));
  return group([sequence(first), indent(calls.map((call) => [gap(at(call, 0), SOFT_LINE), sequence(call)]))], isBroken);
}

function sequence(run: Run): Doc {
  return run.map((each, index) => {
    if (index === 0) return piece(each);
    const before = at(run, index - 1);
    const isSign = before.text === "-" && (index < 2 || !isOperandEnd(at(run, index - 2)));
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

  const isRecord = open.text === "{";
  const edge = isRecord ? LINE : SOFT_LINE;
  const items = split(pieces, (each) => each.followsComma || each.starts === "entry");
  const fills = open.text === "[" && items.every(isNumber);
  const laidOut = items.map((item, index) => {
    const start = at(item, 0);
    if (index === 0) return [gap(start, edge, "after comments"), expression(item)];
    // At the start of a line, such a key would go on with the entry before it.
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

const isNumber = (item: Run): boolean => item.length <= 2 && /^-?(\d|inf)/.test(item.map(({ text }) => text).join(""));
