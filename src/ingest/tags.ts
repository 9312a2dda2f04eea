import { resolve } from "node:path";
import { fail } from "../base/diagnostics/diagnostic.js";
import { compareText } from "../base/support/text.js";
import { type LogFile, withSlashes } from "./log-files.js";
import type { IngestOptions } from "./options.js";
import type { Tags } from "./store/manifest.js";

export const withoutEnding = (name: string): string => name.replace(/(?<=[^/])(\.[ct]sv\.gz|\.[a-z][a-z\d]*)$/i, "");

export const sortedTags = (tags: Iterable<[string, string]>): Tags =>
  [...new Map(tags)].sort(([a], [b]) => compareText(a, b));

/**
 * Gives each log's tags, or undefined if the options give none. In a pattern, `{key}` takes a tag and `*` passes over
 * text, each as little as it can.
 */
export function tagger({ tags, pattern, joinBy }: IngestOptions): (log: LogFile) => Tags | undefined {
  if (tags === undefined && pattern === undefined) return () => undefined;
  const fromName = pattern === undefined ? () => [] : matcher(pattern);
  if (joinBy !== undefined && !pattern?.includes(`{${joinBy}}`) && !Object.hasOwn(tags ?? {}, joinBy))
    fail(
      "usage",
      `--join-by: neither --pattern nor --tag gives the tag \`${joinBy}\`.`,
      undefined,
      `Put {${joinBy}} in --pattern.`,
    );
  return (log) => sortedTags([...fromName(log), ...Object.entries(tags ?? {})]);
}

function matcher(pattern: string): (log: LogFile) => Tags {
  const parts = pattern.normalize("NFC").split(/(\{[^{}]+\}|\*)/);
  const isKey = (part: string): boolean => /^\{.+\}$/.test(part);
  const keys = parts.filter(isKey).map((part) => part.slice(1, -1));
  if (keys.length === 0 || new Set(keys).size < keys.length)
    fail(
      "usage",
      `--pattern: \`${pattern}\` must name tags, each once.`,
      undefined,
      'Write a pattern such as "{date}_{car}_*".',
    );
  const source = parts.map((part) =>
    isKey(part) ? "([^/]+?)" : part === "*" ? "[^/]*?" : part.replace(/[\\^$.+?()[\]{}|]/g, "\\$&"),
  );
  const expression = new RegExp(`(?:^|/)${source.join("")}$`);
  return ({ path }) => {
    const whole = withSlashes(resolve(path)).normalize("NFC");
    const match = expression.exec(withoutEnding(whole)) ?? expression.exec(whole);
    if (!match) fail("nameDoesNotMatch", `The name of ${path} does not match the pattern \`${pattern}\`.`);
    return keys.map((key, index) => [key, match[index + 1] ?? ""]);
  };
}
