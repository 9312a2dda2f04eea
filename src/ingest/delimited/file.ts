import { fail } from "../../base/diagnostics/diagnostic.js";
import { type Encoding, encodingOf, textOf } from "../../base/support/read-text.js";
import { firstBytesOf, otherFormatOf, refuseFormat } from "../signatures.js";
import { isBlank, MEBIBYTE, RecordParser, type TextPosition, type TextRecord } from "./records.js";

/** If several delimiters fit a file equally well, the earlier one wins, since commas also occur in numbers and names. */
export const DELIMITERS = { tab: "\t", semicolon: ";", comma: ",", bar: "|" } as const;

/** How much of a file's start is examined. It is enough for a few rows of thousands of columns, or for a long preamble. */
const SAMPLE = { bytes: 4 * MEBIBYTE, lines: 1500 };

/** Consecutive records that have the same number of cells, two or more. Blank records do not interrupt a block. */
export interface Block {
  readonly width: number;
  readonly length: number;
}

/** What the user has said of a file. What is left out is found from the file. */
interface FileOptions {
  readonly delimiter?: string;
  readonly encoding?: string;
  readonly mayBeGzipped?: boolean;
}

interface RecordOptions {
  readonly keepsRaw?: boolean;
  readonly onRead?: (bytes: number) => void;
  /** If this is given, a last line that ends within quotes is reported to it, and is no error. */
  readonly onCut?: (line: number) => void;
}

/** A text file whose encoding and delimiter are known. Every delimited file that mda reads is read by this. */
export class DelimitedFile {
  private constructor(
    readonly path: string,
    readonly encoding: Encoding,
    readonly delimiter: string,
    /** The first records. */
    readonly sample: readonly TextRecord[],
    /** The longest block in the sample. */
    readonly block: Block,
    /** Throws if the sample ends early because its lines are long. Call it before saying that the file lacks a part. */
    readonly refuseLongStart: (part: string) => void,
  ) {}

  static async open(
    path: string,
    { delimiter, encoding: statedEncoding, mayBeGzipped }: FileOptions = {},
  ): Promise<DelimitedFile> {
    const otherFormat = otherFormatOf(await firstBytesOf(path, mayBeGzipped));
    if (otherFormat) refuseFormat(path, otherFormat);
    const encoding = await encodingOf(path, statedEncoding);
    const { bytes, isWhole } = await startOf(path, encoding);
    if (isBinary(bytes))
      fail(
        "notText",
        `${path} is binary, not delimited text.`,
        undefined,
        "Save or export it as CSV in UTF-8. For a log, --encoding can name its encoding.",
      );
    const [hint = "", hinted] = /^"?sep=(.)"?[,;\t]*(?:\r\n|\n|\r)/i.exec(bytes.toString("utf8", 0, 200)) ?? [];
    const first = { line: hint ? 2 : 1, offset: Buffer.byteLength(hint) };
    const given = delimiter ?? hinted;
    const present = Object.values(DELIMITERS).filter((each) => each === "," || bytes.includes(each));
    const readWith = async (each: string): Promise<{ parser: RecordParser; file: DelimitedFile }> => {
      const parser = new RecordParser(path, each, first, true);
      const sample = await parser.parsePiece(bytes.subarray(first.offset));
      if (isWhole) sample.push(...(await parser.parsePiece()));
      const refuseLongStart = (part: string): void => {
        const limit = `${part} must end within the first ${SAMPLE.bytes / MEBIBYTE} MiB of a file`;
        if (!isWhole && bytes.length > SAMPLE.bytes) parser.refuseLength(`this line is too long: ${limit}`);
      };
      return { parser, file: new DelimitedFile(path, encoding, each, sample, longestBlock(sample), refuseLongStart) };
    };
    const attempts = await Promise.all((given ? [given] : present).map(readWith));
    const best = attempts.reduce((a, b) => (b.file.block.length > a.file.block.length ? b : a));
    if (best.file.sample.length < 2) best.parser.check();
    if (best.file.sample.every(isBlank)) best.file.refuseLongStart("the header");
    return best.file;
  }

  /** The records from `first` on, a few hundred at a time. */
  async *records(
    first: TextPosition,
    { keepsRaw = false, onRead, onCut }: RecordOptions,
  ): AsyncGenerator<TextRecord[]> {
    const parser = new RecordParser(this.path, this.delimiter, first, keepsRaw);
    let toSkip = first.offset;
    let isCut = false;
    const onGzipCut = (): void => {
      isCut = true;
    };
    for await (const text of textOf(this.path, this.encoding, onRead, onCut && onGzipCut)) {
      const bytes = Buffer.from(text);
      if (toSkip < bytes.length) yield await parser.parsePiece(bytes.subarray(Math.max(0, toSkip)));
      parser.check();
      toSkip -= bytes.length;
    }
    if (isCut) {
      // Its last line may end within a number.
      onCut?.(parser.line);
      return;
    }
    yield await parser.parsePiece();
    if (onCut && parser.cutLine !== undefined) onCut(parser.cutLine);
    else parser.check();
  }
}

/** The start of the text as UTF-8, and whether that is all of it. */
async function startOf(path: string, encoding: Encoding): Promise<{ bytes: Buffer; isWhole: boolean }> {
  const parts: Buffer[] = [];
  let [size, lines] = [0, 0];
  for await (const text of textOf(path, encoding, undefined, () => "the pass over the rows reports it")) {
    const bytes = Buffer.from(text);
    if (bytes.length > 0 && (size > SAMPLE.bytes || lines > SAMPLE.lines))
      return { bytes: Buffer.concat(parts), isWhole: false };
    parts.push(bytes);
    size += bytes.length;
    lines += text.match(/\r\n|\n|\r/g)?.length ?? 0;
  }
  return { bytes: Buffer.concat(parts), isWhole: true };
}

/** Text has next to no control characters. Zeros at its end do not count, since a logger that loses power leaves them. */
function isBinary(start: Buffer): boolean {
  const head = start.subarray(0, Math.min(1024, start.findLastIndex((byte) => byte !== 0) + 1));
  return head.filter((byte) => byte < 9 || (byte > 13 && byte < 26)).length > head.length / 50;
}

function longestBlock(records: readonly TextRecord[]): Block {
  let best: Block = { width: 1, length: 0 };
  let current = best;
  for (const record of records) {
    if (isBlank(record)) continue;
    const width = record.cells.length;
    current = { width, length: width === current.width ? current.length + 1 : 1 };
    if (width > 1 && current.length > best.length) best = current;
  }
  return best;
}
