// A BLF file is a series of objects. Most are containers, whose inflated contents are together another such series.

export const SIGNATURE = Buffer.from("LOBJ").readUInt32LE();
/** The part of the header that all objects have: the signature, the header's size and version, the size and the type. */
export const BASE_BYTES = 16;
export const MOST_OBJECT_BYTES = 64 * 2 ** 20;
/** Writers pad objects in different ways, so the next signature is looked for. */
const MOST_PADDING = 7;

/** The object is `size` of the bytes, from `start` on. */
type ObjectHandler = (bytes: Buffer, start: number, size: number) => void;

/** Finds the objects in bytes that come in pieces. */
export class ObjectSeries {
  private pieces: Buffer[] = [];
  private length = 0;
  /** Until this many bytes have come, the next object is not whole. */
  private needed = 0;
  /** Zeros came in place of an object, as when a logger loses power. Only zeros may follow. */
  private hasEndedInZeros = false;

  constructor(
    private readonly onObject: ObjectHandler,
    private readonly refuse: (reason: string) => never,
  ) {}

  add(piece: Buffer): void {
    if (this.hasEndedInZeros) {
      this.expectZeros(piece);
      return;
    }
    this.pieces.push(piece);
    this.length += piece.length;
    if (this.length < this.needed) return;
    const bytes = Buffer.concat(this.pieces);
    const rest = bytes.subarray(this.readObjects(bytes));
    [this.pieces, this.length] = [[rest], rest.length];
  }

  /** Returns where the bytes start that are not used yet. */
  private readObjects(bytes: Buffer): number {
    this.needed = 0;
    for (let position = 0; ; ) {
      let start = position;
      for (; start + BASE_BYTES <= bytes.length && bytes.readUInt32LE(start) !== SIGNATURE; start++) {
        if (start - position < MOST_PADDING) continue;
        this.expectZeros(bytes.subarray(position));
        return bytes.length;
      }
      if (start + BASE_BYTES > bytes.length) return position;
      const size = bytes.readUInt32LE(start + 8);
      if (size < BASE_BYTES || size > MOST_OBJECT_BYTES) this.refuse(`an object claims to have ${size} bytes`);
      if (start + size > bytes.length) {
        this.needed = size;
        return start;
      }
      this.onObject(bytes, start, size);
      position = start + size;
    }
  }

  private expectZeros(bytes: Buffer): void {
    if (bytes.some((byte) => byte !== 0)) this.refuse("an object does not start where the one before it ends");
    this.hasEndedInZeros = true;
  }

  /** The start of an object that has not come to its end. It is empty if there is none. */
  get unfinished(): Buffer {
    const rest = Buffer.concat(this.pieces);
    const start = rest.indexOf("L");
    return rest.subarray(start < 0 ? rest.length : start);
  }
}
