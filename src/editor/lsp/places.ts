import type { Position, Range } from "vscode-languageserver";
import type { Position as Place, SourceFile, Span } from "../../base/diagnostics/source.js";

export function positionAt(source: SourceFile, offset: number): Position {
  const { line, column } = source.locate(offset);
  return { line: line - 1, character: column - 1 };
}

export const offsetAt = (source: SourceFile, { line, character }: Position): number =>
  source.offsetOf(line + 1, character + 1);

export const rangeOf = ({ source, start, end }: Span): Range => ({
  start: positionAt(source, start),
  end: positionAt(source, end),
});

export function spanOf(source: SourceFile, { line, column, end_line, end_column }: Place): Span {
  return { source, start: source.offsetOf(line, column), end: source.offsetOf(end_line, end_column) };
}

/** A cursor right behind a name is on it. */
export const touches = ({ start, end }: Pick<Span, "start" | "end">, offset: number): boolean =>
  start <= offset && offset <= end;

/** Identifies a place, with the same text in every analysis that reads the file. */
export const keyOf = ({ source, start }: Span): string => `${start} ${source.path}`;
