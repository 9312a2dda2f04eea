import type { Row } from "../delimited/records.js";
import { MICROS } from "../microseconds.js";

/** A lap's last row is at most this long before its end. */
const LAST_ROW = 1.001 * MICROS.second;

/** When each lap ends, in microseconds from the start, if a title row lists that. */
export function lapEndsIn(titles: readonly Row[]): number[] {
  const [, ...cells] = titles.find((row) => /^beacon markers$/i.test(row.cells[0]?.trim() ?? ""))?.cells ?? [];
  const text = cells.join(" ");
  const times = text.matchAll(text.includes(".") ? /(?:(\d+):)?(\d+(?:\.\d+)?)/g : /(?:(\d+):)?(\d+(?:,\d+)?)/g);
  return [...times].map(([, minutes = "0", seconds = ""]) =>
    Math.round(Number(minutes) * MICROS.minute + Number(seconds.replace(",", ".")) * MICROS.second),
  );
}

/** Makes a reader of counts that go back to zero as each lap ends. A step back at any other time is left as it is. */
export function lapCounter(ends: readonly number[]): (count: number) => number {
  let [lapStart, previous] = [0, 0];
  return (count) => {
    if (lapStart + count < previous && count < LAST_ROW)
      lapStart = ends.find((end) => end >= previous && end - previous < LAST_ROW) ?? lapStart;
    previous = lapStart + count;
    return previous;
  };
}
