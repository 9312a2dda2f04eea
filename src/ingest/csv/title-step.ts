import { parseStamp } from "../delimited/dates.js";
import { formOf, plainNumber } from "../delimited/numbers.js";
import { isFilled, type Row } from "../delimited/records.js";
import { MICROS } from "../microseconds.js";
import { timeUnitOf } from "./names.js";
import { microsPer } from "./numeric-time.js";

const RATE = /^\W*(?:sampl(?:e|ing)[ _]?(?:rate|freq\p{L}*)|scan rate|abtastrate|abtastfrequenz|fs)(?!\p{L})/iu;
const INTERVAL =
  /^\W*(?:sampl(?:e|ing)[ _]?(?:interval|period|time)|time ?step|interval|delta[ _]?t|dt|abtastintervall)(?!\p{L})/iu;
/** What follows the label: a number, with its unit before or after it. */
const VALUE = /^([^\d-]*?)(\.?\d[\d.,]*(?:e[-+]?\d+)?) ?[[(]?([\p{L}/]*)[\])]?$/iu;

export function numberIn(cell = ""): number {
  const form = formOf(cell.trim());
  return form ? Number(plainNumber(cell.trim(), form.endsWith(",") ? "," : ".")) : Number.NaN;
}

/** The time from one row to the next in microseconds, if the title rows state one, and only one. */
export function stepIn(titles: readonly Row[]): number | undefined {
  const [step, ...others] = titles.map(stepOf).filter((each) => each > 0 && Number.isFinite(each));
  // A rate and its interval may both be given, and one of them rounded.
  return step !== undefined && others.every((each) => Math.abs(each - step) < step / 100) ? step : undefined;
}

/** The title rows that are labelled like a step, whether or not it can be read. */
export const stepTitles = (titles: readonly Row[]): Row[] => titles.filter((row) => labelIn(textOf(row)) !== undefined);

const textOf = ({ cells }: Row): string => cells.filter(isFilled).join(" ").trim();
const labelIn = (text: string): string | undefined => (RATE.exec(text) ?? INTERVAL.exec(text))?.[0];

/** A rate without a unit is in Hz, but an interval must state its unit. */
function stepOf(row: Row): number {
  const text = textOf(row);
  const label = labelIn(text);
  if (label === undefined) return Number.NaN;
  const rest = text
    .slice(label.length)
    .replace(/^[\s:=]*- /, "")
    .replace(/(?<![\p{L}\d])1?\/s\b/u, "Hz");
  // In `per min`, the unit is not that of a step.
  if (/\bp(?:er|ro)\b/i.test(rest)) return Number.NaN;
  const [, clock] = /^\D*(\d\d?:\d\d:\d\d(?:[.,]\d+)?)$/.exec(rest) ?? [];
  // `Sample time: 10:00:00` may as well be the start.
  if (clock !== undefined) return (!/sampl.*time/i.test(label) && parseStamp(clock)?.clock) || Number.NaN;
  const [, before = "", number = "", after] = VALUE.exec(rest) ?? [];
  const unit = after || (before.match(/[\p{L}/]+/gu)?.at(-1) ?? "");
  const value = formOf(number)?.startsWith("doubtful") ? Number.NaN : numberIn(number);
  const [isHertz, kilo] = /^(k?)(?:hz|(?:s|sa|samples)\/s(?:ec)?|sps)$/i.exec(unit) ?? [];
  if (isHertz || (unit === "" && RATE.test(text))) return MICROS.second / (value * (kilo ? 1000 : 1));
  return value * microsPer(timeUnitOf("", unit));
}
