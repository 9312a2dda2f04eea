import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { remember } from "../../base/support/collections.js";

const decoders = new Map<string, InstanceType<typeof TextDecoder>>();

/** The text in a field, which ends at the first zero. What follows that is whatever the logger's memory held. */
export function textIn(bytes: Buffer, encoding: string): string {
  const name = encoding === "by its mark" ? (getBOMEncoding(bytes) ?? "utf-8") : encoding;
  const text = remember(decoders, name, () => new TextDecoder(name)).decode(bytes);
  const end = text.indexOf("\0");
  // A slice would keep the whole of a long field in memory.
  return end < 0 ? text : structuredClone(text.slice(0, end));
}
