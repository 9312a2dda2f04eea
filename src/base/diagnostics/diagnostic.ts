import { CATALOGUE, type DiagnosticKind, type Severity } from "./catalogue.js";
import { type Position, positionOf, type Span } from "./source.js";

/** A coded finding about a report, its configuration or its data. */
export interface Diagnostic {
  readonly code: string;
  readonly severity: Severity;
  readonly message: string;
  readonly fix: string | null;
  readonly position: Position | null;
  /** The source line on which `position` starts. */
  readonly excerpt: string | null;
}

/** A problem and its fix. The caller makes a diagnostic of it by adding a code and a place in the source. */
export interface Flaw {
  readonly message: string;
  readonly fix?: string;
}

export function diagnostic(kind: DiagnosticKind, message: string, span?: Span, fix?: string): Diagnostic {
  const { code, severity } = CATALOGUE[kind];
  const position = span ? positionOf(span) : null;
  const excerpt = span && position ? span.source.lineText(position.line) : null;
  return { code, severity, message, fix: fix ?? null, position, excerpt };
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(({ severity }) => severity === "error");
}

/** Thrown for mistakes in a report, its configuration or the call. */
export class MdaError extends Error {
  override readonly name = "MdaError";

  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(({ code, message }) => `${code}: ${message}`).join("\n"));
  }
}

export function fail(kind: DiagnosticKind, message: string, span?: Span, fix?: string): never {
  throw new MdaError([diagnostic(kind, message, span, fix)]);
}
