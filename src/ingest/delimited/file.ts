import { type Encoding, encodingOf, utf8Of } from "./encoding.js";
import { isBlank, MEBIBYTE, type Place, RecordParser, type TextRecord } from "./records.js";

/** In a tie the earlier wins: commas also stand in numbers and names. */
export const DELIMITERS = { tab: "\t", semicolon: ";", comma: ",", bar: "|" } as const;

/** Enough for a few rows of thousands of columns, or for a long preamble. */
const SAMPLE = { bytes: 4 * MEBIBYTE, lines: 1500 };

/** The longest stretch of records with one number of cells above 1. Blank records do not interrupt it. */
export interface Block {
  readonly width: number;
  readonly length: number;
}

interface RecordOptions {
  readonly keepsRaw?: boolean;
  readonly onRead?: (bytes: number) => void;
  /** With this, a last line that ends within quotes is no error. */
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
    readonly block: Block,
    /** Throws if the sample ends early because its lines are long. Call it before saying that the file lacks a part. */
    readonly refuseLongStart: (part: string) => void,
  ) {}

  static async open(path: string, delimiter?: string): Promise<DelimitedFile> {
    const encoding = await encodingOf(path);
    const { bytes, isWhole } = await startOf(path, encoding);
    const [hint = "", hinted] = /^"?sep=(.)"?[,;\t]*(?:\r\n|\n|\r)/i.exec(bytes.toString("utf8", 0, 200)) ?? [];
    const first = { line: hint ? 2 : 1, offset: Buffer.byteLength(hint) };
    const given = delimiter ?? hinted;
    const present = Object.values(DELIMITERS).filter((each) => each === "," || bytes.includes(each));
    const readings = (given ? [given] : present).map((each) => {
      const parser = new RecordParser(path, each, first, true);
      const sample = [...parser.parsePiece(bytes.subarray(first.offset)), ...(isWhole ? parser.parsePiece() : [])];
      const refuseLongStart = (part: string): void => {
        const limit = `${part} must end within the first ${SAMPLE.bytes / MEBIBYTE} MiB of a file`;
        if (!isWhole && bytes.length > SAMPLE.bytes) parser.refuseLength(`this line is too long: ${limit}`);
      };
      return { parser, file: new DelimitedFile(path, encoding, each, sample, longestBlock(sample), refuseLongStart) };
    });
    const best = readings.reduce((a, b) => (b.file.block.length > a.file.block.length ? b : a));
    if (best.file.sample.length < 2) best.parser.check();
    if (best.file.sample.every(isBlank)) best.file.refuseLongStart("the header");
    return best.file;
  }

  /** The records from `first` on, a few hundred at a time. */
  async *records(first: Place, { keepsRaw = false, onRead, onCut }: RecordOptions): AsyncGenerator<TextRecord[]> {
    const parser = new RecordParser(this.path, this.delimiter, first, keepsRaw);
    let toSkip = first.offset;
    for await (const bytes of utf8Of(this.path, this.encoding, onRead)) {
      if (toSkip < bytes.length) yield parser.parsePiece(bytes.subarray(Math.max(0, toSkip)));
      parser.check();
      toSkip -= bytes.length;
    }
    yield parser.parsePiece();
    if (onCut && parser.cutLine !== undefined) onCut(parser.cutLine);
    else parser.check();
  }
}

async function startOf(path: string, encoding: Encoding): Promise<{ bytes: Buffer; isWhole: boolean }> {
  const parts: Buffer[] = [];
  let [size, lines] = [0, 0];
  for await (const bytes of utf8Of(path, encoding)) {
    if (bytes.length > 0 && (size > SAMPLE.bytes || lines > SAMPLE.lines))
      return { bytes: Buffer.concat(parts), isWhole: false };
    parts.push(bytes);
    size += bytes.length;
    lines += bytes.toString("latin1").split(/\r\n|\n|\r/).length - 1;
  }
  return { bytes: Buffer.concat(parts), isWhole: true };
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
