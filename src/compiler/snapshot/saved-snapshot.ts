import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../base/config/settings.js";
import { fail } from "../../base/diagnostics/diagnostic.js";
import { readJson } from "../../base/support/nesting.js";
import { messageOf } from "../../base/support/text.js";
import type { Column } from "../../sql/column.js";
import type { Dialect } from "../../sql/dialects.js";
import type { FolderLayout } from "../../sql/tree.js";
import { candidatesFor, SILVER_TABLE_NAMES, type Snapshot, type TableSnapshot } from "./snapshot.js";

export const CATALOG_SCHEMA = "mda.catalog/1";

/** A catalog lists at most this many values of a tag. */
export const VALUES_PER_TAG = 50;

/** What `mda catalog` finds and saves. */
export interface Catalog {
  readonly schema: typeof CATALOG_SCHEMA;
  /** Identifies the source that it was taken from. */
  readonly source: string;
  readonly tables: Readonly<
    Record<
      string,
      {
        readonly format: string;
        readonly path: string | null;
        /** The CSV file that `path` is a copy of. */
        readonly copy_of?: TableSnapshot["copyOf"];
        readonly text_columns?: readonly string[];
        readonly layout?: FolderLayout;
        readonly columns: readonly Column[];
      }
    >
  >;
  readonly containers: number;
  readonly channels: readonly { readonly name: string; readonly unit: string | null; readonly containers: number }[];
  /** Some values of each tag. */
  readonly container_tags: Readonly<Record<string, readonly string[]>>;
  readonly channel_tags: Readonly<Record<string, readonly string[]>>;
  readonly aliases: readonly string[];
}

export const catalogPath = ({ folder }: Settings): string => join(folder, "mda.catalog.json");

export const sourceOf = ({ source: { location } }: Settings): string =>
  location.kind === "folder" ? location.path : JSON.stringify(location.names);

/** The saved snapshot, if there is one of this source. */
export function savedSnapshot(settings: Settings, dialect: Dialect): Snapshot | undefined {
  const path = catalogPath(settings);
  if (!existsSync(path)) return undefined;
  try {
    const catalog = readJson<Catalog>(path);
    if (catalog.schema !== CATALOG_SCHEMA)
      throw new Error(`this version of mda reads ${CATALOG_SCHEMA}, not ${catalog.schema}`);
    if (catalog.source !== sourceOf(settings)) return undefined;
    const tables = SILVER_TABLE_NAMES.flatMap((name): [string, TableSnapshot][] => {
      const saved = catalog.tables[name];
      if (!saved) return [];
      const columns = saved.columns.map(({ name, kind, width }) => ({ name: name.toString(), kind, width }));
      if (saved.copy_of && saved.path)
        return [
          [name, { relation: { kind: "file", format: "parquet", path: saved.path }, columns, copyOf: saved.copy_of }],
        ];
      const relation = candidatesFor(name, settings.source.location, dialect).find(
        (each) => each.kind !== "file" || (each.format === saved.format && each.path === saved.path),
      );
      if (!relation) return [];
      return [
        [
          name,
          {
            relation:
              relation.kind === "file"
                ? { ...relation, textColumns: saved.text_columns, layout: saved.layout }
                : relation,
            columns,
          },
        ],
      ];
    });
    return { origin: "saved", tables: Object.fromEntries(tables) };
  } catch (error) {
    return fail("unreadableFile", `Cannot read ${path}: ${messageOf(error)}.`, undefined, "Run `mda catalog` again.");
  }
}
