import { basename, resolve } from "node:path";
import type { Range, TextEdit, WorkspaceEdit } from "vscode-languageserver";
import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import { SourceFile, type Span, textOf } from "../../base/diagnostics/source.js";
import { remember } from "../../base/support/collections.js";
import type { Analysis } from "../../language/analysis/analyse.js";
import { namesIn, type Occurrence } from "../../language/analysis/occurrences.js";
import { stepsOf } from "../../language/ir/report.js";
import { isBareName, lexemesOf, spelled } from "../../language/syntax/lexemes.js";
import { plainText } from "../../language/syntax/tree.js";
import { allDeclarations } from "../../language/syntax/walk.js";
import { analyseWithTests } from "../lint/inspect.js";
import { occurrencesOf, viewsAround } from "./navigation.js";
import { rangeOf } from "./places.js";
import { refuse } from "./refusal.js";
import type { View } from "./view.js";
import type { Workspace } from "./workspace.js";

const placeOf = ({ source, start }: Span): string => `${basename(source.path)}:${source.locate(start).line}`;

function renamable(view: View, offset: number): Occurrence & { text: string } {
  const occurrence = view.occurrenceAt(offset) ?? refuse("There is no name of yours here.");
  const { text, target } = occurrence;
  if (text === undefined || plainText(target.name) === undefined)
    refuse("This name is computed, so it cannot be renamed.");
  return { ...occurrence, text };
}

export function prepareRename(view: View, offset: number): { range: Range; placeholder: string } {
  const { span, text } = renamable(view, offset);
  return { range: rangeOf(span), placeholder: text };
}

/** Renames only if every file still means the same afterwards. */
export async function rename(view: View, offset: number, wanted: string, workspace: Workspace): Promise<WorkspaceEdit> {
  const { target, text: old } = renamable(view, offset);
  const name = /^`(.*)`$/.exec(wanted)?.[1] ?? wanted;
  if (name.trim() === "") refuse("A name cannot be empty.");
  const views = await viewsAround(workspace, view, target);
  const changes: Record<string, TextEdit[]> = {};
  const texts = new Map<string, string>();
  for (const each of views) {
    refuseUnread(each, old);
    const edits = occurrencesOf(each, target).map(({ span, text, role }) => {
      if (text === undefined) refuse(`At ${placeOf(span)} it is named by computed text, which cannot be changed.`);
      if (role === "sql" && !isBareName(name))
        refuse(`In the SQL at ${placeOf(span)}, only a plain word can follow the colon.`);
      return { span, newText: spelled(name) };
    });
    if (edits.length === 0) continue;
    const { path, text } = each.source;
    changes[workspace.uriOf(path)] = edits.map(({ span, newText }) => ({ range: rangeOf(span), newText }));
    const pieces = edits.map(
      ({ span, newText }, index) => text.slice(edits[index - 1]?.span.end ?? 0, span.start) + newText,
    );
    texts.set(path, pieces.join("") + text.slice(edits.at(-1)?.span.end));
  }
  for (const { analysis } of views) {
    const read = (path: string): string => texts.get(resolve(path)) ?? workspace.read(path);
    const { path } = analysis.input.source;
    refuseChange(analysis, analyseWithTests({ ...analysis.input, read, source: new SourceFile(path, read(path)) }));
  }
  return { changes };
}

/** Refuses if a declaration with an error mentions the name, since that use could not be renamed. */
function refuseUnread({ analysis: { root, report } }: View, name: string): void {
  const built = new Set(report.reconciliations.map(({ span }) => span));
  for (const declaration of allDeclarations(root.declarations)) {
    const isUnread =
      declaration.kind === "broken" || (declaration.kind === "reconcile" && !built.has(declaration.name.span));
    const mentions = ({ kind, text }: { kind: string; text: string }): boolean =>
      kind === "word" ? text === name : kind !== "comment" && text.includes(name);
    if (isUnread && lexemesOf(textOf(declaration.span)).some(mentions))
      refuse(`Mend the error at ${placeOf(declaration.span)} first.`);
  }
}

function refuseChange(before: Analysis, after: Analysis): void {
  const file = basename(before.root.source.path);
  const identity = ({ code, position, message }: Diagnostic): string =>
    `${code} ${position ? `${position.file}:${position.line}` : message}`;
  const known = new Set(before.diagnostics.map(identity));
  const added = after.diagnostics.find((each) => !known.has(identity(each)));
  if (added?.position === null) refuse("The config sets this param by its name. Rename it by hand, here and there.");
  if (added) refuse(`That would break ${file}: ${added.message}`);
  if (meaningOf(before) !== meaningOf(after))
    refuse(`That would change what ${file} means. Is the name already in use there?`);
}

/** What a file computes, and what each name refers to. A correct renaming changes neither. */
function meaningOf(analysis: Analysis): string {
  const { report } = analysis;
  const { occurrences, builtins } = namesIn(analysis);
  const reconciliations = report.reconciliations.map(({ name, stepId, hash, ...meaning }) => meaning);
  // One line may declare several variables, so each target is also numbered.
  const numbers = new Map<Span, number>();
  const targets = occurrences.map(({ target: { name } }) => [
    placeOf(name.span),
    remember(numbers, name.span, () => numbers.size),
  ]);
  const hashes = stepsOf(report).map(({ hash }) => String(hash));
  return JSON.stringify(
    [hashes, report.filters.map(({ key }) => key), reconciliations, targets, builtins.length],
    (key, value: unknown) =>
      key === "span" || key === "param" ? undefined : typeof value === "bigint" ? String(value) : value,
  );
}
