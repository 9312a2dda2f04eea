/** Silver keeps times in microseconds since 1970. */
export const MICROS = { second: 1e6, minute: 60e6, hour: 3600e6, day: 86_400e6 } as const;

/** Writes a time as `2024-03-05 14:30:00`, in UTC, with its milliseconds if it has any. */
export function formatMoment(micros: number): string {
  return new Date(Math.floor(micros / 1000))
    .toISOString()
    .replace("T", " ")
    .replace(/(\.000)?Z$/, "");
}

/** A moment in 1970 is no date. It comes from a clock that was never set, or from times that count from a start. */
export const isUnsetClock = (time: number): boolean => time > -MICROS.day && time < 365 * MICROS.day;
