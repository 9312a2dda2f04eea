import type { TimeFormat } from "../options.js";

// What loggers call the columns that are not channels.

const wordsOf = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, " ")
    .trim();

const TIME_UNITS: readonly (readonly [RegExp, TimeFormat])[] = [
  [/^(s|secs?|seconds?|sek|sekunden?)$/, "s"],
  [/^(ms|msecs?|millis|milliseconds?)$/, "ms"],
  [/^([uµμ]s|usecs?|micros|microseconds?)$/, "us"],
  [/^(ns|nanos|nanoseconds?)$/, "ns"],
  [/^(min|mins|minutes?|minuten)$/, "min"],
  [/^(h|hrs?|hours?|stunden)$/, "h"],
  [/^hhmmss/, "hhmmss"],
];

const formatNamed = (word: string): TimeFormat | undefined => TIME_UNITS.find(([pattern]) => pattern.test(word))?.[1];

/** The unit of a time column, from its stated unit or from the end of a name such as `time_ms`. */
export const timeUnitOf = (name: string, unit: string | null): TimeFormat | undefined =>
  formatNamed(unit?.toLowerCase() ?? "") ?? formatNamed(wordsOf(name).split(" ").at(-1) ?? "");

const TIME =
  "t|ts|times?|time ?stamps?|date ?time|datum (uhr)?zeit|(uhr|mess)?zeit|zeitstempel|temps|heure|tiempo|hora|tempo|tijd|tid|czas|время|时间|時間|" +
  "x value|elapsed|epoch|uptime|utc|interval";
const QUALIFIER =
  "device|gps|utc|local|system|log|logger|session|sample|elapsed|rel|relative|abs|absolute|unix|epoch|of day";
const TIME_NAME = new RegExp(`^((${QUALIFIER}) )?(${TIME})( (${QUALIFIER}))?$`);

export function isTimeName(name: string): boolean {
  const words = wordsOf(name);
  const [, start = "", last = words] = /^(.+?)(?: in)? (\S+)$/.exec(words) ?? [];
  if (TIME_NAME.test(words) || /^(seconds|secs|millis|milliseconds|micros|microseconds)$/.test(words)) return true;
  return formatNamed(last) !== undefined && TIME_NAME.test(start);
}

/** Whether a time column of this name shows a stopwatch, and not the time of day. */
export const isElapsedName = (name: string): boolean =>
  /\b(elapsed|rel|relative|session|uptime|interval)\b/.test(wordsOf(name));

export const isDateName = (name: string): boolean =>
  /^((utc|gps|local) )?(date|datum|day|fecha|data)$/.test(wordsOf(name));

export const isChannelName = (name: string): boolean =>
  /^(pid|(channel|signal|sensor|parameter|param|variable|metric|tag|measurement|field)( ?(name|id))?|name|key|id|kanal|messgröße)$/.test(
    wordsOf(name),
  );

export const isDeviceName = (name: string): boolean =>
  /^(node|device|ecu|module|bus|source|vehicle|car|gerät)( ?(name|id))?$/.test(wordsOf(name));

/** Whether a column of this name may tell the recordings in one file apart. */
export const isKeyName = (name: string): boolean =>
  isDeviceName(name) ||
  /\b(id|trip|lap|run|session|drive|test|cycle|cyc|segment|file|runde|fahrt)\b/.test(wordsOf(name));

export const isValueName = (name: string): boolean =>
  /^((physical|signal|sensor) )?(value|val|reading|wert|messwert|valeur|valor)$/.test(wordsOf(name));

export const isUnitName = (name: string): boolean =>
  /^(units?|einheit|unité|uom|unit of measurement)$/.test(wordsOf(name));
