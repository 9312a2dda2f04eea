import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { type DecimalMark, formOf, hasLeadingZeros, markOf, type NumberForm } from "../../delimited/numbers.js";
import { copyToParquet, withScratch } from "../../delimited/scratch.js";
import { rowsOf } from "../../delimited/table.js";
import { openTable, type Table, titlesOf } from "../../delimited/table-header.js";
import { fail } from "../../diagnostics/diagnostic.js";
import type { Span } from "../../diagnostics/source.js";
import { type DataType, isExact, isTime } from "../../ir/data-type.js";
import type { Origin } from "../../ir/reconciliation.js";
import type { ShapeColumn, SideShape } from "../../lowering/reconcile/shape.js";
import { valueName } from "../../lowering/reconcile/side.js";
import { valueIn } from "./csv-cells.js";
import { type CellReader, cellReader } from "./csv-types.js";

/** What a column of a CSV file is to be read as. */
export interface Wanted {
  readonly type: DataType;
  /** As `types` spells it. Without this, the type is the other side's. */
  readonly declared?: string;
  /** The schema report has nothing to hold its cells against. */
  readonly isUntyped?: boolean;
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

/** A CSV side. Every engine reads it from a typed Parquet copy, so that there is one reading of its cells. */
export class CsvFile {
  private constructor(
    private readonly table: Table,
    private readonly names: readonly string[],
    private readonly span: Span,
    private readonly statedMark: DecimalMark | undefined,
    /** The lines above a header that had to be looked for. */
    readonly guessedTitles: readonly string[],
  ) {}

  static async open(
    { path, decimalMark, delimiter, headerLine }: Origin & { kind: "file" },
    span: Span,
  ): Promise<CsvFile> {
    if (!existsSync(path))
      fail("unreadableSide", `There is no file ${path}.`, span, "The path starts from the folder of the .mda file.");
    const table = await openTable(path, { delimiter, headerLine });
    const names = table.header.cells.map((name) => name.trim());
    return new CsvFile(table, names, span, decimalMark, headerLine === undefined ? titlesOf(table) : []);
  }

  get headerLine(): number {
    return this.table.header.line;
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
    await withScratch(dirname(path), async (database) => {
      const ids = columns.map((_, index) => valueName(index));
      await database.run(`CREATE TABLE cells (${ids.map((id) => `${id} VARCHAR`).join(", ")})`);
      const appender = await database.createAppender("cells");
      for await (const rows of rowsOf(this.table)) {
        for (const { cells } of rows) {
          readers.forEach((reader, index) => {
            const value = reader ? valueIn(cells[index]) : undefined;
            const text = reader ? value && reader.read(value) : cells[index];
            if (typeof text === "string") appender.appendVarchar(text);
            else appender.appendNull();
          });
          appender.endRow();
        }
      }
      appender.closeSync();
      const values = ids.map((id, index) => `${stored[index]?.cast(id) ?? id} AS ${id}`);
      await copyToParquet(database, `SELECT ${values.join(", ")} FROM cells`, path);
    });
    const typed = columns.map(({ name }, index): ShapeColumn => {
      const { type, declared, isUntyped } = wanted[index] ?? {};
      const own = stored[index];
      const fits = type !== undefined && (own ? !own.isWidened : !isParsed(type));
      const isBorrowed = declared === undefined && (fits || isUntyped);
      return { name, type: own?.type ?? "string", isBorrowed, declared: fits ? declared : undefined };
    });
    return { columns: typed, values: {}, copy: path };
  }

  /** Reads every cell, so that the readers know what they have to hold. */
  private async readersFor(
    wanted: readonly (Wanted | undefined)[],
    options: CsvOptions,
  ): Promise<(CellReader | undefined)[]> {
    const { columns, table } = this;
    const marks = await this.decimalMarks(wanted);
    const readers = columns.map(
      (_, index) => wanted[index] && cellReader(wanted[index].type, { ...options, mark: marks[index] ?? "." }),
    );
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
          if (!isCode && reader.read(value) !== undefined) return;
          readers[index] = undefined;
          if (wanted[index]?.isOptional) return;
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
    return readers;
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
      if (mark || wanted[index]?.isOptional) return mark;
      const message = `${file.path}: in \`${this.names[index]}\`, a point or comma may set off decimals or thousands.`;
      return fail("unsuitableColumn", message, this.span, 'Say which is the decimal mark: `file("…", decimal: ",")`.');
    });
  }
}

const isParsed = (type: DataType): boolean =>
  isExact(type) || isTime(type) || type.kind === "float" || type.kind === "boolean";
