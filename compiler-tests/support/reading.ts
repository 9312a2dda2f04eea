// Ways to read results that lose nothing before they are compared.
import { show } from "./compare.js";

/** A stored time in seconds. `Number` alone would read NULL as 0. */
export function seconds(microseconds) {
  if (typeof microseconds !== "bigint") throw new Error(`${show(microseconds)} is not a time.`);
  return Number(microseconds) / 1e6;
}

/** Like `Object.fromEntries`, which would hide a row that stands twice. */
export function recordOf(entries) {
  const record = Object.fromEntries(entries);
  if (Object.keys(record).length < entries.length) throw new Error(`A key stands twice in ${show(entries)}.`);
  return record;
}
