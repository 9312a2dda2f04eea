import { isAscii } from "node:buffer";
import iconv from "iconv-lite";
import { fail } from "../../base/diagnostics/diagnostic.js";
import { bytesOf } from "../../base/support/file-bytes.js";

export type Encoding = "UTF-8" | "UTF-16LE" | "UTF-16BE" | "Windows-1252";

const OTHER_FORMATS: readonly (readonly [RegExp, string])[] = [
  [/^504b0304/, "a ZIP archive or an Excel workbook"],
  [/^d0cf11e0/, "an Excel workbook"],
  [/^1f8b/, "compressed with gzip"],
  [/^(4d444620202020|556e46696e4d46)/, "an MDF file"],
  [/^50415231/, "a Parquet file"],
  [/^(fffe0000|0000feff)/, "UTF-32"],
];
const EXPORT_FIX = "Save or export it as CSV in UTF-8.";

/** Reads the whole file: its only accent may be in its last line. */
export async function encodingOf(path: string): Promise<Encoding> {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let [isFirst, hasMark, valid, invalid] = [true, false, 0, 0];
  let wasAscii = true;
  for await (const bytes of bytesOf(path)) {
    if (isFirst) {
      const wide = wideEncodingOf(path, bytes);
      if (wide) return wide;
      [isFirst, hasMark] = [false, bytes.toString("hex", 0, 3) === "efbbbf"];
    }
    const isPlain = isAscii(bytes);
    if (!isPlain || !wasAscii) {
      const text = decoder.decode(bytes, { stream: true });
      const replaced = occurrences(text, "\ufffd") - occurrences(bytes.toString("latin1"), "\xef\xbf\xbd");
      invalid += replaced;
      valid += text.replace(/\p{ASCII}+/gu, "").length - replaced;
    }
    wasAscii = isPlain;
  }
  if (decoder.decode() !== "") invalid++;
  if (invalid <= 0) return "UTF-8";
  if (!hasMark && valid < invalid) return "Windows-1252";
  return fail("notText", `${path} mixes UTF-8 with bytes that are not UTF-8.`, undefined, EXPORT_FIX);
}

const occurrences = (text: string, part: string): number => text.split(part).length - 1;

function wideEncodingOf(path: string, start: Buffer): Encoding | undefined {
  const magic = start.toString("hex", 0, 8);
  const [, format] = OTHER_FORMATS.find(([pattern]) => pattern.test(magic)) ?? [];
  if (format) fail("notText", `${path} is ${format}, not delimited text.`, undefined, EXPORT_FIX);
  if (magic.startsWith("fffe")) return "UTF-16LE";
  if (magic.startsWith("feff")) return "UTF-16BE";
  // A logger that loses power leaves zeros at the end.
  const head = start.subarray(0, Math.min(1024, start.findLastIndex((byte) => byte !== 0) + 1));
  const zeros = (parity: number): number => head.filter((byte, index) => byte === 0 && index % 2 === parity).length;
  if (zeros(1) > head.length / 4 && zeros(0) < head.length / 16) return "UTF-16LE";
  if (zeros(0) > head.length / 4 && zeros(1) < head.length / 16) return "UTF-16BE";
  const controls = head.filter((byte) => byte < 9 || (byte > 13 && byte < 26)).length;
  if (controls > head.length / 50) fail("notText", `${path} is binary, not delimited text.`, undefined, EXPORT_FIX);
  return undefined;
}

/** The text as UTF-8, without a byte order mark. `onRead` is told how many of the file's bytes are done. */
export async function* utf8Of(
  path: string,
  encoding: Encoding,
  onRead?: (bytes: number) => void,
): AsyncGenerator<Buffer> {
  const decoder = iconv.getDecoder(encoding);
  let done = 0;
  for await (const bytes of bytesOf(path)) {
    yield Buffer.from(decoder.write(bytes));
    done += bytes.length;
    onRead?.(done);
  }
  yield Buffer.from(decoder.end() ?? "");
}

/** `Â°C` is `°C` that some program read as Windows-1252 and saved again. */
export function withoutMojibake(text: string): string {
  if (!/[ÂÃÎâ]/.test(text)) return text;
  const bytes = iconv.encode(text, "Windows-1252");
  const repaired = bytes.toString("utf8");
  return repaired.includes("\ufffd") || iconv.decode(bytes, "Windows-1252") !== text ? text : repaired;
}
