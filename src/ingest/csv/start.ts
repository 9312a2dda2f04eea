import { basename, dirname, resolve } from "node:path";
import { fail } from "../../base/diagnostics/diagnostic.js";
import { type DateOrder, isAmbiguous, ordersOf, parseStamp, type Stamp } from "../delimited/dates.js";
import type { TextRecord } from "../delimited/records.js";
import { parseStart } from "../options.js";

/** When a log starts, as something other than its time column says. */
export interface Start {
  readonly stamp: Stamp;
  readonly text: string;
  /** Where it was found, for messages, such as "the file's name". */
  readonly source: string;
}

const NUMERIC_DATE = String.raw`(?:19|20)\d\d[-_./]\d\d?[-_./]\d\d?|\d\d?[-_./]\d\d?[-_./](?:19|20)\d\d`;
const NAMED_DATE = String.raw`\d{4}[-_ ]\p{L}{3,9}\.?[-_ ]\d\d?|\d\d?[-_. ]+\p{L}{3,9}[-_. ]+\d{4}|\p{L}{3,9} \d\d?,? \d{4}`;
const IN_NAME = new RegExp(
  String.raw`(?<!\d)(${NUMERIC_DATE}|${NAMED_DATE}|(?:19|20)\d{6})(?:[T_ -]{0,3}([01]\d|2[0-3])([-_.:h]?)([0-5]\d)(?:(?:\3|m)([0-5]\d))?(?:[ _]?([AP]M))?)?(?!\d)`,
  "gu",
);
const IN_TITLE = new RegExp(String.raw`(?<![\d.])(${NUMERIC_DATE}|${NAMED_DATE}|\d\d?/\d\d?/\d\d)(?![\d.]\d)`, "gu");
const CLOCK_IN_TITLE = /(?<![\d:])\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M\b|Z|[+-]\d\d:\d\d)?/i;

export const givenStart = (text: string): Start => ({ stamp: parseStart(text), text, source: "--start" });

export function startInName(path: string): Start | undefined {
  return dateInName(basename(path), "the file's name");
}

/** Looks in the file's name, its title rows and its folder's name, in this order. A title may add the time of day. */
export function startAround(path: string, titles: readonly TextRecord[]): Start | undefined {
  const [name, title] = [startInName(path), startInTitles(titles)];
  const day = name?.stamp.day;
  const order = day && !isAmbiguous(day) && ordersOf(day).map((each) => day[each])[0];
  if (
    name &&
    title &&
    name.stamp.clock === undefined &&
    Object.values(title.stamp.day ?? {}).includes(order || Number.NaN)
  )
    return { ...title, stamp: { ...title.stamp, day } };
  return name ?? title ?? dateInName(basename(dirname(resolve(path))), "the folder's name");
}

function dateInName(name: string, source: string): Start | undefined {
  for (const [text, date, hours, , minutes, seconds = "00", half = ""] of name.matchAll(IN_NAME)) {
    const stamp = parseStamp(`${date}${hours ? ` ${hours}:${minutes}:${seconds} ${half}` : ""}`);
    if (stamp) return { stamp, text, source };
  }
  return undefined;
}

function startInTitles(titles: readonly TextRecord[]): Start | undefined {
  // The day of an export, a calibration or a release is not that of the recording.
  const lines = titles
    .map(({ cells, line }) => ({ line, text: cells.join(" ").replace(/\s+/g, " ").trim() }))
    .filter(({ text }) => !/^\W*(export|print|generat|calib|kalib|firmware|version|build|end|stop)/i.test(text));
  for (const { line, text } of lines) {
    for (const [date] of text.matchAll(IN_TITLE)) {
      const clockLine = lines.find((each) => /^\W*((log|start) ?)?(time|zeit|uhrzeit)\b/i.test(each.text));
      const [clock = ""] = CLOCK_IN_TITLE.exec(text) ?? CLOCK_IN_TITLE.exec(clockLine?.text ?? "") ?? [];
      const stamp = parseStamp(`${date} ${clock}`.trim());
      if (stamp) return { stamp, text: date, source: `line ${line}` };
    }
  }
  return undefined;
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
