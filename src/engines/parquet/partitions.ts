import type { Dialect } from "../../sql/dialects.js";
import { NULL_PARTITION } from "../../sql/parquet-files.js";
import type { FolderLayout, PathColumn } from "../../sql/tree.js";
import { at, groupBy, unique } from "../../support/collections.js";
import type { ListedFile, Listing } from "./listing.js";

/** What a folder `key=value` says of the rows below it. */
export interface Partition {
  /** As the folder spells it. */
  readonly key: string;
  readonly name: string;
  readonly value: string | null;
}

export function partitionsOf({ folders }: ListedFile): Partition[] {
  return folders.flatMap((folder) => {
    const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(folder) ?? [];
    return key ? [{ key, name: decoded(key), value: value === NULL_PARTITION ? null : decoded(value) }] : [];
  });
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

const WHOLE_NUMBER = /^(0|-?[1-9]\d*)$/;
const PLAIN_NUMBER = /^-?(0|[1-9]\d*)(\.0|\.\d*[1-9])?$/;
/** Spark would make numbers of these, so that `007` became 7, `1.10` became 1.1, and the id `12e4` became 120000. */
const NUMBER_TO_SPARK = /^\s*([+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?[df]?|0x[\da-f]+)?\s*$/i;

const losesSpelling = (value: string): boolean => NUMBER_TO_SPARK.test(value) && !PLAIN_NUMBER.test(value);

/**
 * How to read a folder that the engine would misread by itself; undefined for any other.
 * `isStored` says whether the files themselves have a column.
 */
export function layoutOf(
  path: string,
  { files, hasHiddenData }: Listing,
  dialect: Dialect,
  isStored: (name: string) => boolean,
): FolderLayout | undefined {
  const perFile = files.map(partitionsOf);
  const all = perFile.flat();
  const isRegular =
    unique(perFile.map((partitions) => partitions.map(({ key }) => key).join("/"))).length <= 1 &&
    files.every(({ folders }, index) => folders.length === at(perFile, index).length) &&
    !all.some(({ value }) => value !== null && (losesSpelling(value) || value.includes("=")));
  const roots = unique(files.map(({ root }) => root));
  const confusesGlobs = roots.some(Boolean) || (all.length > 0 && (hasHiddenData || path.includes("=")));
  if (isRegular && !(dialect.globsFolders && confusesGlobs)) return undefined;

  const columns = [...groupBy(all, ({ name }) => name.toLowerCase()).values()].flatMap((group): PathColumn[] => {
    const { name, key } = at(group, 0);
    return isStored(name) ? [] : [{ name, key, type: typeOf(group.flatMap(({ value }) => value ?? [])) }];
  });
  return { columns, roots };
}

function typeOf(values: readonly string[]): PathColumn["type"] {
  const isBigint = (value: string): boolean =>
    WHOLE_NUMBER.test(value) && BigInt.asIntN(64, BigInt(value)) === BigInt(value);
  const isDate = (value: string): boolean =>
    /^\d{4}-\d\d-\d\d$/.test(value) && new Date(value).toJSON()?.startsWith(value);
  return values.every(isBigint) ? "bigint" : values.every(isDate) ? "date" : "string";
}
