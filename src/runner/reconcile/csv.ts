import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { type DecimalMark, formOf, hasLeadingZeros, markOf, type NumberForm } from "../../delimited/numbers.js";
import type { TextRecord } from "../../delimited/records.js";
import { copyToParquet, withScratch } from "../../delimited/scratch.js";
import { rowsOf } from "../../delimited/table.js";
import { type Table, titlesOf } from "../../delimited/table-header.js";
import { fail } from "../../diagnostics/diagnostic.js";
import type { Span } from "../../diagnostics/source.js";
import { type DataType, isExact, isTime } from "../../ir/data-type.js";
import type { Origin } from "../../ir/reconciliation.js";
import type { ShapeColumn, SideShape } from "../../lowering/reconcile/shape.js";
import { comparedName, valueName } from "../../lowering/reconcile/side.js";
import { valueIn } from "./csv-cells.js";
import { type Expected, openSide } from "./csv-header.js";
import { type CellReader, cellReader } from "./csv-types.js";

/** What a column of a CSV file is to be read as. */
export interface Wanted {
  readonly type: DataType;
  /** As `types` spells it. Without this, the type is the other side's. */
  readonly declared?: string;
  /** The schema report has nothing to hold its cells against. */
  readonly isUntyped?: boolean;
  /** A transform gets the cells, and what it gives is compared. */
  readonly isTransformed?: boolean;
  /** The transform does not take the type, so it gets the cells as they are written. */
  readonly staysText?: boolean;
  /** A cell that is not of the type makes the column text, instead of being an error. */
  readonly isOptional: boolean;
  /** So does a leading zero, which a number would lose. */
  readonly mayBeCode?: boolean;
}

export interface CsvOptions {
  readonly timeZone: string;
  /** Whether the engine reads Parquet's nanoseconds. */
  readonly hasNanos: boolean;
}

/** A column of the Parquet copy. */
interface CopiedColumn {
  readonly name: string;
  /** Of the file's column that it is made from. */
  readonly index: number;
  readonly reader: Pick<CellReader, "read"> | undefined;
  /** DuckDB's SQL for it. */
  readonly value: string;
}

/** A CSV side. Every engine reads it from a typed Parquet copy, so that there is one reading of its cells. */
export class CsvFile {
  private constructor(
    readonly table: Table,
    private readonly names: readonly string[],
    private readonly span: Span,
    private readonly statedMark: DecimalMark | undefined,
    readonly isHeaderStated: boolean,
  ) {}

  static async open(
    { path, decimalMark, delimiter, headerLine }: Origin & { kind: "file" },
    span: Span,
    expected: Expected,
  ): Promise<CsvFile> {
    if (!existsSync(path))
      fail("unreadableSide", `There is no file ${path}.`, span, "The path starts from the folder of the .mda file.");
    const table = await openSide(path, { delimiter, headerLine }, expected);
    const names = table.header.cells.map((name) => name.trim());
    return new CsvFile(table, names, span, decimalMark, headerLine !== undefined);
  }

  /** The lines above a header that had to be looked for. */
  get guessedTitles(): TextRecord[] {
    return this.isHeaderStated ? [] : titlesOf(this.table);
  }

  /** A delimiter at the end of each line makes no column. */
  get columns(): ShapeColumn[] {
    const count = this.names.findLastIndex(Boolean) + 1;
    return this.names.slice(0, count).map((name, index) => ({ name: name || `column_${index + 1}`, type: "string" }));
  }

  async copy(path: string, wanted: readonly (Wanted | undefined)[], options: CsvOptions): Promise<SideShape> {
    const { columns } = this;
    const readers = await this.readersFor(wanted, options);
    const stored = readers.map((reader) => reader?.stored());
    const copied = stored.flatMap((own, index): CopiedColumn[] => {
      const [name, second] = [valueName(index), comparedName(index)];
      const first = { name, index, reader: readers[index], value: own?.cast(name) ?? name };
      if (!own?.compared) return [first];
      return [first, { name: second, index, reader: own.compared, value: own.compared.cast(second, first.value) }];
    });
    await this.write(path, copied);
    const typed = columns.map(({ name }, index): ShapeColumn => {
      const { type, declared, isUntyped, isTransformed } = wanted[index] ?? {};
      const own = stored[index];
      const fits = type !== undefined && (own ? !own.isWidened : isTransformed || !isParsed(type));
      const isBorrowed = declared === undefined && (fits || isUntyped);
      const comparedAs = own?.compared?.type;
      return { name, type: own?.type ?? "string", isBorrowed, declared: fits ? declared : undefined, comparedAs };
    });
    return { columns: typed, values: {}, copy: path };
  }

