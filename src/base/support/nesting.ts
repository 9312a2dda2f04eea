import { createScanner } from "jsonc-parser";
import { readText } from "./read-text.js";

/** How deep the lists and objects of a config, or of another JSON or YAML file, may lie inside each other. */
export const DEEPEST_NESTING = 100;
export const TOO_DEEP = `lists and objects may nest at most ${DEEPEST_NESTING} deep`;

/**
 * The offset of the first bracket that lies too deep. Call this before parsing, since a parser would overflow the
 * stack.
 */
export function firstTooDeepBracket(json: string): number | undefined {
  const scanner = createScanner(json, true);
  let depth = 0;
  for (scanner.scan(); scanner.getTokenOffset() < json.length; scanner.scan()) {
    const first = json.charAt(scanner.getTokenOffset());
    if ("]}".includes(first)) depth = Math.max(0, depth - 1);
    if ("[{".includes(first) && ++depth > DEEPEST_NESTING) return scanner.getTokenOffset();
  }
  return undefined;
}

/** A value that contains itself nests too deeply as well. */
export function nestsTooDeeply(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth >= DEEPEST_NESTING || Object.values(value).some((item) => nestsTooDeeply(item, depth + 1));
}

/** Reads one of the JSON files that mda writes. The caller checks that it has the form `Content`. */
export function readJson<Content = unknown>(path: string): Content {
  const content: Content = JSON.parse(readText(path));
  if (nestsTooDeeply(content)) throw new Error(TOO_DEEP);
  return content;
}
