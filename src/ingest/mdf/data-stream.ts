import { constants, inflateSync } from "node:zlib";
import { at } from "../../base/support/collections.js";
import type { MdfFile } from "./file.js";

/** The content of one block of data. */
export interface Piece {
  /** Undefined for bytes that are not stored, because all are zero. */
  readonly address: number | undefined;
  /** After inflating. */
  length: number;
  /** If `columns` is more than 1, the bytes were laid out in rows of that many, and deflated column by column. */
  readonly deflated?: { readonly length: number; readonly columns: number };
}

/** The bytes of some blocks, as if they were one. It keeps at most one inflated block in memory. */
export class DataStream {
  readonly length: number;
  private readonly starts: number[] = [];
  private inflated: { piece: Piece; bytes: Buffer } | undefined;

  constructor(
    readonly file: MdfFile,
    private readonly pieces: readonly Piece[],
  ) {
    let length = 0;
    for (const piece of pieces) {
      this.starts.push(length);
      length += piece.length;
    }
    this.length = length;
  }

  /** Fills as much of `target` as the stream can, and returns that part. */
  readInto(target: Buffer, position: number): Buffer {
    let filled = 0;
    for (let index = this.indexAt(position); index < this.pieces.length && filled < target.length; index++) {
      const piece = at(this.pieces, index);
      const from = position + filled - at(this.starts, index);
      const part = target.subarray(filled, filled + Math.max(0, piece.length - from));
      if (part.length === 0) continue;
      if (piece.address === undefined) part.fill(0);
      else if (piece.deflated) this.contentOf(piece, piece.address, piece.deflated).copy(part, 0, from);
      else this.file.readInto(part, piece.address + from);
      filled += part.length;
    }
    if (position + filled >= this.length) this.inflated = undefined;
    return target.subarray(0, filled);
  }

  read(position: number, length: number): Buffer {
    return this.readInto(Buffer.allocUnsafe(Math.max(0, Math.min(length, this.length - position))), position);
  }

  private indexAt(position: number): number {
    let [low, high] = [0, this.starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (at(this.starts, middle) <= position) low = middle;
      else high = middle;
    }
    return low;
  }

  private contentOf(piece: Piece, address: number, { length, columns }: NonNullable<Piece["deflated"]>): Buffer {
    if (this.inflated?.piece === piece) return this.inflated.bytes;
    const bytes = this.inflate(this.file.bytes(address, length), piece.length, address);
    this.inflated = { piece, bytes: columns > 1 ? inRows(bytes, columns) : bytes };
    return this.inflated.bytes;
  }

  private inflate(deflated: Buffer, length: number, address: number): Buffer {
    let flaw = `inflates to less than its stated ${length} bytes`;
    try {
      const chunkSize = Math.max(length + 1, constants.Z_MIN_CHUNK);
      const bytes = inflateSync(deflated, { maxOutputLength: length, chunkSize });
      if (bytes.length === length) return bytes;
    } catch (error) {
      flaw = error instanceof RangeError ? `inflates beyond its stated ${length} bytes` : "cannot be inflated";
    }
    return this.file.damaged(`the compressed block at byte ${address} ${flaw}`);
  }
}

/** Undoes a transposition. The bytes that fill no whole row were left in their place. */
function inRows(byColumn: Buffer, columns: number): Buffer {
  const rows = Math.floor(byColumn.length / columns);
  if (rows < 2) return byColumn;
  const result = Buffer.allocUnsafe(byColumn.length);
  const view = new DataView(result.buffer, result.byteOffset, result.length);
  // A few hundred rows at a time stay in the processor's cache, and four columns at a time need a quarter of the writes.
  for (let first = 0; first < rows; first += 256) {
    const count = Math.min(256, rows - first);
    let column = 0;
    for (; column + 4 <= columns; column += 4) {
      let to = first * columns + column;
      for (let from = column * rows + first, end = from + count; from < end; from++, to += columns) {
        const low = (byColumn[from] as number) | ((byColumn[from + rows] as number) << 8);
        const high = (byColumn[from + 2 * rows] as number) | ((byColumn[from + 3 * rows] as number) << 8);
        view.setInt32(to, low | (high << 16), true);
      }
    }
    for (; column < columns; column++)
      for (let row = first; row < first + count; row++)
        result[row * columns + column] = byColumn[column * rows + row] as number;
  }
  byColumn.copy(result, rows * columns, rows * columns);
  return result;
}
