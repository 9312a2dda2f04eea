import { indexes } from "../../base/support/collections.js";
import { MICROS } from "../microseconds.js";

export const DATE_ORDERS = ["dmy", "mdy", "ymd"] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

/** Midnight in microseconds since the epoch, for each order in which the text is a date. */
export type Day = Readonly<Partial<Record<DateOrder, number>>>;

/** A date, a time of day, or both. */
export interface Stamp {
  readonly day: Day | undefined;
  /** Its parts are joined by dots, which put the day first. */
  readonly isDotted: boolean;
  /** Microseconds since midnight. */
  readonly clock: number | undefined;
  /** If the time has only two parts, such as 12:30, its microseconds when it is read as minutes and seconds. */
  readonly asMinutes: number | undefined;
  /** Microseconds ahead of UTC. */
  readonly offset: number | undefined;
  /** A zone that it states, if that gives no offset by itself: `BST` or `Europe/Berlin`. */
  readonly zone?: string;
}

const CLOCK =
  /(?<!\d)(\d{1,3}):(\d\d?)(?::(\d\d?)(?::(\d{3}))?)?(?:[.,](\d+))?(?!\d)\s*(?:([ap])(?:\.\s?)?m\b\.?)?\s*(z\b|(?:\(?(?:utc|gmt))?\s?[-+−]\d\d?(?::?\d\d)?\b|utc|gmt|(?:[ecmp][sd]t|[cew]es?t|mes?z|jst|ae[sd]t)\b)?/i;
/** The pattern of a zone's name, or of what looks like its abbreviation. */
export const ZONE_NAME = String.raw`(?:Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc|US)/[\w/+-]+|(?!OCT|SAT|SEPT|TEST|UNIT|TEXT)(?:[A-Z]{2,3}[TZ]|MSK)`;
const STARTS_WITH_ZONE = new RegExp(String.raw`^[[(]?(${ZONE_NAME})(?!\p{L})`, "u");
const COMPACT = /^((?:19|20)\d{6})[T_ -]?(\d\d)(\d\d)(\d\d)(?!\d)/;
const DASHED =
  /^(\d{4}[-_.]\d\d[-_.]\d\d)[-_T ](\d\d)([-_.])(\d\d)\3(\d\d)(?!\d)(?:[-_](?=\d{3}(?:\d{3})?$)|\.(?=\d))?/;

/** Hours ahead of UTC. CST, which is also China's time, is left to `--time-zone`, as are all zones that are not here. */
const ZONES: Readonly<Record<string, number>> = {
  ...{ z: 0, utc: 0, gmt: 0, wet: 0, west: 1, cet: 1, mez: 1, cest: 2, mesz: 2, eet: 2, eest: 3, jst: 9 },
  ...{ aest: 10, aedt: 11, edt: -4, est: -5, cdt: -5, mdt: -6, mst: -7, pdt: -7, pst: -8 },
};

export function parseStamp(written: string): Stamp | undefined {
  const text = written.includes(":") ? written : withColons(written);
  const match = CLOCK.exec(text);
  const rest = match ? `${text.slice(0, match.index)} ${text.slice(match.index + match[0].length)}`.trim() : text;
  const day = rest === "" ? undefined : dayOf(rest);
  if (!day && (rest !== "" || !match)) return undefined;
  const isDotted = day !== undefined && /\d\.\s?\d+\./.test(rest);
  if (!match) return { day, isDotted, clock: undefined, asMinutes: undefined, offset: undefined };

  const [, first, second, third, millis, decimals, half, zone] = match;
  const [hours, minutes, seconds] = [Number(first), Number(second), Number(third ?? 0)];
  const fraction = Math.round(Number(`0.${millis ?? decimals ?? 0}`) * MICROS.second);
  const isShort = third === undefined;
  if (minutes > 59 || seconds > 60 || (half && hours > 12) || (day && (hours > 24 || (isShort && decimals))))
    return undefined;
  const hour = half ? (hours % 12) + (half.toLowerCase() === "p" ? 12 : 0) : hours;
  const named = zone ?? STARTS_WITH_ZONE.exec(text.slice(match.index + match[0].length))?.[1];
  const offset = named === undefined ? undefined : offsetOf(named);
  return {
    day,
    isDotted,
    clock: hour * MICROS.hour + minutes * MICROS.minute + seconds * MICROS.second + fraction,
    asMinutes: isShort && !half && !day ? hours * MICROS.minute + minutes * MICROS.second + fraction : undefined,
    offset,
    zone: offset === undefined ? named : undefined,
  };
}

function withColons(written: string): string {
  const [whole, date, hours, , minutes, seconds] = DASHED.exec(written) ?? [];
  if (whole === undefined) return written.replace(COMPACT, "$1 $2:$3:$4");
  return `${date} ${hours}:${minutes}:${seconds}${/\d$/.test(whole) ? "" : "."}${written.slice(whole.length)}`;
}

/** Microseconds ahead of UTC of a zone such as `GMT+01:00` or `CET`. Undefined if it is not known for sure. */
export function offsetOf(zone: string): number | undefined {
  const name = zone.toLowerCase();
  if (Object.hasOwn(ZONES, name)) return (ZONES[name] as number) * MICROS.hour;
  const [, sign, hours, minutes = 0] = /^\(?(?:utc|gmt)?\s?([-+−]) ?(\d\d?(?:\.[27]?5)?):?([0-5]\d)?$/.exec(name) ?? [];
  if (!(Number(hours) <= 14)) return undefined;
  return (sign === "+" ? 1 : -1) * (Number(hours) * MICROS.hour + Number(minutes) * MICROS.minute);
}

// The latest date is remembered, since neighbouring rows mostly share it.
let latest: { text: string; day: Day | undefined } = { text: "", day: undefined };

function dayOf(text: string): Day | undefined {
  if (text !== latest.text) latest = { text, day: parseDay(text) };
  return latest.day;
}

function parseDay(text: string): Day | undefined {
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  const numbers = text.match(/\d+/g) ?? [];
  const [a = "", b = "", c = ""] = numbers;
  if (words.length > 4) return undefined;
  if (numbers.length === 1 && /^(19|20)\d{6}\s*T?$/.test(text))
    return inAnyOrder(midnight(a.slice(0, 4), a.slice(4, 6), a.slice(6)));
  if (numbers.length === 2) {
    const month = words.map((word) => months().get(word)).findLast(Boolean);
    return month ? inAnyOrder(a.length === 4 ? midnight(a, month, b) : midnight(b, month, a)) : undefined;
  }
  if (numbers.length !== 3 || !/\d([-/._]) ?\d+\1 ?\d|\d年/.test(text)) return undefined;
  if (a.length === 4) return inAnyOrder(midnight(a, b, c));
  const day = { dmy: midnight(c, b, a), mdy: midnight(c, a, b), ymd: c.length > 2 ? undefined : midnight(a, b, c) };
  return ordersOf(day).length > 0 ? day : undefined;
}

const inAnyOrder = (time: number | undefined): Day | undefined =>
  time === undefined ? undefined : { dmy: time, mdy: time, ymd: time };

export const ordersOf = (day: Day): DateOrder[] => DATE_ORDERS.filter((order) => day[order] !== undefined);

/** Whether these orders give different days. */
export const isAmbiguous = (day: Day, orders: readonly DateOrder[] = ordersOf(day)): boolean =>
  new Set(orders.map((order) => day[order])).size > 1;

function midnight(year: string, month: string | number, day: string): number | undefined {
  const full = year.length === 2 ? Number(year) + (Number(year) < 70 ? 2000 : 1900) : Number(year);
  const date = new Date(Date.UTC(full, Number(month) - 1, Number(day)));
  // The microseconds of much later years would not be exact in a double.
  const isValid = full >= 1900 && full <= 2200 && date.getUTCMonth() === Number(month) - 1 && day.length <= 2;
  return isValid ? date.getTime() * 1000 : undefined;
}

let monthNumbers: Map<string, number> | undefined;

/** Phones write a month's name in their own language. */
function months(): Map<string, number> {
  const languages = ["de", "de-AT", "fr", "es", "it", "pt", "nl", "sv", "da", "pl", "tr", "ru", "en"];
  monthNumbers ??= new Map([
    ["mrz", 3],
    ...languages.flatMap((language) =>
      (["short", "long"] as const).flatMap((month) => {
        const format = new Intl.DateTimeFormat(language, { month, day: "numeric", timeZone: "UTC" });
        return indexes(12).map((index): [string, number] => {
          const name = format.formatToParts(Date.UTC(2001, index, 1)).find(({ type }) => type === "month");
          return [(name?.value ?? "").toLowerCase().replace(".", ""), index + 1];
        });
      }),
    ),
  ]);
  return monthNumbers;
}

/** The moment in microseconds since the epoch, if the stamp has a date in this order. Without an offset it is UTC. */
export function momentOf({ day, clock = 0, offset = 0 }: Stamp, order: DateOrder): number | undefined {
  const start = day?.[order];
  return start === undefined ? undefined : start + clock - offset;
}
