import { createHash } from "node:crypto";

/** Enters every stored hash. Raising it makes every user recompute everything. */
const CANONICAL_FORM = "mda/1";

export type Canonical = string | number | boolean | null | readonly Canonical[];

const sha256 = (form: Canonical): Buffer => createHash("sha256").update(JSON.stringify(form)).digest();

/** JSON would turn an infinite bin edge into null. */
export const canonicalNumbers = (numbers: readonly number[]): string[] => numbers.map(String);

export function digest(...form: Canonical[]): string {
  return sha256(form).toString("hex", 0, 16);
}

/** A hash as it is stored: the first 8 bytes of SHA-256, signed. */
export function storedHash(...form: Canonical[]): bigint {
  return sha256([CANONICAL_FORM, ...form]).readBigInt64BE();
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
