import { type Diagnostic, diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import { remember } from "../../base/support/collections.js";
import { offsetOf, ZONE_NAME } from "../delimited/dates.js";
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
  /** A zone that the file states, but which does not settle its offset. */
  readonly unclear?: string;
}

const OFFSET = String.raw`(?:UTC|GMT|[Uu]tc|[Gg]mt)(?: ?[-+−] ?\d[\d:.]*(?<=\d)| \d\d?:\d\d)|(?<!\d)[-+−]\d\d:\d\d`;
const IN_LABEL = new RegExp(String.raw`(?<!\p{L})(?:${OFFSET}|[Uu]tc|UTC|${ZONE_NAME})(?!\p{L})`, "gu");
const IN_TITLE = /^\W*(?:time[ _]?zone|zeitzone|(?:utc|gmt)[ _]offset)\b[\s:=]*(.+)$/i;
/** Three digits may be minutes. */
const TITLE_VALUE = new RegExp(String.raw`^\(?(${OFFSET}|[-+−](?!\d{3}\b)\d[\d:.]*|\w+/[\w/+-]+|\w+)`);
/** Windows writes a zone as `(UTC+01:00) Amsterdam, Berlin`, even in summer. */
const WINDOWS_ZONE = /^\((?:UTC|GMT)[^)]+\) \p{L}/u;

const rulesOf = (text: string): Zone["rules"] => (text.includes("/") ? TimeZone.find(text) : offsetOf(text));

/** What the file states, in the name of a column or in a title row, overrules `--time-zone`. */
export function zoneOf(
  { source: { path }, header: { titles }, options: { timeZone: flag } }: LogTable,
  columns: readonly (Label | undefined)[],
): Zone {
  let assumed: Zone = { rules: undefined, description: "read as UTC" };
  for (const column of columns) {
    for (const { 0: text, index } of `${column?.name} ${column?.unit}`.matchAll(IN_LABEL)) {
      const rules = rulesOf(text);
      if (rules !== undefined) return { rules, description: `in ${text}, as the column's name says` };
      if (flag === undefined && /^\w+ \d/.test(text)) {
        const message = `${path}: the offset \`${text}\` in the time column's name has no sign.`;
        fail("ambiguousTime", message, undefined, "Give it with --time-zone, such as --time-zone=-04:00.");
      }
      // A name may begin with any abbreviation, as `DPT TIME` does.
      if (index > 0) assumed = { ...assumed, unclear: text };
    }
  }
  for (const { cells, line } of titles) {
    const [, value] = IN_TITLE.exec(cells.join(" ").trim()) ?? [];
    if (value === undefined) continue;
    const [, text = ""] = TITLE_VALUE.exec(value) ?? [];
    const zone = { rules: rulesOf(text), description: `in ${text}, as line ${line} says` };
    if (zone.rules !== undefined && !WINDOWS_ZONE.test(value)) return zone;
    if (/^[-:0]+$/.test(value)) continue;
    assumed = { ...(zone.rules === undefined ? assumed : zone), unclear: value.slice(0, 60) };
  }
  return flag === undefined ? assumed : { rules: TimeZone.named(flag), description: `in the zone ${flag}` };
}

/** The zone of a time that names one, such as `Europe/Berlin` or `BST`, in a log whose other times are in `zone`. */
export function withNamedZone(zone: Zone, name: string | undefined): Zone {
  if (name === undefined) return zone;
  const rules = rulesOf(name);
  if (rules !== undefined) return { rules, description: `in ${name}` };
  return zone.rules === undefined ? { ...zone, unclear: name } : zone;
}

/** Rows may be this far out of order without being taken for the repeated hour. */
const JITTER = 10 * MICROS.second;

/** Turns the local times of consecutive rows into UTC. The rows' order tells which pass of a repeated hour each is in. */
export class LocalClock {
  private previous = Number.NaN;
  private step = 0;
  /** The first time, if the clocks showed it twice and no later row has settled which is meant. */
  private doubtful: number | undefined;

  /** The first time that the zone's clocks skipped. */
  private skipped: number | undefined;
  private unclearZone: Zone | undefined;
  private readonly zones = new Map<string, Zone>();

  constructor(private readonly zone: Zone) {}

  /** `name` is the zone that this time states, if it does. */
  toUtc(local: number, name?: string): number {
    const zone = name === undefined ? this.zone : remember(this.zones, name, () => withNamedZone(this.zone, name));
    if (zone.unclear !== undefined) this.unclearZone ??= zone;
    const { rules = 0 } = zone;
    if (typeof rules === "number") return local - rules;
    const instants = rules.instantsOf(local);
    if (instants.length === 0) this.skipped ??= local;
    const [first = rules.toUtc(local), second] = instants;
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
    const { doubtful, skipped, unclearZone } = this;
    const found: Diagnostic[] = [];
    const warn = (message: string, fix: string): number =>
      found.push(diagnostic("assumedTime", `${path} ${message}`, undefined, fix));
    if (unclearZone)
      warn(
        `states the zone \`${unclearZone.unclear}\`, which does not settle its offset. Its times are ${unclearZone.description}.`,
        "Give the zone with --time-zone, such as Europe/London.",
      );
    if (doubtful !== undefined)
      warn(
        `starts at ${formatMoment(doubtful)}, which the clocks showed twice as daylight saving time ended. The first is taken.`,
        "If the second is meant, give its offset, such as --time-zone +01:00.",
      );
    if (skipped !== undefined)
      warn(
        `has the time ${formatMoment(skipped)}, which the zone's clocks skipped as daylight saving time began.`,
        "If the logger's clock is not changed in summer, give its offset, such as --time-zone +01:00.",
      );
    return found;
  }
}
