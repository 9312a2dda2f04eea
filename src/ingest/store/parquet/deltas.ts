import { varint, zigzag } from "./thrift.js";

const BLOCK = 256;
const MINIBLOCKS = 8;
const MINIBLOCK = BLOCK / MINIBLOCKS;
/** With the 7 bits that may be waiting, this many still fit in a 32-bit integer. */
const BITS_AT_ONCE = 24;

/** The numbers of a block must lie closer together than this, or a double could not hold their differences' spread. */
export const WIDEST_SPREAD = 2 ** 52;

const deltas = new Float64Array(BLOCK);

/** Whole numbers in Parquet's encoding DELTA_BINARY_PACKED. Times at a steady rate take next to no room in it. */
export function deltaEncoded(numbers: Float64Array): Uint8Array {
  const out = Buffer.allocUnsafe(8 * (numbers.length + BLOCK));
  const head = [
    ...[BLOCK, MINIBLOCKS, numbers.length].flatMap((each) => varint(BigInt(each))),
    ...zigzag(numbers[0] ?? 0),
  ];
  out.set(head);
  let end = head.length;
  for (let from = 1; from < numbers.length; from += BLOCK) end = writeBlock(numbers, from, out, end);
  return out.subarray(0, end);
}

/** Returns the position after the block. */
function writeBlock(numbers: Float64Array, from: number, out: Buffer, position: number): number {
  const count = Math.min(BLOCK, numbers.length - from);
  let [least, most] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (let index = 0; index < count; index++) {
    const delta = (numbers[from + index] as number) - (numbers[from + index - 1] as number);
    deltas[index] = delta;
    if (delta < least) least = delta;
    if (delta > most) most = delta;
  }
  let end = position;
  for (const byte of zigzag(least)) out[end++] = byte;
  const widths = end;
  while (end < widths + MINIBLOCKS) out[end++] = 0;
  if (least === most) return end;
  deltas.fill(least, count);
  for (let first = 0; first < count; first += MINIBLOCK) {
    let largest = least;
    for (let index = first; index < first + MINIBLOCK; index++)
      if ((deltas[index] as number) > largest) largest = deltas[index] as number;
    const width = bitsOf(largest - least);
    out[widths + first / MINIBLOCK] = width;
    end = pack(first, least, width, out, end);
  }
  return end;
}

const bitsOf = (value: number): number => (value < 2 ** 32 ? 32 - Math.clz32(value) : 64 - Math.clz32(value / 2 ** 32));

/** Writes one miniblock, the lowest bits first. Returns the position after it. */
function pack(first: number, least: number, width: number, out: Buffer, position: number): number {
  let end = position;
  let waiting = 0;
  let bits = 0;
  for (let index = first; index < first + MINIBLOCK; index++) {
    let rest = (deltas[index] as number) - least;
    for (let left = width; left > 0; left -= BITS_AT_ONCE) {
      waiting |= (rest & (2 ** BITS_AT_ONCE - 1)) << bits;
      bits += Math.min(left, BITS_AT_ONCE);
      rest /= 2 ** BITS_AT_ONCE;
      for (; bits >= 8; bits -= 8) {
        out[end++] = waiting;
        waiting >>>= 8;
      }
    }
  }
  return end;
}
