import type { Flaw } from "../../diagnostics/diagnostic.js";
import type { ColumnFlaw } from "../../lowering/silver/snapshot.js";
import { groupBy, present, unique } from "../../support/collections.js";
import { didYouMean, plural } from "../../support/text.js";
import type { Bounds, FileGroup, Footers, StoredColumn } from "./footers.js";
import type { ListedFile } from "./listing.js";
import { type Partition, partitionsOf } from "./partitions.js";

const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

const holds = ({ name }: StoredColumn, column: string): boolean =>
  sameName(name, column) || name.toLowerCase().startsWith(`${column.toLowerCase()}, `);

/** The largest whole number up to which each of Parquet's floats holds them all. */
const EXACT_UP_TO = { FLOAT: 2 ** 24, DOUBLE: 2 ** 53 };
const isWhole = ({ type }: StoredColumn): boolean => type === "INT32" || type === "INT64";

/** Finds the columns that cannot be trusted when several Parquet files are read as one table. */
export class Flaws {
  private constructor(
    private readonly groups: readonly FileGroup[],
    private readonly partitions: ReadonlyMap<string, readonly Partition[]>,
    private readonly bounds: ReadonlyMap<string, readonly Bounds[]>,
  ) {}

  static async of(files: readonly ListedFile[], footers: Footers): Promise<Flaws> {
    const groups = await footers.groups();
    const partitions = new Map(files.map((file) => [file.path, partitionsOf(file)]));
    const keys = new Set([...partitions.values()].flat().map(({ name }) => name.toLowerCase()));
    const byName = groupBy(
      groups.flatMap(({ columns }) => columns),
      ({ name }) => name.toLowerCase(),
    );
    const doubtful = [...byName].filter(
      ([name, stored]) => keys.has(name) || (stored.some(isWhole) && stored.some(({ type }) => type in EXACT_UP_TO)),
    );
    const bounds = await footers.bounds(doubtful.map(([name]) => name));
    return new Flaws(
      groups,
      partitions,
      groupBy(bounds, ({ name }) => name.toLowerCase()),
    );
  }

  isStored(column: string): boolean {
    return this.groups.some(({ columns }) => columns.some((stored) => holds(stored, column)));
  }

  /** `readsPaths` says whether a folder `column=value` stands in for the column where a file lacks it. */
  of(column: string, readsPaths: boolean): ColumnFlaw | undefined {
    return this.twin(column) ?? this.contradiction(column) ?? this.rounding(column) ?? this.gap(column, readsPaths);
  }

  private twin(column: string): Flaw | undefined {
    for (const { files, columns } of this.groups) {
      const twins = columns.filter(({ name }) => sameName(name, column));
      if (twins.length < 2) continue;
      return {
        message: `${files[0]} has the columns ${twins.map(({ name }) => `\`${name}\``).join(" and ")}, which engines cannot tell apart.`,
        fix: "Rename one of them.",
      };
    }
    return undefined;
  }

  private contradiction(column: string): Flaw | undefined {
    for (const { file, type, values } of this.bounds.get(column.toLowerCase()) ?? []) {
      for (const { key, value } of this.foldersFor(file, column)) {
        if (value === null || !values.some((stored) => surelyDiffer(stored, value, type))) continue;
        return {
          message: `${file} lies in a folder ${key}=${value}, but its own column \`${column}\` holds other values.`,
          fix: "Give the folder a name without `=`, or take the column out of its files.",
        };
      }
    }
    return undefined;
  }

  private rounding(column: string): Flaw | undefined {
    const types = this.groups.flatMap(({ columns }) =>
      columns.filter(({ name }) => sameName(name, column)).map(({ type }) => type),
    );
    const widest = (["DOUBLE", "FLOAT"] as const).find((type) => types.includes(type));
    const rounded =
      widest &&
      this.bounds
        .get(column.toLowerCase())
        ?.find((each) => isWhole(each) && each.values.some((value) => Math.abs(Number(value)) >= EXACT_UP_TO[widest]));
    if (!rounded) return undefined;
    return {
      message: `${rounded.file} has large integers in \`${column}\`. Other files have floats there, which would round them.`,
      fix: "Write the column in one type in all files.",
    };
  }

  private gap(column: string, readsPaths: boolean): ColumnFlaw | undefined {
    const lacking = this.groups
      .filter(({ columns }) => !columns.some((stored) => holds(stored, column)))
      .flatMap(({ files, columns }) => files.map((file) => ({ file, columns })))
      .filter(({ file }) => !readsPaths || this.foldersFor(file, column).length === 0);
    const [first] = lacking;
    if (!first) return undefined;
    const others =
      lacking.length > 1
        ? ` So ${lacking.length === 2 ? "does" : "do"} ${plural(lacking.length - 1, "more file")}.`
        : "";
    const own = unique(first.columns.map(({ name }) => name));
    const similar = /`.*`/s.exec(didYouMean(column, own) ?? "")?.[0];
    return {
      message: `${first.file} lacks the column \`${column}\`, which other files of its table have.${others}`,
      fix: `${similar ? `It has ${similar}. ` : ""}Write the file with that column, or move it out of the folder.`,
      isGap: true,
    };
  }

  private foldersFor(file: string, column: string): Partition[] {
    return present(this.partitions.get(file)).filter(({ name }) => sameName(name, column));
  }
}

/** Writers spell times and flags in many ways, and cut long statistics short, so only plain cases count. */
function surelyDiffer(stored: string, inFolder: string, type: string): boolean {
  if (type === "BYTE_ARRAY") return stored !== inFolder && /^[ -[\]-~]{0,15}$/.test(stored);
  const [a, b] = [Number(stored), Number(inFolder)];
  return Math.abs(a - b) > (type === "FLOAT" ? Math.abs(a) * 1e-6 : 0);
}
