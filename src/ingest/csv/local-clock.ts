import { type Diagnostic, diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import { offsetOf } from "../delimited/dates.js";
import { formatMoment, MICROS } from "../microseconds.js";
import { TimeZone } from "../time-zone.js";
import type { LogTable } from "./log-table.js";
import type { Label } from "./units.js";

/** The zone of the times in a log that state no offset themselves. */
export interface Zone {
  /** Such as "read as UTC". */
  readonly description: string;
  /** Microseconds ahead of UTC, or the zone's rules. Undefined if nothing says, so that UTC is assumed. */
  readonly rules: number | TimeZone | undefined;
}

const OFFSET = String.raw`(?:UTC|GMT|[Uu]tc|[Gg]mt)(?: ?[-+]\d\d?(?::?\d\d)?| \d\d?:\d\d)`;
const IN_LABEL = new RegExp(String.raw`(?<![\p{L}])(?:${OFFSET}|[Uu]tc|UTC|GMT|[A-Z]{2,3}[TZ])(?![\p{L}])`, "gu");
const IN_TITLE = /^\W*(?:time[ _]?zone|zeitzone|(?:utc|gmt)[ _]offset)\b[\s:=]*\(?(.*)$/i;

/** What the file states, in the name of a column or in a title row, overrules `--time-zone`. */
export function zoneOf(
  { source: { path }, header: { titles }, options: { timeZone: flag } }: LogTable,
  columns: readonly (Label | undefined)[],
): Zone {
  for (const column of columns) {
    for (const [text] of `${column?.name} ${column?.unit}`.matchAll(IN_LABEL)) {
      const rules = offsetOf(text);
      if (rules !== undefined) return { rules, description: `in ${text}, as the column's name says` };
      if (flag === undefined && /\d/.test(text)) {
        const message = `${path}: the offset \`${text}\` in the time column's name has no sign.`;
        fail("ambiguousTime", message, undefined, "Give it with --time-zone, such as --time-zone=-04:00.");
      }
    }
  }
  for (const { cells, line } of titles) {
    const [, value = ""] = IN_TITLE.exec(cells.join(" ").trim()) ?? [];
    const [text = ""] = new RegExp(String.raw`^(?:${OFFSET}|[+-]\d\d?(?::?\d\d)?(?![\d.,])|[\w/]+)`).exec(value) ?? [];
    const rules = text.includes("/") ? TimeZone.find(text) : offsetOf(text);
    if (rules !== undefined) return { rules, description: `in ${text}, as line ${line} says` };
  }
  if (flag === undefined) return { rules: undefined, description: "read as UTC" };
  return { rules: TimeZone.named(flag), description: `in the zone ${flag}` };
}

/** Rows may be this far out of order without being taken for the repeated hour. */
const JITTER = 10 * MICROS.second;

/** Turns the local times of consecutive rows into UTC. The rows' order tells which pass of a repeated hour each is in. */
export class LocalClock {
  private previous = Number.NaN;
  private step = 0;
  /** The first time, if the clocks showed it twice and no later row has settled which is meant. */
  private doubtful: number | undefined;

  constructor(private readonly zone: Zone) {}

  toUtc(local: number): number {
    const { rules = 0 } = this.zone;
    if (typeof rules === "number") return local - rules;
    const [first = rules.toUtc(local), second] = rules.instantsOf(local);
    const instant = second === undefined ? first : this.choose(first, second);
    if (second !== undefined && Number.isNaN(this.previous)) this.doubtful = local;
    if (instant === second) this.doubtful = undefined;
    this.step = instant - this.previous || 0;
    this.previous = instant;
    return instant;
  }

  private choose(first: number, second: number): number {
    const { previous, step } = this;
    // A log with a row for each hour shows the same time twice in a row.
    const leeway = Math.abs(step) === second - first ? -1 : JITTER;
    if (step < -JITTER) return second <= previous + leeway ? second : first;
    return first < previous - leeway ? second : first;
  }

  warnings(path: string): Diagnostic[] {
    if (this.doubtful === undefined) return [];
    const message = `${path} starts at ${formatMoment(this.doubtful)}, which the clocks showed twice as daylight saving time ended. The first is taken.`;
    return [
      diagnostic(
        "assumedTime",
        message,
        undefined,
        "If the second is meant, give its offset, such as --time-zone +01:00.",
      ),
    ];
  }
}
