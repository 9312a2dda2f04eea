import { fail } from "../base/diagnostics/diagnostic.js";
import { bytesOf, contentOf } from "../base/support/file-bytes.js";

/** Files that people mistake for CSV, by their first bytes in hexadecimal. */
const NOT_TEXT: readonly (readonly [signature: RegExp, description: string])[] = [
  [/^504b0304/, "a ZIP archive or an Excel workbook"],
  [/^d0cf11e0/, "an Excel workbook"],
  [/^1f8b/, "compressed with gzip"],
  [/^50415231/, "a Parquet file"],
  [/^(fffe0000|0000feff)/, "UTF-32"],
];

/** The first kilobyte of a file, or of what it holds in gzip. It tells the format. */
export async function firstBytesOf(path: string, isUnzipped = false): Promise<Buffer> {
  const pieces = isUnzipped ? contentOf(path, { onCut: () => "a later pass reports it" }) : bytesOf(path, 1023);
  for await (const bytes of pieces) return bytes.subarray(0, 1024);
  return Buffer.alloc(0);
}

/** Says what the file is, if its first bytes are those of a well-known format other than delimited text. */
export const otherFormatOf = (firstBytes: Buffer): string | undefined =>
  NOT_TEXT.find(([signature]) => signature.test(firstBytes.toString("hex", 0, 8)))?.[1];

export function refuseFormat(path: string, description = "binary"): never {
  return fail(
    "notText",
    `${path} is ${description}, not delimited text.`,
    undefined,
    "Save or export it as CSV in UTF-8.",
  );
}
