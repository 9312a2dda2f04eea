import { resolve } from "node:path";
import { type DocumentHighlight, DocumentHighlightKind, type Location } from "vscode-languageserver";
import type { Span } from "../../base/diagnostics/source.js";
import { unique } from "../../base/support/collections.js";
import type { Occurrence, Target } from "../../language/analysis/occurrences.js";
import { importedBy, importsOf } from "./diagnostics.js";
import { keyOf, rangeOf, touches } from "./places.js";
import type { View } from "./view.js";
import type { Workspace } from "./workspace.js";

const locationOf = (workspace: Workspace, span: Span): Location => ({
  uri: workspace.uriOf(span.source.path),
  range: rangeOf(span),
});

export function occurrencesOf(view: View, { name }: Target): Occurrence[] {
  const key = keyOf(name.span);
  return view
    .names()
    .occurrences.filter(({ target }) => keyOf(target.name.span) === key)
    .sort((a, b) => a.span.start - b.span.start);
}

/**
 * The files that can name a target: the one that declares it, and those that import that one. Imports are not passed
 * on.
 */
export function viewsAround(workspace: Workspace, view: View, { name }: Target): Promise<View[]> {
  const home = resolve(name.span.source.path);
  const others = unique([home, ...workspace.importersOf(home)]).filter((path) => path !== view.source.path);
  return Promise.all([view, ...others.map((path) => workspace.view(path))]);
}

export function definition(view: View, offset: number, workspace: Workspace): Location | null {
  const written = importsOf(view.analysis.root).find(({ path }) => touches(path.span, offset));
  const source = written && importedBy(view, written)?.source;
  const span = source ? { source, start: 0, end: 0 } : view.occurrenceAt(offset)?.target.name.span;
  return span ? locationOf(workspace, span) : null;
}

export async function references(
  view: View,
  offset: number,
  workspace: Workspace,
  withDeclaration: boolean,
): Promise<Location[]> {
  const target = view.occurrenceAt(offset)?.target;
  if (!target) return [];
  return (await viewsAround(workspace, view, target))
    .flatMap((each) => occurrencesOf(each, target))
    .filter(({ role }) => withDeclaration || role !== "declaration")
    .map(({ span }) => locationOf(workspace, span));
}

export function highlights(view: View, offset: number): DocumentHighlight[] {
  const target = view.occurrenceAt(offset)?.target;
  return (target ? occurrencesOf(view, target) : []).map(({ span, role }) => ({
    range: rangeOf(span),
    kind: role === "declaration" ? DocumentHighlightKind.Write : DocumentHighlightKind.Read,
  }));
}
