import { createHash } from "node:crypto";
import { hashOf } from "../base/support/file-bytes.js";
import { VERSION } from "../base/version.js";
import { dbcArgumentOf, READING_OPTIONS, type ReadingOptions } from "./options.js";

// Hashes of what decides how a log is read, besides its content. When one changes, the log is read again.

export const shortHash = (value: unknown): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 16);

/** Raise this with each change that makes a reader give other samples, so that stored logs are corrected. */
const READER_REVISION = 2;

/** Covers the file's path, which may hold its date, and the readers, which may read the same text better. */
export function readingHash(source: string, options: ReadingOptions): string {
  const given = Object.entries(READING_OPTIONS).flatMap(([name, counts]) => {
    const value = options[name as keyof ReadingOptions];
    return value && counts === "by value" ? [[name, value]] : [];
  });
  return shortHash([VERSION, READER_REVISION, source, given]);
}

/** Covers what the DBC files hold and which bus each is for, but not where they lie. */
export async function dbcHash({ dbc = [] }: ReadingOptions): Promise<string> {
  const files = dbc.map(dbcArgumentOf).map(async ({ bus, path }) => [bus, await hashOf(path, "sha256")]);
  return shortHash(await Promise.all(files));
}
