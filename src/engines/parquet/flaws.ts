import { groupBy, present, unique } from "../../base/support/collections.js";
import { didYouMean, plural } from "../../base/support/text.js";
import type { ColumnFlaw } from "../../sql/column.js";
import { MOST_DIGITS } from "../../sql/data-type.js";
import { parseEngineType } from "../../sql/engine-types.js";
import type { Bounds, FileGroup, Footers, StoredColumn } from "./footers.js";
import type { ListedFile } from "./listing.js";
import { flawOfMixedTypes, type TypedFile } from "./mixed-types.js";
import { type Partition, partitionsOf } from "./partitions.js";

const lowerCaseName = ({ name }: { readonly name: string }): string => name.toLowerCase();
const named = <T extends { readonly name: string }>(all: readonly T[], column: string): T[] =>
  all.filter((each) => lowerCaseName(each) === column.toLowerCase());

/** Finds the columns that cannot be trusted when several Parquet files are read as one table. */
export class Flaws {
  private constructor(
    private readonly groups: readonly FileGroup[],
    private readonly partitionsByFile: ReadonlyMap<string, readonly Partition[]>,
    private readonly boundsByColumn: ReadonlyMap<string, readonly Bounds[]>,
  ) {}

  static async of(files: readonly ListedFile[], footers: Footers): Promise<Flaws> {
    const groups = await footers.groups();
    const partitions = new Map(files.map((file) => [file.path, partitionsOf(file)]));
    const keys = new Set([...partitions.values()].flat().map(lowerCaseName));
    const all = groups.flatMap(({ columns }) => columns);
    const doubtful = [...groupBy(all, lowerCaseName)].filter(
      ([name, stored]) => keys.has(name) || unique(stored.map(({ type }) => type)).length > 1,
    );
    return new Flaws(groups, partitions, groupBy(await footers.bounds(doubtful.map(([name]) => name)), lowerCaseName));
  }

  /** Whether the files store the column, as opposed to lacking it or taking it from a folder's name. */
  storedIn(column: string): "all" | "some" | "none" {
    const has = ({ columns }: FileGroup): boolean => named(columns, column).length > 0;
    if (!this.groups.some(has)) return "none";
    return this.groups.every((group) => has(group) || !group.hasRows) ? "all" : "some";
  }

  /** `readsPaths` says whether a folder `column=value` stands in for the column where a file lacks it. */
  of(column: string, readsPaths: boolean): ColumnFlaw[] {
    const files = this.typedFiles(column);
    const flaws = [
      this.duplicateName(column),
      this.wideDecimal(column),
      this.conflictWithFolder(column, files),
      flawOfMixedTypes(column, files),
      this.missingFromSomeFiles(column, readsPaths),
    ];
    return flaws.filter((flaw) => flaw !== undefined);
  }

  private typedFiles(column: string): TypedFile[] {
    const bounds = groupBy(this.boundsByColumn.get(column.toLowerCase()) ?? [], ({ file }) => file);
    const types = unique(this.groups.flatMap(({ columns }) => named(columns, column).map(({ type }) => type)));
    if (bounds.size === 0 && types.length < 2) return [];
    return this.groups.flatMap(({ files, columns }) =>
      named(columns, column).flatMap(({ type }) =>
        files.map((file) => ({ file, type, bounds: bounds.get(file) ?? [] })),
      ),
    );
  }

  private duplicateName(column: string): ColumnFlaw | undefined {
    for (const { files, columns } of this.groups) {
      const twins = named(columns, column).map(({ name }) => `\`${name}\``);
      if (twins.length < 2) continue;
      const message = `${files[0]} has the columns ${twins.join(" and ")}, which engines cannot tell apart.`;
      return { message, fix: "Rename one of them.", isTwin: true };
    }
    return undefined;
  }

  private wideDecimal(column: string): ColumnFlaw | undefined {
    const group = this.groups.find(({ columns }) =>
      named(columns, column).some(({ precision }) => precision > MOST_DIGITS),
    );
    return (
      group && {
        message: `The column \`${column}\` of ${group.files[0]} is a decimal of more than ${MOST_DIGITS} digits, which would be rounded to a double.`,
        fix: "Write it as text, or as a narrower decimal.",
        sparesUse: (use) => use === "double",
      }
    );
  }

  private conflictWithFolder(column: string, files: readonly TypedFile[]): ColumnFlaw | undefined {
    for (const [file, partitions] of this.partitionsByFile) {
      if (unique(named(partitions, column).map(({ value }) => value)).length < 2) continue;
      return { message: `${file} lies in two folders that give \`${column}\` a value.`, fix: "Rename one of them." };
    }
    for (const { file, type, bounds } of files) {
      const [folder] = this.foldersFor(file, column);
      const differs = (stored: string | null): boolean => surelyDiffer(stored, folder?.value ?? null, type);
      if (!folder || !bounds.some(({ values }) => values.some(differs))) continue;
      return {
        message: `${file} lies in a folder ${folder.key}=${folder.value}, but its own column \`${column}\` holds other values.`,
        fix: "Give the folder a name without `=`, or take the column out of its files.",
      };
    }
    return undefined;
  }

  private missingFromSomeFiles(column: string, readsPaths: boolean): ColumnFlaw | undefined {
    const has = ({ columns }: FileGroup): boolean => named(columns, column).length > 0;
    const lacking = this.groups
      .filter((group) => group.hasRows && !has(group))
      .map(({ files, columns }) => ({
        columns,
        files: files.filter((file) => !readsPaths || this.foldersFor(file, column).length === 0),
      }))
      .filter(({ files }) => files.length > 0);
    const [first] = lacking;
    if (!first) return undefined;
    const isKey = [...this.partitionsByFile.values()].some((partitions) => named(partitions, column).length > 0);
    // If two columns share a name, DuckDB makes up another for the second. That no file has it is not a flaw.
    if (!isKey && !this.groups.some(has)) return undefined;

    const namesIn = (groups: readonly { readonly columns: readonly StoredColumn[] }[]): string[] =>
      unique(groups.flatMap(({ columns }) => columns.map(lowerCaseName)));
    const usual = namesIn(this.groups.filter(has));
    const instead = namesIn(lacking).filter((name) => !usual.includes(name));
    const similar = /`.*`/s.exec(didYouMean(column, namesIn([first])) ?? "")?.[0];
    const count = lacking.flatMap(({ files }) => files).length;
    const others = count > 1 ? ` In all, ${plural(count, "file")} lack it.` : "";
    return {
      message: `${first.files[0]} lacks the column \`${column}\`, which other files of its table have.${others}`,
      fix: `${similar ? `It has ${similar}. ` : ""}Write the file with that column, or move it out of the folder.`,
      gap: { instead },
    };
  }

  private foldersFor(file: string, column: string): Partition[] {
    return named(present(this.partitionsByFile.get(file)), column);
  }
}

/**
 * Compares only numbers and short texts, because writers spell times and flags in many ways, and cut long statistics.
 */
function surelyDiffer(stored: string | null, inFolder: string | null, type: string): boolean {
  if (stored === null || inFolder === null) return false;
  const parsed = parseEngineType(type);
  if (parsed.kind === "text") return stored !== inFolder && /^[ -[\]-~]{0,15}$/.test(stored);
  const [a, b] = [Number(stored), Number(inFolder)];
  return Math.abs(a - b) > (parsed.kind === "float" ? Math.abs(a) * 1e-6 : 0);
}
