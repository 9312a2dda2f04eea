import { basename, dirname, resolve } from "node:path";
import { fail } from "../../base/diagnostics/diagnostic.js";
import { type DateOrder, parseStamp, type Stamp } from "../delimited/dates.js";
import type { Row } from "../delimited/records.js";
import { MICROS } from "../microseconds.js";
import { parseStart } from "../options.js";

/** When a log starts, as something other than its time column says. */
export interface Start {
  readonly stamp: Stamp;
  readonly text: string;
  /** Where it was found, for messages, such as "the file's name". */
  readonly source: string;
  /** Which moment of a log that counts its time this is. Where that is only likely, a wrong guess is warned of. */
  readonly marks: "first row" | "likely first row" | "zero" | "likely zero";
  /** Another date that was found, and is not taken. */
  readonly overruled?: Start;
}

const NUMERIC_DATE = String.raw`(?:19|20)\d\d[-_./]\d\d?[-_./]\d\d?|\d\d?[-_./]\d\d?[-_./](?:19|20)\d\d`;
const NAMED_DATE = String.raw`\d{4}[-_ ]\p{L}{3,9}\.?[-_ ]\d\d?|\d\d?[-_. ]+\p{L}{3,9}[-_. ]+\d{4}|\p{L}{3,9}\.?[-_ ]\d\d?(?:st|nd|rd|th)?[-_, ]{1,2}\d{4}`;
const IN_NAME = new RegExp(
  String.raw`(?<!\d)(${NUMERIC_DATE}|${NAMED_DATE}|(?:19|20)\d{6})(?:[T_ -]{0,3}([01]\d|2[0-3])([-_.:h]?)([0-5]\d)(?:(?:\3|m)([0-5]\d))?(?:[-_ ]?([AP]M))?)?(?!\d)`,
  "gu",
);
const IN_TITLE = new RegExp(
  String.raw`(?<![\d.])(${NUMERIC_DATE}|${NAMED_DATE}|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d(?= \d\d?:)|(?:19|20)\d{6}(?= \d\d:))(?![\d.]\d)`,
  "gu",
);
const CLOCK_IN_TITLE =
  /(?<![\d:])\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M\b)?(?: ?\(?(?:(?:UTC|GMT) ?[+-]\d\d?(?::?\d\d)?|[+-]\d\d:?\d\d(?![\d:])|Z\b|UTC\b|GMT\b|[A-Z]{2,3}[TZ]\b))?/i;
/** As Java and C write it: `Tue Mar 05 10:00:00 EST 2024`. */
const YEAR_LAST = /(\p{L}{3} +\d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})\b/u;

export const givenStart = (text: string): Start => ({
  stamp: parseStart(text),
  text,
  source: "--start",
  marks: "first row",
});

export function startInName(path: string): Start | undefined {
  return dateInName(basename(path), "the file's name");
}

/** Looks in the title rows, the file's name and its folder's name, in this order. Each may add to what another says. */
export function startAround(path: string, titles: readonly Row[]): Start | undefined {
  const [name, title] = [startInName(path), startInTitles(titles)];
  if (!name || !title) return name ?? title ?? dateInName(basename(dirname(resolve(path))), "the folder's name");
  const days = Object.values(name.stamp.day ?? {});
  const shared = Object.entries(title.stamp.day ?? {}).filter(([, day]) => day !== undefined && days.includes(day));
  // A date in a title that does not say what it is of may be that of anything.
  if (shared.length === 0) return title.isLabelled ? { ...title, overruled: name } : { ...name, overruled: title };
  const [own, named] = [title.stamp.clock, name.stamp.clock];
  const lacksSeconds = own !== undefined && named !== undefined && own === named - (named % MICROS.minute);
  const taken = named !== undefined && (own === undefined || !title.isLabelled) ? name : title;
  return {
    ...taken,
    stamp: { ...taken.stamp, day: Object.fromEntries(shared), clock: lacksSeconds ? named : taken.stamp.clock },
  };
}

