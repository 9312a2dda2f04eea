import { parseStamp, ZONE_NAME } from "../delimited/dates.js";
import type { Row } from "../delimited/records.js";
import type { Start } from "./stated-start.js";

export const NUMERIC_DATE = String.raw`(?:19|20)\d\d[-_./]\d\d?[-_./]\d\d?|\d\d?[-_./]\d\d?[-_./](?:19|20)\d\d`;
export const NAMED_DATE = String.raw`\d{4}[-_ ]\p{L}{3,9}\.?[-_ ]\d\d?|\d\d?[-_. ]+\p{L}{3,9}[-_. ]+\d{4}|\p{L}{3,9}\.?[-_ ]\d\d?(?:st|nd|rd|th)?[-_, ]{1,2}\d{4}`;
const DATE = new RegExp(
  String.raw`(?<![\d.])(${NUMERIC_DATE}|${NAMED_DATE}|\d\d?/\d\d?/\d\d|\d\d?-\p{L}{3}-\d\d|\d\d\.\d\d\.\d\d(?= \d\d?:)|(?:19|20)\d{6}(?= \d\d:))(?![\d.]\d)`,
  "gu",
);
/** Neither `10:00-11:00` nor `10:00:00 -10` has an offset. */
const BARE_OFFSET = String.raw`(?:\+|(?<=:\d\d:\d\d\S* ?)[-−])\d\d:?\d\d(?![\d:])|(?:\+|(?<=\d)-)\d\d$`;
const CLOCK = new RegExp(
  String.raw`(?<![\d:+])\d\d?:\d\d(?::\d\d(?:[.,]\d+|:\d{3}\b)?)?(?: ?[AaPp]\.?[Mm]\b\.?)?(?: ?\(?(?:(?:UTC|GMT) ?[-+−]\d\d?(?::?\d\d)?|${BARE_OFFSET}|(?:Z|UTC|utc|[a-z]{2,3}[tz]|${ZONE_NAME})\b))?`,
  "g",
);
/** As Java and C write it: `Tue Mar 05 10:00:00 EST 2024`. */
const YEAR_LAST = /(\p{L}{3} +\d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})\b/u;
/** A time without colons, right after its date: `2024-03-05_10-00-00` or `20240305T100000`. */
const WITHOUT_COLONS =
  /(\d\d[-./]\d\d(?:\d\d)?|(?<!\d)(?:19|20)\d{6})[ _T]([01]\d|2[0-3])([-.]?)([0-5]\d)\3([0-5]\d)(?!\d)/g;

const SAYS_START = /start|begin/i;
const SAYS_RECORDING = /^\W*(?:\p{L}+\W+)?(?:date|datum|time|zeit|log\b|record|captur|acqui|creat|aufzeich|mess)/iu;
/** The day of an export, a calibration or a release is not that of the recording. */
const LINE_OF_OTHER_DAY = /^\W*(export|print|generat|calib|kalib|firmware|version|build|end|stop)/i;
const SAYS_OTHER_DAY = /calib|kalib|firmware|birth|geburt|expir/i;
/** These may at least be on the recording's day. */
const SAYS_LATER = /export|print|modif|\bende?\b|\bstop/i;
const SAYS_OTHER_CLOCK =
  /(?:duration|dauer|length|elapsed|step|interval|zone|offset|\bende?|\bstop|\blap)(?:\W*(?:time|zeit|utc|gmt))?\W*$/i;
const CLOCK_LINE = /^\W*((log|start) ?)?(time|zeit|uhrzeit)\b/i;

/** The words that stand right before what follows this text. */
const lastWords = (text: string): string => text.slice(text.search(/\D*$/));

const clockIn = (text: string): string | undefined =>
  [...text.matchAll(CLOCK)].find(({ index }) => !SAYS_OTHER_CLOCK.test(lastWords(text.slice(0, index))))?.[0];

/** `isLabelled` is true if the row says that the date is the recording's, or has nothing but the date. */
export function startInTitles(titles: readonly Row[]): (Start & { isLabelled: boolean }) | undefined {
  const lines = titles.map(({ cells, line }) => ({ line, text: plainText(cells) }));
  const clockOfLine = lines.map(({ text }) => (CLOCK_LINE.test(text) ? clockIn(text) : undefined)).find(Boolean);
  const found = lines.flatMap(({ line, text }) =>
    [...text.matchAll(DATE)].flatMap(({ 0: date, index }, position, all) => {
      const previous = all[position - 1];
      const label = previous ? lastWords(text.slice(0, index)) : text.slice(0, index);
      const own = lastWords(label);
      if (SAYS_OTHER_DAY.test(own) || (LINE_OF_OTHER_DAY.test(text) && !SAYS_START.test(own))) return [];
      const clock = clockIn(text.slice(index + date.length, all[position + 1]?.index)) ?? clockIn(label) ?? clockOfLine;
      const stamp = parseStamp(`${date} ${clock?.replace("(", "") ?? ""}`.trim());
      const isLater = SAYS_LATER.test(own) && !SAYS_START.test(own);
      const isBare = !previous && !/\p{L}/u.test(label.replace(/^\W*\p{L}+(day|tag)\b/iu, ""));
      const isLabelled = !isLater && (SAYS_START.test(label) || SAYS_RECORDING.test(label) || isBare);
      const isDoubtful = isLater || (!isLabelled && clock === undefined);
      const start = { text: date, source: `line ${line}`, marks: marksOf(label), isLabelled, isDoubtful };
      return stamp?.day ? [{ ...start, stamp }] : [];
    }),
  );
  return (
    found.find(({ marks }) => marks.endsWith("zero")) ??
    found.find(({ isLabelled }) => isLabelled) ??
    found.find(({ isDoubtful }) => !isDoubtful) ??
    found[0]
  );
}

const plainText = (cells: readonly string[]): string =>
  cells
    .join(" ")
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, 1000)
    .replace(/today'?s date:? \S+/i, "")
    .replace(YEAR_LAST, "$1 $3 $2")
    .replace(WITHOUT_COLONS, (whole, date, hours, mark, minutes, seconds) =>
      // Six digits after a space may be a serial number.
      mark === "" && whole.includes(" ") ? whole : `${date} ${hours}:${minutes}:${seconds}`,
    );

function marksOf(label: string): Start["marks"] {
  if (SAYS_START.test(label)) return /acquisition/i.test(label) ? "zero" : "likely zero";
  return /captur/i.test(label) ? "first row" : "likely first row";
}
