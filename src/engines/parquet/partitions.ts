import { basename } from "node:path";
import { at, groupBy, unique } from "../../base/support/collections.js";
import type { Dialect } from "../../sql/dialects.js";
import { NULL_PARTITION } from "../../sql/parquet-files.js";
import type { FolderLayout, PathColumn } from "../../sql/tree.js";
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

const isBigint = (value: string): boolean =>
  /^(0|-?[1-9]\d*)$/.test(value) && BigInt.asIntN(64, BigInt(value)) === BigInt(value);
const isDate = (value: string): boolean =>
  /^\d{4}-\d\d-\d\d$/.test(value) && new Date(value).toJSON()?.startsWith(value);
const isDouble = (value: string): boolean => /^-?(0|[1-9]\d{0,6})\.(0|\d{0,2}[1-9])$/.test(value);
const isTimestamp = (value: string): boolean => /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/.test(value);
const isWord = (value: string): boolean => /^\p{L}/u.test(value) && !/^(inf|nan|epoch)/i.test(value);

/**
 * Whether the values stay as they are when an engine guesses their type. A guess turns `007` into 7, `2` beside `1.5`
 * into 2.0, and `2024-1-5` into a date.
 */
function surviveGuessing(values: readonly string[]): boolean {
  if (values.some((value) => value === "" || value.includes("="))) return false;
  return values.some(isWord) || [isBigint, isDate, isDouble, isTimestamp].some((test) => values.every(test));
}

/**
 * Says how to read a folder that the engine would misread by itself. For any other folder it returns undefined.
 * `storedIn` says how many of the files have a column themselves.
 */
export function layoutOf(
  path: string,
  { files, hasLinkedFolder, hasHiddenData }: Listing,
  dialect: Dialect,
  storedIn: (name: string) => "all" | "some" | "none",
): FolderLayout | undefined {
  const perFile = files.map(partitionsOf);
  const keys = [...groupBy(perFile.flat(), ({ name }) => name.toLowerCase()).values()].map((group) => ({
    ...at(group, 0),
    values: group.flatMap(({ value }) => value ?? []),
  }));
  const isRegular =
    unique(perFile.map((partitions) => partitions.map(({ key }) => key).join("/"))).length <= 1 &&
    files.every(({ folders }, index) => folders.length === at(perFile, index).length) &&
    // An engine would let the folder override the files' own column.
    keys.every(({ name, values }) => storedIn(name) !== "all" && surviveGuessing(values));
  const confusesGlobs = hasLinkedFolder || hasHiddenData || (keys.length > 0 && path.includes("="));
  if (files.length === 0 || (isRegular && !(dialect.globsFolders && confusesGlobs))) return undefined;

  const columns = keys
    .filter(({ name }) => storedIn(name) === "none")
    .map(({ name, key, values }): PathColumn => {
      return { name, key, type: values.every(isBigint) ? "bigint" : values.every(isDate) ? "date" : "string" };
    });
  return { columns, globs: unique(files.map(globOf)) };
}

/** Unlike `**`, a glob with a part for each level follows links, and can leave out hidden names. */
function globOf({ path, folders }: ListedFile): string {
  const parts = [...folders, basename(path)].map((name) => (/^[_.]/.test(name) ? "[_.]*=*" : "[!_.]*"));
  return `${parts.join("/")}.parquet`;
}
