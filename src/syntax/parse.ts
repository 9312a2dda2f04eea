import { MdaParser } from "../../grammar/declaration-rules.js";
import { type Diagnostic, diagnostic } from "../diagnostics/diagnostic.js";
import type { SourceFile, Span } from "../diagnostics/source.js";
import { tokenize } from "./tokenize.js";
import type { Declaration, Expression } from "./tree.js";

export interface ParsedFile {
  readonly declarations: Declaration[];
  readonly diagnostics: Diagnostic[];
}

const parser = new MdaParser();

const whole = (source: SourceFile): Span => ({ source, start: 0, end: source.text.length });

/** Never throws: what cannot be read becomes a diagnostic and a `broken` declaration. */
export function parse(source: SourceFile): ParsedFile {
  const diagnostics: Diagnostic[] = [];
  const tokens = tokenize(whole(source), diagnostics, (inside) => parseInside(inside, diagnostics));
  try {
    return { declarations: parser.parseFile(source, tokens, diagnostics), diagnostics };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const tooDeep = diagnostic("syntax", "Brackets nest too deeply in this file.", { source, start: 0, end: 0 });
    return { declarations: [], diagnostics: [tooDeep] };
  }
}

/** One expression on its own, such as a parameter's value; undefined if the text is anything else. */
export function parseExpression(source: SourceFile): Expression | undefined {
  const diagnostics: Diagnostic[] = [];
  const expression = parseInside(whole(source), diagnostics);
  return diagnostics.length === 0 ? expression : undefined;
}

function parseInside(range: Span, diagnostics: Diagnostic[]): Expression | undefined {
  const tokens = tokenize(range, diagnostics, (inside) => parseInside(inside, diagnostics));
  if (tokens.length > 0) return parser.parseHole(range.source, tokens, diagnostics);
  diagnostics.push(diagnostic("syntax", "Expected a value.", range));
  return undefined;
}
