import { resolve } from "node:path";
import { fail } from "../base/diagnostics/diagnostic.js";
import { compareText } from "../base/support/text.js";
import { type LogFile, withSlashes } from "./log-files.js";
import type { IngestOptions } from "./options.js";

type Tags = [string, string][];

export const withoutEnding = (name: string): string => name.replace(/(?<=[^/])\.[a-z][a-z\d]*$/i, "");

/** Gives each log's tags. In a pattern, `{key}` takes a tag and `*` passes over text, each as little as it can. */
export function tagger({ tags = {}, pattern }: IngestOptions): (log: LogFile) => Tags {
  const fromName = pattern === undefined ? () => [] : matcher(pattern);
  return (log) => [...new Map([...fromName(log), ...Object.entries(tags)])].sort(([a], [b]) => compareText(a, b));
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
