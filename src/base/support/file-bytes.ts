import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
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

/** The hash of the file, or of its first `size` bytes. */
export async function hashOf(path: string, algorithm: "sha256" | "md5", size?: number): Promise<string> {
  const hash = createHash(algorithm);
  for await (const bytes of bytesOf(path, size && size - 1)) hash.update(bytes);
  return hash.digest("hex");
}
