import { fail } from "../../../base/diagnostics/diagnostic.js";
import { hashOf } from "../../../base/support/file-bytes.js";
import { encodingOf, textOf } from "../../../base/support/read-text.js";
import type { Database } from "./database.js";
import { parseDbc } from "./parser.js";

const MOST_MEBIBYTES = 64;
const MOST_KEPT = 32;

/** A folder of logs shares its DBC files, and a large one takes longer to parse than a small log to decode. */
const kept = new Map<string, Database>();

export async function readDbc(path: string, statedEncoding: string | undefined): Promise<Database> {
  const key = JSON.stringify([path, statedEncoding, await hashOf(path, "sha256")]);
  const database = kept.get(key) ?? parseDbc(path, await wholeText(path, statedEncoding));
  if (kept.size >= MOST_KEPT) kept.clear();
  kept.set(key, database);
  return database;
}

async function wholeText(path: string, statedEncoding: string | undefined): Promise<string> {
  const refuseIfLarge = (bytes: number): void => {
    if (bytes > MOST_MEBIBYTES * 2 ** 20)
      fail("unreadableDbc", `${path} is too large: a DBC file may have ${MOST_MEBIBYTES} MiB.`);
  };
  let text = "";
  for await (const piece of textOf(path, await encodingOf(path, statedEncoding), refuseIfLarge)) text += piece;
  return text;
}
