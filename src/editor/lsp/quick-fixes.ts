import { type CodeAction, CodeActionKind, type Range } from "vscode-languageserver";
import { CATALOGUE, kindOfCode } from "../../base/diagnostics/catalogue.js";
import { LINT_CODES } from "../../base/diagnostics/codes/lints.js";
import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import { type Span, textOf } from "../../base/diagnostics/source.js";
import type { Repair } from "../../language/lint/finding.js";
import { quoted } from "../../language/lint/rewriting.js";
import { DIRECTIVE } from "../../language/lint/silencing.js";
import { spelled } from "../../language/syntax/lexemes.js";
import { allDeclarations } from "../../language/syntax/walk.js";
import { nameOf } from "./cursor.js";
import { placeIn, shown } from "./diagnostics.js";
import { fleetRepairs } from "./fleet-repairs.js";
import { offsetAt, rangeOf, touches } from "./places.js";
import { unitRepairs } from "./unit-repairs.js";
import type { View } from "./view.js";
import type { Workspace } from "./workspace.js";

export function quickFixes(view: View, range: Range, workspace: Workspace): CodeAction[] {
  const { source } = view;
  const [start, end] = [offsetAt(source, range.start), offsetAt(source, range.end)];
  return view.diagnostics.flatMap((found) => {
    const span = placeIn(view, found);
    if (found.position?.file !== source.path || span.end < start || span.start > end) return [];
    const repair = view.inspection.repairs.get(found) ?? repairOf(view, found, span);
    const repairs = [
      ...(repair ? [repair] : fleetRepairs(view, found.fix ?? "", span)),
      ...unitRepairs(view, found, span),
    ];
    return [...repairs, silencing(view, found, span)].flatMap((each): CodeAction[] => {
      if (!each) return [];
      const changes = { [workspace.uriOf(source.path)]: [{ range: rangeOf(each.span), newText: each.text }] };
      const diagnostics = [shown(view, found, workspace)];
      return [
        {
          title: each.title,
          kind: CodeActionKind.QuickFix,
          isPreferred: each === repairs[0],
          diagnostics,
          edit: { changes },
        },
      ];
    });
  });
}

/** The compiler's hints are sentences for people. Those that name one replacement become edits. */
function repairOf(view: View, { code, message, fix }: Diagnostic, span: Span): Repair | undefined {
  const change = (text: string, place: Span = span): Repair => ({
    title: `Change to ${text.trim()}`,
    span: place,
    text,
  });
  const written = textOf(span);
  const [, meant] = /^(?:Did you mean `(.*)`\?|Use `(\w+)`\.)$/s.exec(fix ?? "")?.filter(Boolean) ?? [];
  if (meant !== undefined) return misspelt(view, code, message, span, meant);
  const [, operator] = /^Write `(and|or|not|!=)`\.$/.exec(fix ?? "") ?? [];
  if (code === CATALOGUE.foreignSpelling.code && operator) {
    const apart = (offset: number): string => (/[\s(]/.test(span.source.text.charAt(offset)) ? "" : " ");
    return change(apart(span.start - 1) + operator + (/\s/.test(span.source.text.charAt(span.end)) ? "" : " "));
  }
  if (written === "#") return change("//");
  if (written === "=" && fix === "Compare with `==`.") return change("==");
  const isNumber = code === CATALOGUE.wrongType.code && /^[\d_.]+$/.test(written);
  if (isNumber && fix?.startsWith("Give it a unit")) return change(`${written}s`);
  if (isNumber && fix?.startsWith("Write it with a percent sign") && Number(written) > 1) return change(`${written}%`);
  if (written.startsWith('"') && fix?.startsWith("Select a channel with")) return change(`channel(${written})`);
  return undefined;
}

function misspelt(
  { lexemes, analysis }: View,
  code: string,
  message: string,
  span: Span,
  meant: string,
): Repair | undefined {
  // The message quotes the wrong word last. A wrong argument's name stands before the value that is marked.
  const wrong = [...message.replace(/ \(in `.*/s, "").matchAll(/`([^`]*)`/g)].at(-1)?.[1];
  const isArgument = code === CATALOGUE.wrongArguments.code;
  const candidates = lexemes.filter(
    ({ kind, start }) =>
      kind !== "symbol" && (isArgument ? start < span.start : start >= span.start && start < span.end),
  );
  const lexeme =
    candidates.findLast((each) => (each.kind === "unit" ? nameOf(each).trim() : nameOf(each)) === wrong) ??
    (candidates.length === 1 && candidates[0]?.kind === "word" ? candidates[0] : undefined);
  if (!lexeme) return undefined;
  const [alias = "", member] = meant.split(/\.(.*)/s);
  const isQualified = member !== undefined && analysis.root.namespaces.has(alias);
  const name = isQualified ? `${spelled(alias)}.${spelled(member)}` : spelled(meant);
  const text = lexeme.kind === "string" ? quoted(meant) : lexeme.kind === "unit" ? `[${meant}]` : name;
  return { title: `Change to ${text}`, span: { ...span, start: lexeme.start, end: lexeme.end }, text };
}

function silencing({ analysis, source }: View, { code }: Diagnostic, span: Span): Repair | undefined {
  if (!Object.hasOwn(LINT_CODES, kindOfCode(code) ?? "")) return undefined;
  const declaration = allDeclarations(analysis.root.declarations).findLast((each) => touches(each.span, span.start));
  if (!declaration) return undefined;
  const { start } = declaration.span;
  const before = source.text.slice(source.offsetOf(source.locate(start).line, 1), start);
  const lineEnd = source.text.includes("\r\n") ? "\r\n" : "\n";
  const margin = /^[ \t]*/.exec(before)?.[0] ?? "";
  const text = `${before.trim() === "" ? "" : lineEnd + margin}// ${DIRECTIVE} ${code}${lineEnd}${margin}`;
  return { title: `Silence ${code} here`, span: { source, start, end: start }, text };
}
