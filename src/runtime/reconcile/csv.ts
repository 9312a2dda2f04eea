import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { type Diagnostic, diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import type { Span } from "../../base/diagnostics/source.js";
import type { ShapeColumn, SideShape } from "../../compiler/reconcile/shape.js";
import { comparedName, valueName } from "../../compiler/reconcile/side.js";
import { type DecimalMark, formOf, hasLeadingZeros, markOf, type NumberForm } from "../../ingest/delimited/numbers.js";
import type { TextRecord } from "../../ingest/delimited/records.js";
import { rowsOf, type TableRow } from "../../ingest/delimited/table.js";
import { openTable, type Table, titlesOf } from "../../ingest/delimited/table-header.js";
import { copyToParquet, withScratch } from "../../ingest/scratch.js";
import type { Origin } from "../../language/ir/reconciliation.js";
import { type DataType, isExact, isTime } from "../../sql/data-type.js";
import { parseEngineType } from "../../sql/engine-types.js";
import { asWritten, isMoreThanNumber } from "./csv-as-written.js";
import { valueIn } from "./csv-cells.js";
import { asOneColumn, type Expected, isOneColumn } from "./csv-one-column.js";
import { type CellReader, cellReader, type Stored } from "./csv-types.js";

/** What a column of a CSV file is to be read as. */
export interface Wanted {
  readonly type: DataType;
  /** The type as the reconciliation's `types` spells it. Without this, the type comes from the other side. */
  readonly declared?: string;
  /** The column has no type that the schema report could compare. */
  readonly isUntyped?: boolean;
  /** A transform gets the cells, and what it gives is compared. */
  readonly isTransformed?: boolean;
  /** The transform does not take the type, so it gets the cells as they are written. */
  readonly staysText?: boolean;
  /** A cell that is not of the type makes the column text, instead of being an error. */
  readonly isOptional: boolean;
  /** A cell with a leading zero, such as 007, makes the column text, so that its zeros stay. */
  readonly mayBeCode?: boolean;
  /** Only a rule makes it a number, so the comparison of rows still tells `007` from `7`, and `N/A` from NULL. */
  readonly comparesAsWritten?: boolean;
}

export interface CsvOptions {
  readonly timeZone: string;
  /** Whether the engine reads Parquet's nanoseconds. */
  readonly hasNanos: boolean;
}

/** A column of the Parquet copy. */
interface CopiedColumn {
  readonly name: string;
  /** The position of the file's column that it is made from. */
  readonly index: number;
  readonly read: (cell: string | null) => string | null | undefined;
  /** DuckDB's SQL for it. */
  readonly value: string;
}

/** What reading every cell of a column has shown. Without a reader, the column is text. */
interface ScannedColumn {
  readonly reader: CellReader | undefined;
  readonly stored: Stored | undefined;
  /** Its rows are compared by a second column, which keeps what its numbers would lose. */
  readonly isKeptAsWritten: boolean;
}

/** A CSV side. Every engine reads it from a typed Parquet copy, so that all engines see the same values. */
export class CsvFile {
  private constructor(
    readonly table: Table,
    private readonly origin: Origin & { kind: "file" },
    private readonly span: Span,
    private readonly signal: AbortSignal | undefined,
  ) {}

  static async open(origin: Origin & { kind: "file" }, span: Span, signal?: AbortSignal): Promise<CsvFile> {
    const { path, delimiter, headerLine } = origin;
    if (!existsSync(path))
      fail("unreadableSide", `There is no file ${path}.`, span, "The path starts from the folder of the .mda file.");
    return new CsvFile(await openTable(path, { delimiter, headerLine }), origin, span, signal);
  }

  /** A file of one column stays one column, though its cells hold what could be a delimiter. */
  async withOneColumnKeptWhole(expected: Expected): Promise<CsvFile> {
    const { table, origin, span, signal } = this;
    if (origin.delimiter !== undefined || this.isHeaderStated || !isOneColumn(table, expected)) return this;
    return new CsvFile(await asOneColumn(table), origin, span, signal);
  }

  /** If the encoding is assumed wrongly, cells that are equal differ from the other side's. */
  get warnings(): Diagnostic[] {
    const { path, encoding } = this.table.file;
    if (!encoding.isAssumed) return [];
    const message = `${path} is not UTF-8, so it is read as ${encoding.name}. If it has another encoding, its letters outside ASCII are misread.`;
    return [diagnostic("assumedEncoding", message, this.span, "Save or export it as CSV in UTF-8.")];
  }

  get isHeaderStated(): boolean {
    return this.origin.headerLine !== undefined;
  }

  private get names(): string[] {
    return this.table.header.cells.map((name) => name.trim());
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
    const scanned = await this.scan(wanted, options);
    await this.write(path, scanned.flatMap(copiedColumns));
    const typed = columns.map(({ name }, index): ShapeColumn => {
      const { type, declared, isUntyped, isTransformed } = wanted[index] ?? {};
      const { stored: own, isKeptAsWritten } = scanned[index] ?? {};
      const fits = type !== undefined && (own ? !own.isWidened : isTransformed || !isParsed(type));
      const isBorrowed = declared === undefined && (fits || isUntyped);
      const comparedAs =
        own && isKeptAsWritten ? { ...parseEngineType(own.type), asWritten: true } : own?.compared?.type;
      return { name, type: own?.type ?? "string", isBorrowed, declared: fits ? declared : undefined, comparedAs };
    });
    return { columns: typed, values: {}, copy: path };
  }

  private async *rows(): AsyncGenerator<TableRow[]> {
    for await (const rows of rowsOf(this.table)) {
      this.signal?.throwIfAborted();
      yield rows;
    }
  }

  private write(path: string, copied: readonly CopiedColumn[]): Promise<void> {
    return withScratch(dirname(path), async (database) => {
      await database.run(`CREATE TABLE cells (${copied.map(({ name }) => `${name} VARCHAR`).join(", ")})`);
      const appender = await database.createAppender("cells");
      for await (const rows of this.rows()) {
        for (const { cells } of rows) {
          for (const { index, read } of copied) {
            const text = read(cells[index] ?? null);
            if (typeof text === "string") appender.appendVarchar(text);
            else appender.appendNull();
          }
          appender.endRow();
        }
      }
      appender.closeSync();
      const values = copied.map(({ name, value }) => `${value} AS ${name}`);
      await copyToParquet(database, `SELECT ${values.join(", ")} FROM cells`, path, this.signal);
    });
  }

  /** Reads every cell, to find the types that hold each column without rounding. */
  private async scan(wanted: readonly (Wanted | undefined)[], options: CsvOptions): Promise<ScannedColumn[]> {
    const { columns, table } = this;
    const marks = await this.decimalMarks(wanted);
    const readers = wanted.map((each, index) => {
      if (!each || each.staysText) return undefined;
      return cellReader(each.type, { ...options, mark: marks[index] ?? ".", isCompared: !each.isTransformed });
    });
    const hasValue = columns.map(() => false);
    const saysMore = columns.map(() => false);
    for await (const rows of this.rows()) {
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
          if (reader && wanted[index]?.comparesAsWritten) saysMore[index] ||= isMoreThanNumber(cells[index] ?? null);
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
    return readers.map((tried, index) => {
      const reader = tried?.prefix && !hasValue[index] ? undefined : tried;
      const stored = reader?.stored();
      const isNumber = stored !== undefined && isExact(parseEngineType(stored.type));
      return { reader, stored, isKeptAsWritten: isNumber && saysMore[index] === true };
    });
  }

  private async decimalMarks(wanted: readonly (Wanted | undefined)[]): Promise<(DecimalMark | undefined)[]> {
    const { file } = this.table;
    const statedMark = this.origin.decimalMark;
    const forms = wanted.map((each) =>
      each && (isExact(each.type) || each.type.kind === "float") ? new Set<NumberForm>() : undefined,
    );
    for await (const rows of forms.some(Boolean) ? this.rows() : []) {
      for (const { cells } of rows) {
        forms.forEach((seen, index) => {
          const form = seen && formOf(cells[index]?.trim() ?? "");
          if (form) seen?.add(form);
        });
      }
    }
    const inFile = new Set(forms.flatMap((seen) => [...(seen ?? [])]));
    return forms.map((seen, index) => {
      if (statedMark || !seen || [...seen].every((form) => form === "whole")) return statedMark;
      const mark = markOf(seen, inFile, file.delimiter);
      if (mark || (wanted[index]?.isOptional && wanted[index].declared === undefined)) return mark;
      const message = `${file.path}: in \`${this.names[index]}\`, a point or comma may set off decimals or thousands.`;
      return fail("unsuitableColumn", message, this.span, 'Say which is the decimal mark: `file("…", decimal: ",")`.');
    });
  }
}

function copiedColumns({ reader, stored, isKeptAsWritten }: ScannedColumn, index: number): CopiedColumn[] {
  const [name, second] = [valueName(index), comparedName(index)];
  if (!reader || !stored) return [{ name, index, read: (cell) => cell, value: name }];
  const first = { name, index, read: readingValues(reader), value: stored.cast(name) };
  if (isKeptAsWritten) return [first, { name: second, index, read: (cell) => asWritten(cell, reader), value: second }];
  const { compared } = stored;
  if (!compared) return [first];
  return [first, { name: second, index, read: readingValues(compared), value: compared.cast(second, first.value) }];
}

function readingValues(reader: Pick<CellReader, "read">): CopiedColumn["read"] {
  return (cell) => {
    const value = valueIn(cell);
    return value && reader.read(value);
  };
}

const isParsed = (type: DataType): boolean =>
  isExact(type) || isTime(type) || type.kind === "float" || type.kind === "boolean";
