import { type Diagnostic, diagnostic } from "../../../base/diagnostics/diagnostic.js";
import { plural } from "../../../base/support/text.js";
import type { ReadingOptions } from "../../options.js";
import { AscFrames, isDirection } from "./asc-frames.js";
import { AscHeader } from "./asc-header.js";
import { keepsGrowing, microsOf, TraceClock } from "./clock.js";
import { excerptOf, firstLinesOf, type LineReader, numberIn, readLines } from "./text-trace.js";
import type { TraceFormat, TraceSink, TraceSummary } from "./trace.js";

const TELLING_LINE =
  /^(base\s+(hex|dec)\b|begin\s+triggerblock|\d+\.\d+\s+(\d+\s+\w+\s+[RT]x\s+[dr]\s|CANFD\s+\d+\s+[RT]x\s))/i;

/** Fewer times since the event before might grow by chance. */
const TELLING_TIMES = 10;

export const isAsc = (firstBytes: Buffer): boolean => firstLinesOf(firstBytes).some((line) => TELLING_LINE.test(line));

/** The text logs of Vector's CANoe and CANalyzer, which many other tools also write. */
export const ASC: TraceFormat = {
  async readFrames(path, options, sink, onRead) {
    const reader = new AscReader(path, options, sink);
    return reader.summary(await readLines(path, options, reader, onRead));
  },
};

class AscReader implements LineReader {
  private readonly header: AscHeader;
  private readonly clock: TraceClock;
  private readonly frames: AscFrames;
  private timesGrow = false;
  private elapsed = 0;
  private untimed: { count: number; first: string } | undefined;

  constructor(
    private readonly path: string,
    options: ReadingOptions,
    private readonly sink: TraceSink,
  ) {
    this.header = new AscHeader(path, options);
    this.clock = new TraceClock(path, options);
    this.frames = new AscFrames(sink);
  }

  preview(lines: readonly string[]): void {
    const times = lines.map((line) => microsOf(line.trim().split(/\s/, 1)[0] ?? "")).filter(Number.isFinite);
    this.timesGrow = new Set(times).size > TELLING_TIMES && keepsGrowing(times);
  }

  read(line: string, number: number, mayBeCut: boolean): boolean {
    const { header, clock } = this;
    const words = line.split(/\s+/);
    const [first = "", second = "", third = "", fourth] = words;
    const written = microsOf(first);
    if (Number.isNaN(written)) return header.read(line, number) || this.readUntimed(words, line, number);
    const isStart = words.length < 6 && /start (of measurement|der messung)/i.test(line);
    if (header.isNew) {
      clock.startAt(header.startFor(isStart));
      [header.isNew, this.elapsed] = [false, 0];
    }
    this.elapsed = written + (header.isRelative && !this.timesGrow ? this.elapsed : 0);
    if (isStart) return true;

    const isFd = second === "CANFD" && (isDirection(fourth) || isDirection(words[4]) || words.length > 12);
    const hasChannel = numberIn(second, 10) >= 0;
    if (isFd || (hasChannel && isDirection(fourth))) {
      const frameLine = { words, time: clock.at(this.elapsed), number, base: header.base, mayBeCut };
      return isFd ? this.frames.readFd(frameLine) : this.frames.readClassic(frameLine);
    }
    const name = hasChannel ? third : second;
    if (mayBeCut || !/^[\p{L}_:/#[]/u.test(name) || (hasChannel && /^[\da-f]+x?$/i.test(name))) return false;
    this.sink.skip(kindOf(name));
    return true;
  }

  /** Comments and texts of test reports may go on over several lines. */
  private readUntimed(words: readonly string[], line: string, number: number): boolean {
    if (words.some(isDirection)) return false;
    this.untimed ??= { count: 0, first: `${this.path}:${number}: ${excerptOf(line)}` };
    this.untimed.count++;
    return true;
  }

  summary(lineWarnings: readonly Diagnostic[]): TraceSummary {
    const { path, header, clock, untimed } = this;
    const warnings = [...header.warnings, ...clock.warnings, ...lineWarnings];
    if (untimed) {
      const message = `${untimed.first} has no time, and is no part of a header. Left out ${plural(untimed.count, "such line")}.`;
      warnings.push(diagnostic("skippedRows", message));
    }
    if (header.isRelative && this.timesGrow) {
      const message = `${path} says \`timestamps relative\`, but its times keep growing, so they are taken to count from its start.`;
      warnings.push(diagnostic("assumedTime", message));
    }
    const base = header.base ? `base ${header.base === 16 ? "hex" : "dec"}` : "taken to be in hexadecimal";
    const start = clock.start === undefined ? undefined : clock.start + (microsOf(header.partStart ?? "") || 0);
    return { start, tags: header.tags, notes: [`A Vector ASC trace, ${base}`], warnings };
  }
}

function kindOf(name: string): string {
  if (/^errorframe/i.test(name)) return "error frame";
  if (/^L(i|\d+)$/.test(name)) return "LIN event";
  if (name === "Fr") return "FlexRay event";
  return `\`${name.slice(0, 30).replace(/:$/, "")}\` event`;
}
