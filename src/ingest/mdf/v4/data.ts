// Finds the blocks that hold a data group's records, or a channel's values of variable length.
import type { Piece } from "../data-stream.js";
import { uint64At } from "../file.js";
import { type Blocks, HEAD_BYTES } from "./blocks.js";

/** A block is inflated as a whole. The standard advises 4 MiB at most. */
const LARGEST_INFLATED = 2 ** 28;
/** Deflate cannot shrink anything more than this. */
const BEST_RATIO = 1032;
const ZIPPED_HEAD_BYTES = 48;
const LATER_COMPRESSIONS = ["Zstandard", "Zstandard", "LZ4", "LZ4"];

export interface Data {
  readonly data: Piece[];
  /** The blocks of invalidation bytes that belong to `data`, if it is stored by columns. 0 stands for none set. */
  invalidationLinks?: number[];
}

export function pieceAt(blocks: Blocks, address: number, isOpenEnded = false): Piece {
  const { file } = blocks;
  const { kind, length } = blocks.head(address);
  if (kind === "DZ") return deflatedPieceAt(blocks, address);
  if (!["DT", "SD", "DV", "DI"].includes(kind)) file.damaged(`a link leads to byte ${address}, where no data begins`);
  const start = address + HEAD_BYTES;
  if (isOpenEnded) return { address: start, length: Math.max(0, file.endOfSpaceAt(address) - start) };
  if (length < HEAD_BYTES) file.damaged(`the ${kind} block at byte ${address} has an impossible length`);
  return { address: start, length: (file.holds(address, length) ? address + length : file.size) - start };
}

function deflatedPieceAt({ file }: Blocks, address: number): Piece {
  const head = file.block(address, ZIPPED_HEAD_BYTES);
  const [method, length, deflatedLength] = [head.readUInt8(26), uint64At(head, 32), uint64At(head, 40)];
  if (method > 1) file.unsupported(`blocks compressed with ${LATER_COMPRESSIONS[method - 2] ?? `method ${method}`}`);
  if (!file.holds(address, ZIPPED_HEAD_BYTES + deflatedLength)) return { address, length: 0 };
  if (length > deflatedLength * BEST_RATIO) file.damaged(`the DZ block at byte ${address} has an impossible length`);
  if (Math.max(length, deflatedLength) > LARGEST_INFLATED)
    file.unsupported("a compressed block of more than 256 MiB", "Save it without compression, or in smaller blocks.");
  const columns = method === 1 ? head.readUInt32LE(28) : 1;
  return { address: address + ZIPPED_HEAD_BYTES, length, deflated: { length: deflatedLength, columns } };
}

/** The addresses in a list of data blocks. If the file is cut off, they end where it does. */
function listedBlocks(blocks: Blocks, first: number, kind: "DL" | "LD", result: Data): number[] {
  const addresses: number[] = [];
  if (kind === "LD") result.invalidationLinks = [];
  blocks.file.unlessLost(() => {
    for (const { links, data } of blocks.list(first, kind)) {
      // The last list of an unfinalised file may have a wrong count, and room for links that were never written.
      const count = kind === "DL" ? links.length - 1 : Math.min(data.readUInt32LE(4), links.length - 1);
      for (let index = 1; index <= count; index++) {
        const link = links[index];
        if (!link) continue;
        addresses.push(link);
        result.invalidationLinks?.push(links[count + index] ?? 0);
      }
    }
  });
  return addresses;
}

/** If the data `isOpenEnded`, the stated length of its last block is wrong, and that block reaches to the next one. */
export function dataAt(blocks: Blocks, link: number, isOpenEnded: boolean): Data {
  const { file } = blocks;
  const result: Data = { data: [] };
  file.unlessLost(() => {
    const first = link !== 0 && blocks.head(link).kind === "HL" ? (blocks.read(link, "HL").links[0] ?? 0) : link;
    if (first === 0) return;
    const { kind } = blocks.head(first);
    const isList = kind === "DL" || kind === "LD";
    const addresses = isList ? listedBlocks(blocks, first, kind, result) : [first];
    for (const [index, address] of addresses.entries()) {
      if (isList) file.claim(address);
      result.data.push(pieceAt(blocks, address, isOpenEnded && index === addresses.length - 1));
    }
  });
  return result;
}
