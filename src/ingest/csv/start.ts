import { basename, dirname, resolve } from "node:path";
import { fail } from "../../base/diagnostics/diagnostic.js";
import { type DateOrder, parseStamp, type Stamp } from "../delimited/dates.js";
import type { Row } from "../delimited/records.js";
import { MICROS } from "../microseconds.js";
import { parseStart } from "../options.js";
import type { Start } from "./stated-start.js";
import { NAMED_DATE, NUMERIC_DATE, startInTitles } from "./title-start.js";

const CLOCK_IN_NAME =
  String.raw`([01]\d|2[0-3]|\d(?=[-.:]\d\d[-.:]\d\d))([-_.:h]?)([0-5]\d)(?:(?:\3|m)([0-5]\d)(?:\d{3})?|(?!\d|(?![AP]M|[ap]m|Z|UTC|[hm](?!\p{L})|Uhr)\p{L}))` +
  String.raw`(?:[-_ \u202f]?([AP]M|[ap]m)(?!\p{L}))?(?:(?:\.\d+)?(Z|[-_ ]?(?:UTC|GMT)(?:[-+]\d\d?(?:\d\d)?)?|\+\d\d:?\d\d)(?![\p{L}\d]))?`;
/** Eight digits come last unless six more follow them, as they may be a serial number. */
const IN_NAME = [`${NUMERIC_DATE}|${NAMED_DATE}`, String.raw`(?:19|20)\d{6}`].map(
  (date) => String.raw`(?<!\d)(${date})(?:(?:[T_ -]{0,3}| at | um )${CLOCK_IN_NAME})?(?!\d)`,
);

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
    isDoubtful: false,
    stamp: { ...taken.stamp, day: Object.fromEntries(shared), clock: lacksSeconds ? named : taken.stamp.clock },
  };
}

function dateInName(name: string, source: string): Start | undefined {
  const found = IN_NAME.map((pattern) => firstDate(new RegExp(pattern, "gu"), name, source));
  return (
    found.find((start) => start?.stamp.clock !== undefined && /^\d{8}\D?\d{6}/.test(start.text)) ?? found.find(Boolean)
  );
}

function firstDate(pattern: RegExp, name: string, source: string): Start | undefined {
  for (let match = pattern.exec(name); match; match = pattern.exec(name)) {
    const [text, date, hours, , minutes, seconds = "00", half = "", zone = ""] = match;
    const stamp = parseStamp(
      `${date}${hours ? ` ${hours}:${minutes}:${seconds} ${half} ${zone.replace(/^[-_ ]/, "")}` : ""}`,
    );
    if (stamp) return { stamp, text, source, marks: "likely first row" };
    // What only looked like a date, such as `run_12_2024`, may hold the start of one.
    pattern.lastIndex = match.index + 1;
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
