import { statSync } from "node:fs";
import type { Settings } from "../../base/config/settings.js";
import { readJson } from "../../base/support/nesting.js";
import { messageOf } from "../../base/support/text.js";
import { CATALOG_SCHEMA, type Catalog, catalogPath, sourceOf } from "../../compiler/snapshot/saved-snapshot.js";

/** What `mda catalog` saved for a report's source, or why that cannot be read, or neither. */
export interface SavedCatalog {
  readonly catalog?: Catalog;
  readonly problem?: string;
}

let latest: { version: string; saved: SavedCatalog } | undefined;

export function catalogFor(settings: Settings): SavedCatalog {
  const path = catalogPath(settings);
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file) return {};
  const version = `${path} ${file.ino} ${file.size} ${file.mtimeMs}`;
  if (latest?.version !== version) latest = { version, saved: read(path) };
  const { location } = settings.source;
  // Without a source in a config, runs are given `--data`, and an editor knows only what the snapshot was taken from.
  const namesNoSource = location.kind === "tables" && !location.configured;
  const { catalog } = latest.saved;
  return !catalog || namesNoSource || catalog.source === sourceOf(settings) ? latest.saved : {};
}

const isRecord = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;
const isText = (value: unknown): boolean => typeof value === "string";
const isListOf = (value: unknown, isItem: (item: unknown) => boolean): boolean =>
  Array.isArray(value) && value.every(isItem);
const isRecordOf = (value: unknown, isItem: (item: unknown) => boolean): boolean =>
  isRecord(value) && Object.values(value).every(isItem);
const isNamed = (value: unknown): value is Record<string, unknown> => isRecord(value) && isText(value.name);

// By hand, since Zod would double the time that `mda check` takes to start.
function read(path: string): SavedCatalog {
  try {
    const value = readJson(path);
    const isCatalog =
      isRecord(value) &&
      value.schema === CATALOG_SCHEMA &&
      isListOf(value.channels, (channel) => isNamed(channel) && isText(channel.unit ?? "")) &&
      isListOf(value.aliases, isText) &&
      isRecordOf(value.tables, (table) => isRecord(table) && isListOf(table.columns, isNamed)) &&
      [value.container_tags, value.channel_tags].every((tags) => isRecordOf(tags, (each) => isListOf(each, isText)));
    if (!isCatalog) throw new Error(`it is not a snapshot of the form ${CATALOG_SCHEMA}`);
    return { catalog: value as unknown as Catalog };
  } catch (error) {
    return { problem: `Cannot read ${path}: ${error instanceof SyntaxError ? "it is not JSON" : messageOf(error)}.` };
  }
}
