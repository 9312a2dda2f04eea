import type { MdfFile } from "./file.js";

const SIGNATURE = /^(MDF {5}|UnFinMF )\s*\d/;
/** The flags by which an unfinalised file says that the length of its last block of data was never written. */
const WRONG_LENGTHS = 0x4 | 0x10;
/** The flag by which it says the same of the offsets of its values of variable length. */
const WRONG_OFFSETS = 0x40;

/** What the first 64 bytes of a file say, in every version. */
export interface Identification {
  /** Such as `4.10`. */
  readonly version: string;
  readonly program: string;
  /** The logger did not close the file, so its counts of records are wrong. */
  readonly isUnfinalised: boolean;
  readonly isOpenEnded: boolean;
  readonly hasWrongOffsets: boolean;
  /** Only MDF 2 and 3 have these three. */
  readonly isBigEndian: boolean;
  readonly hasVaxFloats: boolean;
  readonly codePage: number;
}

export const isMdf = (firstBytes: Buffer): boolean => SIGNATURE.test(firstBytes.toString("latin1", 0, 16));

export function readIdentification(file: MdfFile): Identification {
  const bytes = file.block(0, 64);
  const textAt = (offset: number): string =>
    bytes
      .toString("latin1", offset, offset + 8)
      .replace(/[^ -~].*/s, "")
      .trim();
  const isBigEndian = bytes.readUInt16LE(24) !== 0;
  const isUnfinalised = textAt(0) === "UnFinMF" || bytes.readUInt16LE(60) !== 0;
  return {
    version: textAt(8),
    program: textAt(16),
    isUnfinalised,
    isOpenEnded: (bytes.readUInt16LE(60) & WRONG_LENGTHS) !== 0,
    hasWrongOffsets: (bytes.readUInt16LE(60) & WRONG_OFFSETS) !== 0,
    isBigEndian,
    hasVaxFloats: bytes.readUInt16LE(26) !== 0,
    codePage: isBigEndian ? bytes.readUInt16BE(30) : bytes.readUInt16LE(30),
  };
}
