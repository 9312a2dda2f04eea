export const NANOS_PER_UNIT = {
  ns: 1n,
  us: 1_000n,
  ms: 1_000_000n,
  s: 1_000_000_000n,
  min: 60_000_000_000n,
  h: 3_600_000_000_000n,
  d: 86_400_000_000_000n,
} as const;

export type DurationUnit = keyof typeof NANOS_PER_UNIT;

export function isDurationUnit(text: string): text is DurationUnit {
  return Object.hasOwn(NANOS_PER_UNIT, text);
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:\.(\d{1,6}))?)?(Z|[+-](?:0\d|1[0-7]):[0-5]\d)?)?$/;

/** Returns microseconds since the epoch. A time without an offset is read as UTC. */
export function parseIsoTime(text: string): bigint | undefined {
  const match = ISO_TIME.exec(text);
  if (!match) return undefined;
  const [, date, clock = "00:00", seconds = "00", fraction = "", zone = "Z"] = match;
  const local = `${date}T${clock}:${seconds}`;
  // Date.parse rolls 30 February over into March.
  const asUtc = Date.parse(`${local}Z`);
  if (Number.isNaN(asUtc) || !new Date(asUtc).toISOString().startsWith(local)) return undefined;
  return BigInt(Date.parse(local + zone)) * 1000n + BigInt(fraction.padEnd(6, "0"));
}