  private write(path: string, copied: readonly CopiedColumn[]): Promise<void> {
    return withScratch(dirname(path), async (database) => {
      await database.run(`CREATE TABLE cells (${copied.map(({ name }) => `${name} VARCHAR`).join(", ")})`);
      const appender = await database.createAppender("cells");
      for await (const rows of rowsOf(this.table)) {
        for (const { cells } of rows) {
          for (const { index, reader } of copied) {
            const value = reader ? valueIn(cells[index]) : undefined;
            const text = reader ? value && reader.read(value) : cells[index];
            if (typeof text === "string") appender.appendVarchar(text);
            else appender.appendNull();
          }
          appender.endRow();
        }
      }
      appender.closeSync();
      const values = copied.map(({ name, value }) => `${value} AS ${name}`);
      await copyToParquet(database, `SELECT ${values.join(", ")} FROM cells`, path);
    });
  }

  /** Reads every cell, so that the readers know what they have to hold. */
  private async readersFor(
    wanted: readonly (Wanted | undefined)[],
    options: CsvOptions,
  ): Promise<(CellReader | undefined)[]> {
    const { columns, table } = this;
    const marks = await this.decimalMarks(wanted);
    const readers = wanted.map((each, index) => {
      if (!each || each.staysText) return undefined;
      return cellReader(each.type, { ...options, mark: marks[index] ?? ".", isCompared: !each.isTransformed });
    });
    const hasValue = columns.map(() => false);
    for await (const rows of rowsOf(table)) {
      for (const { line, cells } of rows) {
        if (cells.slice(columns.length).some(Boolean)) {
          fail(
            "unknownColumn",
            `${table.file.path}:${line}: a cell stands below no name.`,
            this.span,
            "Name its column in the header.",
          );
        }
        readers.forEach((reader, index) => {
          const value = reader && valueIn(cells[index]);
          if (!reader || value === undefined) return;
          const isCode = wanted[index]?.mayBeCode && hasLeadingZeros(value);
          const isOtherSpelling = !hasValue[index] && !value.startsWith(reader.prefix ?? "");
          hasValue[index] = true;
          if (!isCode && reader.read(value) !== undefined) return;
          readers[index] = undefined;
          if (isOtherSpelling || wanted[index]?.isOptional) return;
          const name = columns[index]?.name;
          const fix = `Mend the cell, convert the column with a transform, or compare it as text with \`types: { "${name}": string }\`.`;
          fail(
            "unsuitableColumn",
            `${table.file.path}:${line}: the cell of \`${name}\` is not ${reader.expects}.`,
            this.span,
            fix,
          );
        });
      }
    }
    return readers.map((reader, index) => (reader?.prefix && !hasValue[index] ? undefined : reader));
  }

  private async decimalMarks(wanted: readonly (Wanted | undefined)[]): Promise<(DecimalMark | undefined)[]> {
    const { file } = this.table;
    const forms = wanted.map((each) =>
      each && (isExact(each.type) || each.type.kind === "float") ? new Set<NumberForm>() : undefined,
    );
    for await (const rows of forms.some(Boolean) ? rowsOf(this.table) : []) {
      for (const { cells } of rows) {
        forms.forEach((seen, index) => {
          const form = seen && formOf(cells[index]?.trim() ?? "");
          if (form) seen?.add(form);
        });
      }
    }
    const inFile = new Set(forms.flatMap((seen) => [...(seen ?? [])]));
    return forms.map((seen, index) => {
      if (this.statedMark || !seen || [...seen].every((form) => form === "whole")) return this.statedMark;
      const mark = markOf(seen, inFile, file.delimiter);
      if (mark || (wanted[index]?.isOptional && wanted[index].declared === undefined)) return mark;
      const message = `${file.path}: in \`${this.names[index]}\`, a point or comma may set off decimals or thousands.`;
      return fail("unsuitableColumn", message, this.span, 'Say which is the decimal mark: `file("…", decimal: ",")`.');
    });
  }
}

const isParsed = (type: DataType): boolean =>
  isExact(type) || isTime(type) || type.kind === "float" || type.kind === "boolean";
