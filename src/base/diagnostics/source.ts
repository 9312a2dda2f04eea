export class SourceFile {
  private readonly lineStarts: number[];

  constructor(
    readonly path: string,
    readonly text: string,
  ) {
    this.lineStarts = [0, ...[...text.matchAll(/\r\n?|\n/g)].map((end) => end.index + end[0].length)];
  }

  /** Lines and columns count from 1; a column counts UTF-16 code units, as editors do. */
  locate(offset: number): { line: number; column: number } {
    let low = 0;
    let high = this.lineStarts.length;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return { line: low + 1, column: offset - (this.lineStarts[low] ?? 0) + 1 };
  }

  /** The inverse of `locate`. A place past the end of its line is that end. */
  offsetOf(line: number, column: number): number {
    const start = this.lineStarts[line - 1];
    return start === undefined ? this.text.length : start + Math.min(column - 1, this.lineText(line).length);
  }

  lineText(line: number): string {
    return this.text.slice(this.lineStarts[line - 1], this.lineStarts[line]).replace(/[\r\n]+$/, "");
  }
}

/** The offsets `[start, end)` of a file. */
export interface Span {
  readonly source: SourceFile;
  readonly start: number;
  readonly end: number;
}

/** A place in a source file. Lines and columns count from 1, and the end is exclusive. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly end_line: number;
  readonly end_column: number;
}

export function positionOf({ source, start, end }: Span): Position {
  const last = source.locate(end);
  return { file: source.path, ...source.locate(start), end_line: last.line, end_column: last.column };
}

export function textOf({ source, start, end }: Span): string {
  return source.text.slice(start, end);
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.source === inner.source && outer.start <= inner.start && inner.end <= outer.end;
}

export function placeOf(span: Span): string {
  return `${span.source.path}:${span.source.locate(span.start).line}`;
}
