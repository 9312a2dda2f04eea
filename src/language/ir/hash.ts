import crypto from "node:crypto";

/** Enters every stored hash. Raising it makes every user recompute everything. */
const CANONICAL_FORM = "mda/1";

export type Canonical = string | number | boolean | null | readonly Canonical[];

/** `crypto.hash` is much the faster for short texts, but is missing before Node 20.12. */
function sha256(form: Canonical): string {
  const text = JSON.stringify(form);
  return crypto.hash?.("sha256", text) ?? crypto.createHash("sha256").update(text).digest("hex");
}

/** JSON would turn an infinite bin edge into null. */
export const canonicalNumbers = (numbers: readonly number[]): string[] => numbers.map(String);

export function digest(...form: Canonical[]): string {
  return sha256(form).slice(0, 32);
}

/** A hash as it is stored: the first 8 bytes of SHA-256, signed. */
export function storedHash(...form: Canonical[]): bigint {
  return BigInt.asIntN(64, BigInt(`0x${sha256([CANONICAL_FORM, ...form]).slice(0, 16)}`));
}

/** The CRC32 of the UTF-8 name with the top bit cleared. `zlib.crc32` is missing before Node 20.15. */
export function idOfName(name: string): number {
  let crc = -1;
  for (const byte of Buffer.from(name)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc & 0x7fffffff;
}
