import { CsvError, type Options, Parser } from "csv-parse";
import { parse } from "csv-parse/sync";
import { fail } from "../../base/diagnostics/diagnostic.js";
import { plural } from "../../base/support/text.js";

export interface Place {
  /** Counted from 1. */
  readonly line: number;
  /** In bytes of UTF-8. */
  readonly offset: number;
}

export interface TextRecord extends Place {
  readonly cells: readonly string[];
  /** As written, if that was asked for. */
  readonly raw: string | undefined;
}

const LINE_BREAK = /\r\n|\n|\r/g;
/** In MiB of UTF-8, with the line breaks that its quotes hold. docs/ingest.md states it. */
const LONGEST_RECORD = 64;
const MOST_CELLS = 100_000;
export const MEBIBYTE = 2 ** 20;

const QUOTE_FIX = 'Within quotes, write " as "".';

const optionsFor = (delimiter: string): Options => ({
  delimiter,
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_column_count: true,
  relax_quotes: true,
});

/** Gives the records of each piece of text at once: a promise for each record would take most of the time. */
export class RecordParser extends Parser {
  /** The parser's own, which holds the cells of the record that it has not finished. */
  declare readonly state: { readonly record: readonly string[]; readonly quoting: boolean };
  private records: TextRecord[] = [];
  private next: Place;
  private linesCounted = 0;
  private bytesGiven = 0;
  /** Which limit the record that is being read has passed. */
  private excess: string | undefined;
  private failure: Error | undefined;

  constructor(
    private readonly path: string,
    delimiter: string,
    private readonly first: Place,
    keepsRaw = false,
  ) {
    super({ ...optionsFor(delimiter), raw: keepsRaw });
    this.next = first;
  }

  /** Without `bytes`, the text has ended. After a fault it gives the records before it, and `check` throws. */
  parsePiece(bytes?: Buffer): TextRecord[] {
    const done = (error?: Error | null): void => {
      this.failure ??= error ?? undefined;
    };
    if (this.excess) return [];
    if (bytes) this._transform(bytes, "utf8", done);
    else this._flush(done);
    this.bytesGiven += bytes?.length ?? 0;
    this.noteExcess(this.state.record.length, this.bytesGiven);
    return this.records.splice(0);
  }

  /** The last line, if the text ends within a quote that opens there. */
  get cutLine(): number | undefined {
    const isOpen = this.failure instanceof CsvError && this.failure.code === "CSV_QUOTE_NOT_CLOSED";
    return isOpen && this.info.lines <= this.linesCounted + 1 ? this.next.line : undefined;
  }

  check(): void {
    if (this.excess) this.refuseLength(this.excess);
    if (!this.failure) return;
    const isQuote = !(this.failure instanceof CsvError) || this.failure.code.includes("QUOTE");
    const cause = isQuote ? "a quote opens here and is not closed" : "this is not delimited text";
    fail("malformedRow", `${this.path}:${this.next.line}: ${cause}.`, undefined, QUOTE_FIX);
  }

  /** Refuses the record that is being read. If it has taken in further lines, a quote is the likely cause. */
  refuseLength(cause: string): never {
    const place = `${this.path}:${this.next.line}`;
    if (this.state.quoting && this.info.lines > this.linesCounted + 1)
      fail("malformedRow", `${place}: a quote opens here and is not closed, so ${cause}.`, undefined, QUOTE_FIX);
    const fix = "Check that this is a CSV file, and that each of its rows ends with a line break.";
    return fail("malformedRow", `${place}: ${cause}.`, undefined, fix);
  }

  /** The parser's own limit does not count delimiters, so a line of nothing else would fill the memory. */
  private noteExcess(cells: number, bytesRead: number): void {
    if (this.failure) return;
    if (cells > MOST_CELLS)
      this.excess ??= `this row has more than ${plural(MOST_CELLS, "cell")}, the most that mda reads`;
    if (this.first.offset + bytesRead - this.next.offset > LONGEST_RECORD * MEBIBYTE)
      this.excess ??= `this row is longer than ${LONGEST_RECORD} MiB, the most that mda reads`;
  }

  override push(parsed: string[] | { record: string[]; raw: string } | null): boolean {
    if (!parsed || this.failure) return true;
    const [cells, raw] = Array.isArray(parsed) ? [parsed, undefined] : [parsed.record, parsed.raw];
    this.noteExcess(cells.length, this.info.bytes);
    if (this.excess) return true;
    const { line, offset } = this.next;
    let breaks = 0;
    // The parser's own count takes a quoted CRLF for two lines.
    if (this.info.lines > this.linesCounted + 1) {
      for (const cell of cells) {
        const inCell = cell.match(LINE_BREAK)?.length ?? 0;
        breaks += inCell;
        // A stray quote has swallowed the rows up to the next one.
        if (inCell > 0 && cell.startsWith('"') && !raw?.includes('"""')) this.failure = new Error("stray quote");
      }
      if (this.failure) return true;
    }
    this.linesCounted = this.info.lines;
    this.records.push({ cells, raw, line, offset });
    this.next = { line: line + breaks + 1, offset: this.first.offset + this.info.bytes };
    return true;
  }
}

/** The cells, with null for those that are empty and not quoted. The record must have its `raw` text. */
export function cellsOrNull({ cells, raw = "" }: TextRecord, delimiter: string): readonly (string | null)[] {
  if (!cells.includes("")) return cells;
  if (!raw.includes('""')) return cells.map((cell) => cell || null);
  // Asking for each cell's quoting is several times slower, so only these records do.
  const cast = (cell: string, { quoting }: { quoting: boolean }): string | null => (quoting ? cell : cell || null);
  return parse(raw, { ...optionsFor(delimiter), cast })[0] ?? cells;
}

export const isFilled = (cell: string | undefined): boolean => cell !== undefined && cell.trim() !== "";
export const filledCount = ({ cells }: TextRecord): number => cells.filter(isFilled).length;
export const isBlank = ({ cells }: TextRecord): boolean => !cells.some(isFilled);
/** How many cells there are up to the last filled one. */
export const reachOf = ({ cells }: TextRecord): number => cells.findLastIndex(isFilled) + 1;
