import { fail } from "../base/diagnostics/diagnostic.js";
import { isGzip } from "../base/support/file-bytes.js";
import { TRACE_FORMATS } from "./can/formats.js";
import { CSV_FORMAT } from "./csv/format.js";
import type { LogFormat } from "./log-format.js";
import { MDF_FORMAT } from "./mdf/format.js";
import { PARQUET_FORMAT } from "./parquet/format.js";
import { isSilverFile } from "./parquet/silver-files.js";
import { firstBytesOf, otherFormatOf, refuseFormat } from "./signatures.js";

/** The first format that recognises a file reads it. CSV has no signature of its own, so it stays last. */
const LOG_FORMATS: readonly LogFormat[] = [MDF_FORMAT, ...TRACE_FORMATS, PARQUET_FORMAT, CSV_FORMAT];

export const LOG_ENDINGS: readonly string[] = LOG_FORMATS.flatMap(({ endings }) => endings);

/** Files of all kinds have these endings. */
const VAGUE_ENDING = /\.(log|dat|asc)(\.gz)?$/i;

/** Whether a file that was found in a folder is taken for a log. */
export async function isLog(path: string): Promise<boolean> {
  if (!LOG_ENDINGS.some((ending) => path.toLowerCase().endsWith(ending))) return false;
  if (isSilverFile(path)) return false;
  return !VAGUE_ENDING.test(path) || (await formatOf(path).catch(() => CSV_FORMAT)) !== CSV_FORMAT;
}

/** A file's format is told by its first bytes, not by its name. */
export async function formatOf(path: string): Promise<LogFormat> {
  const firstBytes = await firstBytesOf(path);
  if (isGzip(firstBytes)) return gzippedFormatOf(path);
  return LOG_FORMATS.find((format) => format.recognises(firstBytes)) ?? refuseFormat(path, otherFormatOf(firstBytes));
}

async function gzippedFormatOf(path: string): Promise<LogFormat> {
  const firstBytes = await firstBytesOf(path, true);
  const format = LOG_FORMATS.find((each) => each.recognises(firstBytes)) ?? CSV_FORMAT;
  if (format === CSV_FORMAT || format.mayBeGzipped) return format;
  const message = `${path} is compressed with gzip, and mda reads only text in that form.`;
  return fail("notText", message, undefined, "Unpack it first.");
}
