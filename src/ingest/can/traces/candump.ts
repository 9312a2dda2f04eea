import { fail } from "../../../base/diagnostics/diagnostic.js";
import { parseStamp } from "../../delimited/dates.js";
import { listed } from "../../listed.js";
import type { ReadingOptions } from "../../options.js";
import { emptyFrame, type FrameSink, LARGEST_ID, MOST_DATA_BYTES } from "../frame.js";
import { keepsGrowing, microsOf, TraceClock, utcOf } from "./clock.js";
import { firstLinesOf, type LineReader, numberIn, readBytes, readLines } from "./text-trace.js";
import type { TraceFormat } from "./trace.js";

/** Without a time, only the interface's name tells a frame from a title such as `Sensor 100 [1]`. */
const FRAME_LINE = /^(\([-\d.: ]+\)\s+[\w.-]+|[a-z]*can\d+)\s+([\da-f]{3,8}#|([RT]X \S \S\s+)?[\da-f]{3,8}\s+\[\d+\])/i;
const ERROR_FLAG = 0x20000000;
/** The number of the first bus whose name gives none, or one that is taken. */
const FIRST_OTHER_BUS = 101;

export const isCandump = (firstBytes: Buffer): boolean =>
  firstLinesOf(firstBytes).some((line) => FRAME_LINE.test(line));

/** What candump of Linux's can-utils writes to a log file, or to the screen. */
export const CANDUMP: TraceFormat = {
  async readFrames(path, options, sink, onRead) {
    const reader = new CandumpReader(path, options, sink);
    const warnings = await readLines(path, options, reader, onRead);
    const buses = [...reader.buses].map(([name, bus]) => `${name} is bus ${bus}`);
    const notes = [`A candump trace, in which ${listed(buses, 10)}`];
    if (reader.hasDeltas) notes.push("Each time counts from the frame before, as with candump -td");
    return { start: undefined, notes, warnings: [...reader.clock.warnings, ...warnings] };
  },
};

class CandumpReader implements LineReader {
  readonly clock: TraceClock;
  readonly buses = new Map<string, number>();
  hasDeltas = false;
  private readonly takenBuses = new Set<number>();
  private nextOtherBus = FIRST_OTHER_BUS;
  private readonly frame = emptyFrame();
  private elapsed = 0;
  private isAfterError = false;

  constructor(
    private readonly path: string,
    private readonly options: ReadingOptions,
    private readonly sink: FrameSink,
  ) {
    this.clock = new TraceClock(path, options);
  }

  preview(lines: readonly string[]): void {
    const frames = lines.map((line) => line.trim()).filter((line) => FRAME_LINE.test(line));
    if (frames.length > 0 && !frames.some((line) => line.startsWith("(")))
      fail("notALog", `${this.path} is a candump trace without times.`, undefined, "Record it with candump -l or -ta.");
    // The options -td and -tz both start at 0, and look alike.
    const times = frames.map((line) => microsOf(line.slice(1, line.indexOf(")")))).filter(Number.isFinite);
    // A coarse clock stands still at first, which gives no trend either.
    const movesAtOnce = (times[1] ?? 0) > 0 || times.some((time, index) => time < (times[index - 1] ?? 0));
    this.hasDeltas = times[0] === 0 && movesAtOnce && !keepsGrowing(times);
  }

  read(line: string, number: number): boolean {
    if (!line.startsWith("(")) return this.readRemark(line);
    const close = line.indexOf(")");
    const words = line
      .slice(close + 1)
      .trimStart()
      .split(/\s+/);
    const [name = "", packed = ""] = words;
    const hash = packed.indexOf("#");
    // With -x, the direction and two flags stand before the id.
    const at = packed === "RX" || packed === "TX" ? 4 : 1;
    const idText = hash < 0 ? (words[at] ?? "") : packed.slice(0, hash);
    const id = numberIn(idText, 16);
    const time = this.timeOf(line.slice(1, close).trim());
    if (close < 0 || Number.isNaN(time) || id < 0 || id >= 2 ** 32) return false;
    const isLoggedWell = hash < 0 || words.length === 2 || (words.length === 3 && /^[RT]$/i.test(words[2] as string));
    if (!isLoggedWell) return false;

    this.isAfterError = (id & ERROR_FLAG) !== 0;
    const kind = this.isAfterError
      ? "error"
      : hash < 0
        ? this.readShown(words, at + 1)
        : this.readLogged(packed.slice(hash + 1));
    if (kind === undefined) return false;
    if (kind !== "data") {
      this.sink.skip(`${kind} frame`);
      return true;
    }
    const { frame } = this;
    frame.time = time;
    frame.place = number;
    frame.bus = this.buses.get(name) ?? this.newBus(name);
    frame.id = id & LARGEST_ID;
    frame.isExtended = idText.length > 3;
    this.sink.add(frame);
    return true;
  }

  /** Besides comments, there are the lines in which candump -d reports dropped frames, and -e explains an error. */
  private readRemark(line: string): boolean {
    const [, dropped] = /^DROPCOUNT: dropped (\d+)/.exec(line) ?? [];
    if (dropped) this.sink.skip("dropped frame", Number(dropped));
    return dropped !== undefined || /^(#|\/\/)/.test(line) || (this.isAfterError && /^[a-z-]+(\{.*\})?$/.test(line));
  }

  private timeOf(text: string): number {
    const micros = microsOf(text);
    if (Number.isNaN(micros)) return utcOf(parseStamp(text.slice(0, 40)), this.options) ?? Number.NaN;
    this.elapsed = this.hasDeltas ? this.elapsed + micros : micros;
    return this.clock.at(this.elapsed);
  }

  /** What follows the id's `#`: `0FA0`, `R`, or for CAN FD another `#`, a digit of flags and the data. */
  private readLogged(text: string): "data" | "remote" | "CAN XL" | undefined {
    if (/^r/i.test(text)) return /^r\d?(_[\da-f])?$/i.test(text) ? "remote" : undefined;
    if (text.charAt(2) === ":") return "CAN XL";
    const isFd = text.startsWith("#");
    if (isFd && numberIn(text, 16, 1, 2) < 0) return undefined;
    // Dots may stand between the bytes, and a length code above 8 follows an underscore.
    const digits = text.slice(isFd ? 2 : 0).replace(/\.|_[\da-f]$/gi, "");
    const { frame } = this;
    frame.length = digits.length / 2;
    if (!Number.isInteger(frame.length) || frame.length > MOST_DATA_BYTES) return undefined;
    for (let index = 0; index < frame.length; index++) {
      const byte = numberIn(digits, 16, 2 * index, 2 * index + 2);
      if (byte < 0) return undefined;
      frame.bytes[index] = byte;
    }
    return "data";
  }

  /** What follows the id on the screen: `[2] 0F A0`, or `[2] remote request`. */
  private readShown(words: readonly string[], at: number): "data" | "remote" | undefined {
    const [, digits] = /^\[(\d+)\]$/.exec(words[at] ?? "") ?? [];
    if (digits === undefined) return undefined;
    if (words[at + 1] === "remote") return "remote";
    const length = Number(digits);
    this.frame.length = length;
    const arePairs = words.slice(at + 1, at + 1 + length).every((word) => word.length === 2);
    return arePairs && readBytes(words, at + 1, length, 16, this.frame.bytes) ? "data" : undefined;
  }

  /** Linux counts its interfaces from 0, and the other formats count their buses from 1. */
  private newBus(name: string): number {
    const [digits] = /(?<!\d)\d\d?$/.exec(name) ?? [];
    const own = Number(digits) + 1;
    const bus = digits === undefined || this.takenBuses.has(own) ? this.nextOtherBus++ : own;
    this.takenBuses.add(bus);
    this.buses.set(name, bus);
    return bus;
  }
}
