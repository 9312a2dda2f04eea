import type { SourceFile, Span } from "../../base/diagnostics/source.js";
import { type ParsedFile, parse } from "./parse.js";
import { type Declaration, isSpanKey } from "./tree.js";

/**
 * Gives the same as `parse`, but faster, from the tree of an earlier version of the file. It parses only the
 * declarations around the change and around the earlier errors, with one error-free neighbour on either side, and
 * copies the rest.
 */
export function reparse(
  source: SourceFile,
  earlier: SourceFile,
  { declarations, diagnostics }: ParsedFile,
): ParsedFile {
  const shift = source.text.length - earlier.text.length;
  let [from, to] = changeIn(earlier.text, source.text);
  for (const { position } of diagnostics) {
    from = Math.min(from, earlier.offsetOf(position?.line ?? 1, 1));
    to = Math.max(to, earlier.offsetOf((position?.end_line ?? 1) + 1, 1));
  }
  const first = declarations.findLastIndex(({ span }) => span.start < from) - 1;
  const last = declarations.findIndex(({ span }) => span.start > to);
  const [opening, closing] = [declarations[first], declarations[last]];
  const end = closing ? closing.span.end + shift : source.text.length;
  const part = parse(source, { source, start: opening?.span.start ?? 0, end });

  // Unless both neighbours come out as they did, the change reaches further: an open comment or block, say.
  const isSame = (now: Declaration | undefined, before: Declaration | undefined, by: number): boolean =>
    !before ||
    (now?.kind === before.kind &&
      now.kind !== "broken" &&
      now.span.start === before.span.start + by &&
      now.span.end === before.span.end + by);
  if (!isSame(part.declarations[0], opening, 0) || !isSame(part.declarations.at(-1), closing, shift))
    return parse(source);
  const head = declarations.slice(0, Math.max(0, first + 1)).map((each) => moved(each, source, 0));
  const tail = closing ? declarations.slice(last + 1).map((each) => moved(each, source, shift)) : [];
  return {
    declarations: [...head, ...part.declarations.slice(opening ? 1 : 0), ...tail],
    diagnostics: part.diagnostics,
  };
}

/** The part of the earlier text that was changed. Before and after it, both texts are the same. */
function changeIn(earlier: string, text: string): [from: number, to: number] {
  const shorter = Math.min(earlier.length, text.length);
  let [head, tail] = [0, 0];
  while (head < shorter && earlier.charCodeAt(head) === text.charCodeAt(head)) head++;
  while (
    tail < shorter - head &&
    earlier.charCodeAt(earlier.length - 1 - tail) === text.charCodeAt(text.length - 1 - tail)
  )
    tail++;
  return [head, earlier.length - tail];
}

/** A copy of a part of the tree, with its spans in another file. */
function moved<Node>(node: Node, source: SourceFile, shift: number): Node {
  if (Array.isArray(node))
    return node.map((item) => (typeof item === "object" ? moved(item, source, shift) : item)) as Node;
  const copy = { ...node } as Record<string, unknown>;
  for (const key in copy) {
    const value = copy[key];
    if (isSpanKey(key)) copy[key] = { source, start: (value as Span).start + shift, end: (value as Span).end + shift };
    else if (typeof value === "object" && key !== "literal") copy[key] = moved(value, source, shift);
  }
  return copy as Node;
}
