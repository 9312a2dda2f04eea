import { CATALOGUE } from "../../base/diagnostics/catalogue.js";
import type { SourceFile, Span } from "../../base/diagnostics/source.js";
import { remember } from "../../base/support/collections.js";
import type { Analysis } from "../analysis/analyse.js";
import type { Module } from "../analysis/scope.js";
import { lexemesOf } from "../syntax/lexemes.js";
import type { Declaration } from "../syntax/tree.js";
import type { Finding } from "./finding.js";

export const DIRECTIVE = "mda-ignore";

/** Tells whether a code is silenced at a place of the file. */
type Silence = (code: string, offset: number) => boolean;

export function withoutSilenced({ modules }: Analysis, findings: readonly Finding[]): Finding[] {
  const bySource = new Map([...modules.values()].map((module) => [module.source, module]));
  const known = new Map<SourceFile, Silence>();
  const isSilenced = (code: string, place: Span | undefined): boolean => {
    const module = place && bySource.get(place.source);
    return module !== undefined && remember(known, module.source, () => silenceIn(module))(code, place?.start ?? 0);
  };
  return findings.filter(
    ({ kind, span, cause }) => ![span, cause].some((place) => isSilenced(CATALOGUE[kind].code, place)),
  );
}

/** A comment silences whole declarations, not lines, so that wrapping a line changes nothing. */
function silenceIn({ source, declarations }: Module): Silence {
  const codes = new Map<Declaration | "file" | undefined, string[]>();
  for (const { kind, text, start } of source.text.includes(DIRECTIVE) ? lexemesOf(source.text) : []) {
    const [, isWhole, list] =
      (kind === "comment" && /^\/[/*]\s*mda-ignore(-file)?:?((?:[\s,]+MDA\d+)+)/.exec(text)) || [];
    if (list)
      remember(codes, isWhole ? "file" : declarationOf(declarations, start), () => []).push(...list.split(/[\s,]+/));
  }
  const isSilentIn = (around: readonly Declaration[], code: string, offset: number): boolean => {
    const declaration = around[countBefore(around, offset + 1) - 1];
    if (!declaration || offset >= declaration.span.end) return false;
    return (
      codes.get(declaration)?.includes(code) || ("body" in declaration && isSilentIn(declaration.body, code, offset))
    );
  };
  return (code, offset) => codes.get("file")?.includes(code) || isSilentIn(declarations, code, offset);
}

/** The declaration that a comment stands in or trails, else the next one. */
function declarationOf(declarations: readonly Declaration[], offset: number): Declaration | undefined {
  const index = countBefore(declarations, offset);
  const [before, next] = [declarations[index - 1], declarations[index]];
  if (!before) return next;
  const { source, start, end } = before.span;
  const isOnLineOf = (other: number): boolean => source.locate(other).line === source.locate(offset).line;
  if (offset >= end) return isOnLineOf(end) ? before : next;
  if (!("body" in before)) return before;
  const isInHeading = isOnLineOf(start) && countBefore(before.body, offset) === 0;
  return isInHeading ? before : declarationOf(before.body, offset);
}

function countBefore(declarations: readonly Declaration[], offset: number): number {
  let [low, high] = [0, declarations.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((declarations[middle]?.span.start ?? 0) < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}
