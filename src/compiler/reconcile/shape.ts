import type { DataType } from "../../sql/data-type.js";
import { parseEngineType } from "../../sql/engine-types.js";
import type { FolderLayout } from "../../sql/tree.js";
import { type CatalogueColumn, typeText, type Vendor } from "../../sql/vendors/vendor.js";

export interface ShapeColumn {
  readonly name: string;
  /** As the engine describes it, or as the outside database's own catalogue does. */
  readonly type: string | CatalogueColumn;
  /** A column of a CSV file that has the other side's type. */
  readonly isBorrowed?: boolean;
  /** What `types` says of a column of a CSV file, if its cells keep to that. */
  readonly declared?: string;
  /** The type of a second column in a CSV file's copy, which is compared in place of this one. */
  readonly comparedAs?: DataType;
}

/** What has to be known of a side before it can be compared. It is plain data, which `mda catalog` saves. */
export interface SideShape {
  readonly columns: readonly ShapeColumn[];
  /** The engine's type for each compared value that `columns` does not settle, by the column's name in lower case. */
  readonly values: Readonly<Record<string, string>>;
  /** What the side's signature query gave, by which a saved plan notices that the columns have changed. */
  readonly signature?: string;
  readonly isFolder?: boolean;
  readonly layout?: FolderLayout;
  /** A Parquet copy of a CSV file, whose columns are `c0`, `c1`, …. */
  readonly copy?: string;
}

export function declaredType({ type, declared }: ShapeColumn, vendor: Vendor | undefined): DataType {
  return typeof type === "string" || !vendor ? parseEngineType(declared ?? String(type)) : vendor.typeOf(type);
}

export const declaredText = ({ type, declared }: ShapeColumn): string =>
  declared ?? (typeof type === "string" ? type : typeText(type));
