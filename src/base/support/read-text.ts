// The one place where bytes become text.
import { isAscii } from "node:buffer";
import { readFileSync } from "node:fs";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { utf16fromString } from "@exodus/bytes/utf16.js";
import { fail } from "../diagnostics/diagnostic.js";
import { contentOf } from "./file-bytes.js";
import { reasonOf } from "./files.js";

/** Reads a program or a config: UTF-8, or UTF-16 with a BOM. Other bytes are refused, since a guess could change names. */
export function readText(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new Error(reasonOf(error), { cause: error });
  }
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error("it is not UTF-8 text; save it as UTF-8");
  }
}

/** Encodes new text for a file that `readText` has read, with the encoding and the BOM of its original bytes. */
export function encodedLike(original: Buffer, text: string): Uint8Array {
  const encoding = getBOMEncoding(original);
  const marked = encoding ? `\ufeff${text}` : text;
  if (encoding === "utf-16le") return utf16fromString(marked, "uint8-le");
  return encoding === "utf-16be" ? utf16fromString(marked, "uint8-be") : Buffer.from(marked);
}

export interface Encoding {
  /** A name that `TextDecoder` knows. */
  readonly name: string;
  /** True if the file is not Unicode and nobody named its encoding. Its bytes could as well be of another code page. */
  readonly isAssumed: boolean;
}

const MOST_SAMPLE_BYTES = 2 ** 21;
/** ICU gives UTF-16 this much confidence for any bytes at all. */
const NO_EVIDENCE = 10;

/** The encoding of a data file. A BOM overrules the `stated` one, so that one flag can serve a folder of mixed files. */
export async function encodingOf(path: string, stated?: string): Promise<Encoding> {
  const sample: Buffer[] = [];
  let size = 0;
  for await (const bytes of contentOf(path, { onCut: () => "the pass over the text reports it" })) {
    const known = size === 0 && (getBOMEncoding(bytes)?.toUpperCase() ?? stated);
    if (known) return { name: known, isAssumed: false };
    // The only accent may be in the last line of a gigabyte, so the sample skips the pieces that are plain ASCII.
    if (size > 0 && isAscii(bytes)) continue;
    sample.push(bytes);
    size += bytes.length;
    if (size >= MOST_SAMPLE_BYTES) break;
  }
  if (sample.every((bytes) => isAscii(bytes) && !bytes.includes(0))) return { name: "UTF-8", isAssumed: false };
  const { default: detect } = await import("charset-detector");
  // ICU's first three recognisers are for UTF-8 and UTF-16. The others guess from prose, and are wrong for tables.
  const unicode = detect.DEFAULT_CS_RECOGNIZERS.slice(0, 3);
  // ICU ignores an accent in the very last byte, unless a line break follows it.
  const [best] = detect(Buffer.concat([...sample, Buffer.from("\n")]), unicode);
  const isUnicode = best !== undefined && best.confidence > NO_EVIDENCE;
  return { name: isUnicode ? best.charsetName : "Windows-1252", isAssumed: !isUnicode };
}

/** The text of a data file in pieces, without its BOM. The hooks are those of `contentOf`. */
export async function* textOf(
  path: string,
  { name }: Encoding,
  onRead?: (bytes: number) => void,
  onCut?: () => void,
): AsyncGenerator<string> {
  // A logger that loses power may stop within a character of UTF-16. That half is dropped.
  const isStrict = !new TextDecoder(name).encoding.startsWith("utf-16");
  const decoder = new TextDecoder(name, { fatal: isStrict });
  const decode = (bytes?: Buffer): string => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      const fix = "Save it in UTF-8. For a log or a DBC file, --encoding can name its encoding.";
      return fail("notText", `${path} mixes ${name} with bytes that are not ${name}.`, undefined, fix);
    }
  };
  let isCut = false;
  const noteCut = (): void => {
    isCut = true;
    onCut?.();
  };
  for await (const bytes of contentOf(path, { onRead, onCut: onCut && noteCut })) yield decode(bytes);
  if (isStrict && !isCut) yield decode();
}
