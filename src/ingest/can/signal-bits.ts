import type { Signal } from "./dbc/database.js";

const WORD = 2 ** 32;
const floatBytes = new DataView(new ArrayBuffer(8));

/** Up to 32 consecutive bits of a frame. */
class Field {
  private readonly byte: number;
  private readonly shift: number;
  private readonly unused: number;

  /** `first` counts from the lowest bit of the first byte if little-endian, and from its highest bit if big-endian. */
  constructor(
    first: number,
    bits: number,
    private readonly isBigEndian: boolean,
  ) {
    this.byte = Math.floor(first / 8);
    this.shift = first % 8;
    this.unused = 32 - bits;
  }

  /** The bits, at the top of a word. */
  private word(data: DataView, start: number): number {
    const { shift } = this;
    const position = start + this.byte;
    const fifth = data.getUint8(position + 4);
    if (this.isBigEndian) return (data.getInt32(position) << shift) | (fifth >> (8 - shift));
    // JavaScript would take a shift by 32 for none, so this one is made in two steps.
    return ((data.getInt32(position, true) >>> shift) | ((fifth << 24) << (8 - shift))) << this.unused;
  }

  read(data: DataView, start: number, isSigned: boolean): number {
    const word = this.word(data, start);
    return isSigned ? word >> this.unused : word >>> this.unused;
  }
}

/** Takes a signal's raw value from a frame's data. */
export class SignalBits {
  /** A shorter frame does not hold the whole signal. */
  readonly bytesNeeded: number;
  /** Whether an integer has been read that a double cannot hold. */
  hasRounded = false;
  private readonly low: Field;
  /** The bits above the lowest 32. */
  private readonly high: Field | undefined;
  private readonly isSigned: boolean;
  private readonly isFloat: boolean;

  static canRead({ bits, isFloat }: Signal): boolean {
    return isFloat ? bits === 32 || bits === 64 : bits <= 64;
  }

  constructor({ startBit, bits, isBigEndian, isSigned, isFloat }: Signal) {
    const first = isBigEndian ? startBit - (startBit % 8) + 7 - (startBit % 8) : startBit;
    const highBits = Math.max(0, bits - 32);
    this.bytesNeeded = Math.ceil((first + bits) / 8);
    this.low = new Field(isBigEndian ? first + highBits : first, bits - highBits, isBigEndian);
    this.high = highBits > 0 ? new Field(isBigEndian ? first : first + 32, highBits, isBigEndian) : undefined;
    this.isSigned = isSigned;
    this.isFloat = isFloat;
  }

  /** The frame's data start at `start`. */
  read(data: DataView, start: number): number {
    const { high, isSigned } = this;
    const low = this.low.read(data, start, isSigned && !high);
    if (this.isFloat) {
      floatBytes.setInt32(4, low);
      if (!high) return floatBytes.getFloat32(4);
      floatBytes.setInt32(0, high.read(data, start, false));
      return floatBytes.getFloat64(0);
    }
    if (!high) return low;
    const upper = high.read(data, start, isSigned) * WORD;
    const whole = upper + low;
    if (whole - upper !== low) this.hasRounded = true;
    return whole;
  }
}
