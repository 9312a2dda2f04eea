import { MICROS } from "../microseconds.js";
import { parseStamp, type Stamp } from "./dates.js";
import { POWERS_OF_TEN } from "./numbers.js";

const AROUND_SECONDS = /^([^:]*\d:\d\d:)[0-5]\d(?:[.,]\d+)?([^\d:.,].*)?$/;

/** Makes a faster `parseStamp` for the cells of one column. Of a time in the minute before, it reads only the seconds. */
export function stampReader(): (text: string) => Stamp | undefined {
  let known: { before: string; after: string; stamp: Stamp; minute: number } | undefined;
  return (text) => {
    if (known && text.startsWith(known.before) && text.endsWith(known.after)) {
      const seconds = secondsIn(text, known.before.length, text.length - known.after.length);
      const { day, isDotted, offset, zone } = known.stamp;
      if (seconds >= 0) return { day, isDotted, clock: known.minute + seconds, asMinutes: undefined, offset, zone };
    }
    const stamp = parseStamp(text);
    const [, before, after = ""] = AROUND_SECONDS.exec(text) ?? [];
    if (before === undefined || stamp?.clock === undefined) return stamp;
    const seconds = secondsIn(text, before.length, text.length - after.length);
    if (seconds >= 0) known = { before, after, stamp, minute: stamp.clock - seconds };
    return stamp;
  };
}

/** The microseconds of `07` or `07.25`, or -1 for any other text. */
function secondsIn(text: string, from: number, to: number): number {
  const length = to - from;
  const hasDecimals = length > 3 && length <= 15 && (text[from + 2] === "." || text[from + 2] === ",");
  if (length !== 2 && !hasDecimals) return -1;
  const whole = digitsIn(text, from, from + 2);
  const fraction = hasDecimals ? digitsIn(text, from + 3, to) / (POWERS_OF_TEN[length - 3] as number) : 0;
  return whole < 60 && fraction >= 0 ? whole * MICROS.second + Math.round(fraction * MICROS.second) : -1;
}

/** NaN if there is anything but digits. */
function digitsIn(text: string, from: number, to: number): number {
  let value = 0;
  for (let index = from; index < to; index++) {
    const digit = text.charCodeAt(index) - 48;
    value = digit >= 0 && digit <= 9 ? 10 * value + digit : Number.NaN;
  }
  return value;
}