function dateInName(name: string, source: string): Start | undefined {
  const pattern = new RegExp(IN_NAME);
  for (let match = pattern.exec(name); match; match = pattern.exec(name)) {
    const [text, date, hours, , minutes, seconds = "00", half = ""] = match;
    const stamp = parseStamp(`${date}${hours ? ` ${hours}:${minutes}:${seconds} ${half}` : ""}`);
    if (stamp) return { stamp, text, source, marks: "likely first row" };
    // What only looked like a date, such as `run_12_2024`, may hold the start of one.
    pattern.lastIndex = match.index + 1;
  }
  return undefined;
}

const SAYS_START = /start|begin/i;
const SAYS_RECORDING = /^\W*(?:\p{L}+\W+)?(?:date|datum|time|zeit|log\b|record|captur|acqui|creat|aufzeich|mess)/iu;

function startInTitles(titles: readonly Row[]): (Start & { isLabelled: boolean }) | undefined {
  // The day of an export, a calibration or a release is not that of the recording.
  const lines = titles
    .map(({ cells, line }) => ({ line, text: cells.join(" ").replace(/\s+/g, " ").trim().slice(0, 1000) }))
    .map(({ line, text }) => ({ line, text: text.replace(/today'?s date:? \S+/i, "").replace(YEAR_LAST, "$1 $3 $2") }))
    .filter(({ text }) => !/^\W*(export|print|generat|calib|kalib|firmware|version|build|end|stop)/i.test(text));
  const clockLine = lines.find((each) => /^\W*((log|start) ?)?(time|zeit|uhrzeit)\b/i.test(each.text));
  const found = lines.flatMap(({ line, text }) =>
    [...text.matchAll(IN_TITLE)].flatMap(({ 0: date, index }) => {
      const [clock = ""] = CLOCK_IN_TITLE.exec(text) ?? CLOCK_IN_TITLE.exec(clockLine?.text ?? "") ?? [];
      const stamp =
        parseStamp(`${date} ${clock.replace("(", "")}`.trim()) ??
        parseStamp(`${date} ${clock.replace(/ ?\(?[a-z]{3,}$/i, "")}`);
      const label = text.slice(0, index);
      const isLabelled =
        SAYS_START.test(label) ||
        SAYS_RECORDING.test(label) ||
        !/\p{L}/u.test(label.replace(/^\W*\p{L}+(day|tag)\b/iu, ""));
      return stamp?.day ? [{ stamp, text: date, source: `line ${line}`, marks: marksOf(label), isLabelled }] : [];
    }),
  );
  return found.find(({ marks }) => marks.endsWith("zero")) ?? found.find(({ isLabelled }) => isLabelled) ?? found[0];
}

function marksOf(label: string): Start["marks"] {
  if (SAYS_START.test(label)) return /acquisition/i.test(label) ? "zero" : "likely zero";
  return /captur/i.test(label) ? "first row" : "likely first row";
}

/** Chooses among the orders in which all dates are valid. Undefined if nothing settles it. */
export function chooseOrder(
  orders: readonly DateOrder[],
  { isDotted }: Stamp,
  stated: DateOrder | undefined,
): DateOrder | undefined {
  if (orders.length === 1) return orders[0];
  return orders.find((order) => order === stated) ?? orders.find((order) => isDotted && order === "dmy");
}

export function failForOrder(location: string, text: string, orders: readonly DateOrder[]): never {
  const choices = { dmy: "dmy (day first)", mdy: "mdy (month first)", ymd: "ymd (year first)" };
  const fix = `Say which with --date-order ${orders.map((order) => choices[order]).join(" or ")}.`;
  return fail(
    "ambiguousTime",
    `${location}: the date \`${text}\` is ambiguous: which is the day, and which the month?`,
    undefined,
    fix,
  );
}
