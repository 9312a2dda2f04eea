import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { fail } from "../diagnostics/diagnostic.js";
import { reasonOf } from "./files.js";

/** The file's bytes in pieces, up to and including the one at the offset `end`. */
export async function* bytesOf(path: string, end?: number): AsyncGenerator<Buffer> {
  try {
    yield* createReadStream(path, { end });
  } catch (error) {
    fail("unreadableFile", `Cannot read ${path}: ${reasonOf(error)}.`);
  }
}

export const isGzip = (firstBytes: Buffer): boolean => firstBytes[0] === 0x1f && firstBytes[1] === 0x8b;

interface ContentHooks {
  /** Is told how many of the file's own bytes are done. */
  readonly onRead?: (bytes: number) => void;
  /** If this is given, gzip that is cut off is reported to it, and is no error. */
  readonly onCut?: () => void;
}

/** The file's bytes in pieces, inflated if it is compressed with gzip. */
export async function* contentOf(path: string, hooks: ContentHooks): AsyncGenerator<Buffer> {
  let done = 0;
  for await (const bytes of bytesOf(path)) {
    if (done === 0 && isGzip(bytes)) return yield* inflated(path, hooks);
    yield bytes;
    done += bytes.length;
    hooks.onRead?.(done);
  }
}

async function* inflated(path: string, { onRead, onCut }: ContentHooks): AsyncGenerator<Buffer> {
  // A stream that fails drops what it has buffered, so this one buffers nothing.
  const options = { chunkSize: 2 ** 16, readableHighWaterMark: 1 };
  const gunzip = pipeline(createReadStream(path), createGunzip(options), () => "the loop gets any error");
  try {
    for await (const bytes of gunzip) {
      yield bytes;
      onRead?.(gunzip.bytesWritten);
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith("Z_")) throw error;
    if (code !== "Z_BUF_ERROR" || !onCut)
      fail("unreadableFile", `Cannot read ${path}: its gzip is damaged (${message}).`);
    onCut();
  }
}

/** The hash of the file, or of its first `size` bytes. */
export async function hashOf(path: string, algorithm: "sha256" | "md5", size?: number): Promise<string> {
  const hash = createHash(algorithm);
  for await (const bytes of bytesOf(path, size && size - 1)) hash.update(bytes);
  return hash.digest("hex");
}
