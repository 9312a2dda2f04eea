import { emptyFrame, FD_LENGTHS, isExtendedKey, keyOf, LARGEST_ID, LARGEST_STANDARD_ID } from "../frame.js";
import { numberIn, readBytes } from "./text-trace.js";
import type { TraceSink } from "./trace.js";

const REMOTE_FLAG = 0x10;

export const isDirection = (word = ""): boolean => word === "Rx" || word === "Tx" || /^(rx|tx|txrq)$/i.test(word);
const isFlag = (word: string | undefined): boolean => word === "0" || word === "1";

/** The key of `1A3` or `18FEF100x`, or -1. */
function keyIn(word: string, base: number): number {
  const isExtended = word.endsWith("x") || word.endsWith("X");
  const id = numberIn(word, base, 0, word.length - Number(isExtended));
  return id < 0 || id > LARGEST_ID ? -1 : keyOf(id, isExtended);
}

/** A line of an ASC file that should be a frame. */
export interface FrameLine {
  /** The first is the time. */
  readonly words: readonly string[];
  readonly time: number;
  readonly number: number;
  /** As the header states it. */
  readonly base: number | undefined;
  readonly mayBeCut: boolean;
}

/** Reads the frames of an ASC file. Its methods return false for a line that they do not understand. */
export class AscFrames {
  private readonly frame = emptyFrame();

  constructor(private readonly sink: TraceSink) {}

  /** `1.5 1 1A3 Rx d 2 0F A0`, perhaps followed by `Length = 0 BitCount = 0 ID = 419`. */
  readClassic(line: FrameLine): boolean {
    const { words, base } = line;
    const [, channel = "", name = "", direction = "", kind = "", code = ""] = words;
    if (direction.length > 2) return this.skip("transmit request");
    if (kind === "r" || kind === "R") return this.skip("remote frame");
    if (kind !== "d" && kind !== "D") return false;
    const stated = numberIn(code, code.length > 1 ? 10 : 16);
    // A classic frame whose code is above 8 has 8 bytes. Some writers give a CAN FD frame in this form, with all its bytes.
    const longer = [stated, FD_LENGTHS[stated] ?? 0].find(
      (each) => each > 8 && numberIn(words[5 + each] ?? "", 16) >= 0 && numberIn(words[6 + each] ?? "", 16) < 0,
    );
    const length = longer ?? Math.min(stated, 8);
    if (!this.readData(line, 6, length, base ?? 16, base === undefined)) return false;

    const bus = numberIn(channel, 10);
    const key = keyIn(name, base ?? 16);
    if (name.charAt(0) <= "9") return this.add(line, bus, key);
    // The word may be a message's name, even if it looks like an id, as EEC1 does.
    const label = words.indexOf("ID", 6 + length);
    if (label > 0 && words[label + 1] === "=") {
      const isCut = line.mayBeCut && label + 3 >= words.length;
      if (!isCut) return this.add(line, bus, keyIn(words[label + 2] ?? "", 10));
    }
    const isId = key >= 0 && (key <= LARGEST_STANDARD_ID || name.endsWith("x"));
    const named = isId ? key : (this.sink.keyOfName(bus, name) ?? key);
    return named >= 0 ? this.add(line, bus, named) : this.skip(`unknown \`${name.slice(0, 64)}\` frame`);
  }

  /** `1.5 CANFD 1 Rx 1A3 Name 1 0 9 12` and 12 bytes, then a duration, a count of bits, flags and more. The name is optional. */
  readFd(line: FrameLine): boolean {
    const { words } = line;
    const [, , channel = "", third = "", fourth = ""] = words;
    const [direction, id] = isDirection(third) ? [third, fourth] : [fourth, third];
    if (!isDirection(direction)) return false;
    if (/^errorframe/i.test(id)) return this.skip("error frame");
    if (direction.length > 2) return this.skip("transmit request");
    const flags = isFlag(words[5]) ? 5 : 6;
    if (!isFlag(words[flags]) || !isFlag(words[flags + 1])) return false;
    const codeWord = words[flags + 2] ?? "";
    const code = numberIn(codeWord, codeWord.length > 1 ? 10 : 16);
    const length = numberIn(words[flags + 3] ?? "", 10);
    if (length === 0 && (code > 0 || Math.max(0, numberIn(words[flags + 6] ?? "", 16)) & REMOTE_FLAG))
      return this.skip("remote frame");
    if (length !== FD_LENGTHS[code] && length !== Math.min(code, 8)) return false;
    // Vector's tools write these lines in hexadecimal even below `base dec`.
    if (!this.readData(line, flags + 4, length, 16, line.base !== 16)) return false;
    return this.add(line, numberIn(channel, 10), keyIn(id, 16));
  }

  /** Where the base is assumed, each byte must have two digits, which decimal ones seldom all have. */
  private readData(
    { words, mayBeCut }: FrameLine,
    first: number,
    length: number,
    base: number,
    isAssumed: boolean,
  ): boolean {
    const end = first + length;
    if (isAssumed && words.slice(first, end).some((word) => word.length !== 2)) return false;
    if (mayBeCut && end === words.length && length > 0 && (words[end - 1] as string).length < (base === 16 ? 2 : 3))
      return false;
    this.frame.length = length;
    return readBytes(words, first, length, base, this.frame.bytes);
  }

  private add({ time, number }: FrameLine, bus: number, key: number): boolean {
    if (bus < 0 || key < 0) return false;
    const { frame } = this;
    frame.time = time;
    frame.place = number;
    frame.bus = bus;
    frame.id = key & LARGEST_ID;
    frame.isExtended = isExtendedKey(key);
    this.sink.add(frame);
    return true;
  }

  private skip(kind: string): true {
    this.sink.skip(kind);
    return true;
  }
}
