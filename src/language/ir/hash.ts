import { hash } from "node:crypto";
import { crc32 } from "node:zlib";

/** This is part of every stored hash, so changing it makes every user recompute everything. */
const CANONICAL_FORM = "mda/1";

export type Canonical = string | number | boolean | null | readonly Canonical[];

const sha256 = (form: Canonical): string => hash("sha256", JSON.stringify(form));

/** JSON would turn an infinite bin edge into null. */
export const canonicalNumbers = (numbers: readonly number[]): string[] => numbers.map(String);

export function digest(...form: Canonical[]): string {
  return sha256(form).slice(0, 32);
}

/** A hash as it is stored: the first 8 bytes of SHA-256, signed. */
export function storedHash(...form: Canonical[]): bigint {
  return BigInt.asIntN(64, BigInt(`0x${sha256([CANONICAL_FORM, ...form]).slice(0, 16)}`));
}

/** The CRC32 of the UTF-8 name, with the top bit cleared. */
export const idOfName = (name: string): number => crc32(name) & 0x7fffffff;
