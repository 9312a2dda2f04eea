import { basename, resolve } from "node:path";
import { DiagnosticSeverity, DiagnosticTag, type Diagnostic as Shown } from "vscode-languageserver";
import { CATALOGUE } from "../../base/diagnostics/catalogue.js";
import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { Span } from "../../base/diagnostics/source.js";
import { importedPath } from "../../language/analysis/modules.js";
import type { Module } from "../../language/analysis/scope.js";
import { type DeclarationOf, plainText } from "../../language/syntax/tree.js";
import { rangeOf, spanOf } from "./places.js";
import type { View } from "./view.js";
import type { Workspace } from "./workspace.js";

export function shown(view: View, found: Diagnostic, workspace: Workspace): Shown {
  const { code, severity, message, fix, position } = found;
  const elsewhere = position && position.file !== view.source.path ? position : undefined;
  const range = elsewhere && {
    start: { line: elsewhere.line - 1, character: elsewhere.column - 1 },
    end: { line: elsewhere.end_line - 1, character: elsewhere.end_column - 1 },
  };
  const origin = elsewhere ? `${basename(elsewhere.file)}:${elsewhere.line}: ` : "";
  return {
    range: rangeOf(placeIn(view, found)),
    severity: severity === "error" ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
    code,
    source: "mda",
    message: origin + message + (fix ? `\n${fix}` : ""),
    tags: code === CATALOGUE.unusedDefinition.code ? [DiagnosticTag.Unnecessary] : undefined,
    relatedInformation: range && [{ location: { uri: workspace.uriOf(elsewhere.file), range }, message }],
  };
}

/** What lies in another file is shown at the call or the import that leads there. */
export function placeIn(view: View, { position, message }: Diagnostic): Span {
  const { source } = view;
  if (position?.file === source.path) return spanOf(source, position);
  const call = message.lastIndexOf(`called at ${source.path}:`);
  const line = call < 0 ? 1 : Number.parseInt(message.slice(call + `called at ${source.path}:`.length), 10);
  const through =
    call < 0 && position ? importsOf(view.analysis.root).find((each) => leadsTo(view, each, position.file)) : undefined;
  return (
    through?.path.span ?? {
      source,
      start: source.offsetOf(line, 1),
      end: source.offsetOf(line, Number.POSITIVE_INFINITY),
    }
  );
}

export const importsOf = ({ declarations }: Module): DeclarationOf<"import">[] =>
  declarations.filter((each): each is DeclarationOf<"import"> => each.kind === "import");

export function importedBy({ analysis }: View, { path }: DeclarationOf<"import">): Module | undefined {
  return analysis.modules.get(resolve(importedPath(path.span.source, plainText(path) ?? "")));
}

function leadsTo(view: View, start: DeclarationOf<"import">, file: string): boolean {
  const reached = new Set([importedBy(view, start)]);
  for (const module of reached) {
    if (module?.source.path === file) return true;
    for (const each of module ? importsOf(module) : []) reached.add(importedBy(view, each));
  }
  return false;
}
