/** Silver keeps times in microseconds since 1970. */
export const MICROS = { second: 1e6, minute: 60e6, hour: 3600e6, day: 86_400e6 } as const;

/** Writes a time as `2024-03-05 14:30:00`, in UTC, with its milliseconds if it has any. */
export function formatMoment(micros: number): string {
  return new Date(Math.floor(micros / 1000))
    .toISOString()
    .replace("T", " ")
    .replace(/(\.000)?Z$/, "");
}
