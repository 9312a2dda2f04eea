import { type Diagnostic, diagnostic, fail } from "../../../base/diagnostics/diagnostic.js";
import { chooseOrder, failForOrder } from "../../csv/start.js";
import { isAmbiguous, ordersOf, parseStamp } from "../../delimited/dates.js";
import type { ReadingOptions } from "../../options.js";
import { utcOf } from "./clock.js";
import { excerptOf } from "./text-trace.js";

/** What the lines of an ASC file that have no time say. */
export class AscHeader {
  base: 10 | 16 | undefined;
  /** Each time counts from the event before. */
  isRelative = false;
  /** It is set when a line gives a new start, such as where two files were joined. */
  isNew = true;
  /** In a later part of a split log, the seconds at which the part begins. */
  partStart: string | undefined;
  readonly tags: Record<string, string> = {};
  readonly warnings: Diagnostic[] = [];
  private date: number | undefined;
  private blockDate: number | undefined;

  constructor(
    private readonly path: string,
    private readonly options: ReadingOptions,
  ) {}

  /** Returns false if the line is none that a header has. */
  read(line: string, number: number): boolean {
    const [, word = "", rest = ""] = /^(date|base|begin\s+triggerblock|\/\/)\s*(.*)/is.exec(line) ?? [];
    const keyword = word.toLowerCase();
    if (keyword === "date") {
      [this.date, this.blockDate, this.isNew] = [this.dateIn(rest, number), undefined, true];
    } else if (keyword === "base") {
      const [, base, times] = /^(hex|dec)(?:\s+timestamps\s+(absolute|relative))?/.exec(rest.toLowerCase()) ?? [];
      if (!base) fail("brokenTrace", `${this.path}:${number}: ${excerptOf(line)} names neither hex nor dec.`);
      [this.base, this.isRelative] = [base === "hex" ? 16 : 10, times === "relative"];
    } else if (keyword === "//") this.readComment(rest);
    else if (keyword !== "") this.blockDate ??= this.isNew ? this.dateIn(rest, number) : undefined;
    return keyword !== "" || /^((no )?internal events logged|end\s+triggerblock)/i.test(line);
  }

  private readComment(text: string): void {
    const [, name, value] = /^(version|measurement uuid):?\s+(\S+)$/i.exec(text) ?? [];
    if (name && value) this.tags[name.toLowerCase() === "version" ? "format_version" : "measurement_uuid"] = value;
    this.partStart ??= /^([\d.]+) previous log file/.exec(text)?.[1];
  }

  private dateIn(text: string, number: number): number | undefined {
    // python-can writes 84 milliseconds as `.84`, and Vector's tools always write three digits.
    const padded = text.slice(0, 100).replace(/(?<=:\d\d\.)\d\d?(?!\d)/, (millis) => millis.padStart(3, "0"));
    const english = padded
      .replace("Mär ", "Mar ")
      .replace(/\bvorm\b\.?/i, "am")
      .replace(/\bnachm\b\.?/i, "pm");
    // Some writers put PM after a time of the 24-hour clock.
    const stamp = parseStamp(english.replace(/(?<= (?:1[3-9]|2\d):[\d:.]+) ?pm/i, ""));
    const orders = ordersOf(stamp?.day ?? {});
    const order =
      stamp?.day && isAmbiguous(stamp.day)
        ? (chooseOrder(orders, stamp, this.options.dateOrder) ?? failForOrder(`${this.path}:${number}`, text, orders))
        : orders[0];
    const date = utcOf(stamp, this.options, order);
    if (date === undefined && text !== "" && this.warnings.length === 0)
      this.warnings.push(
        diagnostic("assumedTime", `${this.path}:${number}: ${excerptOf(text)} is not a date that mda can read.`),
      );
    return date;
  }

  /**
   * The moment from which the times count, given whether the first event is `Start of measurement`. For Vector's tools,
   * which write their version, that is the `date`. Others put the time of writing there, and the start on the first block.
   */
  startFor(isFirstEventTheStart: boolean): number | undefined {
    const { date, blockDate } = this;
    if (date === undefined || blockDate === undefined) return date ?? blockDate;
    return isFirstEventTheStart && (blockDate < date || !this.tags.format_version) ? blockDate : date;
  }
}
