import { readdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type CompletionItem, CompletionItemKind as Kind } from "vscode-languageserver";
import { at, groupBy, unique } from "../../base/support/collections.js";
import { plural } from "../../base/support/text.js";
import type { Catalog } from "../../compiler/snapshot/saved-snapshot.js";
import type { Lexeme } from "../../language/syntax/lexemes.js";
import { labelsOf } from "../lint/labels.js";
import { type Cursor, keyOf, nameOf } from "./cursor.js";
import { operandEndingWith } from "./operand.js";
import { callOf } from "./signatures.js";
import { conversionCompletions } from "./unit-completion.js";
import type { View } from "./view.js";

const plain = (texts: Iterable<string>): CompletionItem[] =>
  unique(texts).map((label) => ({ label, kind: Kind.Value }));
const valuesOf = (tags: Catalog["container_tags"], key: string): readonly string[] =>
  (Object.hasOwn(tags, key) && tags[key]) || [];

/** What may stand in a string at the cursor, of which `typed` is there. The labels are not yet escaped. */
export function stringCompletions(view: View, cursor: Cursor, typed: string): CompletionItem[] {
  const { frame, item } = cursor;
  const key = keyOf(item);
  if (frame.kind === "block" && item.length === 1 && item[0]?.text === "import") return files(view.source.path, typed);
  if (frame.kind === "call" && key === "connection")
    return plain(Object.keys(view.analysis.input.settings.connections));
  const { catalog } = view.inspection;
  const before = frame.kind === "list" && item.length === 0 ? frame.head : item;
  const tag = comparedTag(before);
  if (tag !== undefined) return plain(valuesOf(catalog?.container_tags ?? {}, tag));
  if (isComparing(before.at(-1))) {
    const subject = operandEndingWith(view, before.at(-2));
    return plain(subject ? labelsOf(subject, view.analysis, catalog).texts : []);
  }
  // The names of a channel may stand in a list.
  const { signature, parameter } = callOf(view, cursor, frame.kind === "list" ? at(cursor.frames, -2) : frame) ?? {};
  if (signature?.name === "to" && frame.kind === "call")
    return conversionCompletions(view, cursor, parameter?.name === "assume");
  if (!catalog) return [];
  if (frame.kind === "properties" && key?.endsWith("unit"))
    return plain(catalog.channels.flatMap(({ unit }) => unit || []));
  if (signature?.name === "alias") return plain(catalog.aliases);
  if (!signature?.takesTags) return [];
  if (parameter?.name !== "channel_name") return plain(valuesOf(catalog.channel_tags, key ?? ""));
  return [...groupBy(catalog.channels, ({ name }) => name)].map(([label, variants]) => ({
    label,
    kind: Kind.Value,
    detail: variants
      .map(({ unit, containers }) => `${unit ? `${unit}, ` : ""}in ${plural(containers ?? 0, "container")}`)
      .join("; "),
  }));
}

const isComparing = (operator: Lexeme | undefined): boolean => ["==", "!=", "in"].includes(operator?.text ?? "");

/** The tag's key, if the cursor follows `tag.key ==` or `tag.key in`. */
function comparedTag(item: readonly Lexeme[]): string | undefined {
  const [source, dot, key, operator] = item.slice(-4);
  const isComparison = source?.text === "tag" && dot?.text === "." && isComparing(operator);
  return isComparison && key ? nameOf(key) : undefined;
}

function files(importer: string, typed: string): CompletionItem[] {
  const prefix = typed.slice(0, typed.lastIndexOf("/") + 1) || "./";
  const folder = resolve(dirname(importer), prefix);
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry): CompletionItem[] => {
      const { name } = entry;
      if (name.startsWith(".") || name === "node_modules" || resolve(folder, name) === importer) return [];
      if (entry.isDirectory()) return [{ label: `${prefix}${name}/`, kind: Kind.Folder }];
      return name.endsWith(".mda") ? [{ label: prefix + name, kind: Kind.File }] : [];
    });
  } catch {
    return [];
  }
}
