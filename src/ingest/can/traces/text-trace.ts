// Reads a trace that is text, line by line.
import { type Diagnostic, diagnostic, fail } from "../../../base/diagnostics/diagnostic.js";
import { encodingOf, textOf } from "../../../base/support/read-text.js";
import { plural } from "../../../base/support/text.js";
import type { ReadingOptions } from "../../options.js";

const MOST_LINE_MEBIBYTES = 4;

export interface LineReader {
  /** Is shown the first few hundred lines, before any is read. */
  preview(lines: readonly string[]): void;
  /** Returns false if the line should be a frame, and is not understood. `mayBeCut` is set if it has no line end. */
  read(line: string, number: number, mayBeCut: boolean): boolean;
}

/** The lines at a file's start, well enough decoded to tell its format. */
export const firstLinesOf = (firstBytes: Buffer): string[] =>
  firstBytes
    .toString("latin1")
    .replace(/^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)|\0/g, "")
    .split(/[\r\n]+/)
    .map((line) => line.trim());

export const excerptOf = (line: string): string => `\`${line.slice(0, 200).replace(/\s+/g, " ").slice(0, 80)}\``;

/** Gives each line that is not blank to `reader`, trimmed. Returns the warnings about the lines that are left out. */
export async function readLines(
  path: string,
  { encoding, skipBadRows }: ReadingOptions,
  reader: LineReader,
  onRead: (bytes: number) => void,
): Promise<Diagnostic[]> {
  const warnings: Diagnostic[] = [];
  let bad: { count: number; first: string } | undefined;
  let number = 0;
  let rest = "";
  const onCut = (): void => {
    warnings.push(diagnostic("skippedRows", `${path} is cut off. Its frames are read as far as they are whole.`));
  };
  for await (const piece of textOf(path, await encodingOf(path, encoding), onRead, onCut)) {
    // A logger that loses power leaves zeros behind. A last CR is held back, since its LF may start the next piece.
    const lines = (rest + piece.replace(/\0+/g, "\0")).split(/\r\n|\n|\r(?!$)/);
    rest = lines.pop() ?? "";
    if (number === 0) reader.preview(lines);
    for (const whole of lines) {
      number++;
      const line = whole.trim();
      if (line === "" || reader.read(line, number, false)) continue;
      const flaw = `${path}:${number}: ${excerptOf(line)} is not a frame that mda can read.`;
      if (!skipBadRows) fail("malformedRow", flaw, undefined, "To leave out such lines, use --skip-bad-rows.");
      bad ??= { count: 0, first: flaw };
      bad.count++;
    }
    if (rest.length > MOST_LINE_MEBIBYTES * 2 ** 20)
      fail("malformedRow", `${path}:${number + 1}: this line is longer than ${MOST_LINE_MEBIBYTES} MiB.`);
  }
  if (bad) warnings.push(diagnostic("skippedRows", `${bad.first} Left out ${plural(bad.count, "such line")}.`));
  const last = rest.replaceAll("\0", "").replaceAll("\x1a", "");
  if (last.trim() !== "" && !reader.read(last.trim(), number + 1, last.trimEnd() === last))
    warnings.push(diagnostic("skippedRows", `${path}:${number + 1}: the last line is cut short, and is left out.`));
  return warnings;
}

const DIGITS = Int8Array.from({ length: 128 }, (_, code) =>
  "0123456789abcdef".indexOf(String.fromCharCode(code).toLowerCase()),
);

/** The number that the text holds between two positions. It is -1 if there is anything but digits of this base, or nothing. */
export function numberIn(text: string, base: number, from = 0, until = text.length): number {
  let value = until > from ? 0 : -1;
  for (let index = from; index < until; index++) {
    const digit = DIGITS[text.charCodeAt(index)] ?? -1;
    if (digit < 0 || digit >= base) return -1;
    value = value * base + digit;
  }
  return value;
}

/** Puts `count` bytes, one a word, into `bytes`. Returns false if the words are too few, or are not bytes. */
export function readBytes(
  words: readonly string[],
  first: number,
  count: number,
  base: number,
  bytes: Uint8Array,
): boolean {
  if (count < 0 || count > bytes.length) return false;
  for (let index = 0; index < count; index++) {
    const byte = numberIn(words[first + index] ?? "", base);
    if (byte < 0 || byte > 255) return false;
    bytes[index] = byte;
  }
  return true;
}
