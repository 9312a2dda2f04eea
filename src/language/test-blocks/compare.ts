/** A result as plain data. `{ time }` and `{ tuple }` only say how to print it. */
export type Plain = number | string | boolean | null | Plain[] | { [key: string]: Plain };

const TOLERANCE = 1e-9;

/** Finite numbers agree within 1e-9, relative or absolute. An infinite edge of a bin agrees only with itself. */
export function agree(a: Plain | undefined, b: Plain | undefined): boolean {
  if (typeof a === "number" && typeof b === "number") {
    const difference = Math.abs(a - b);
    return a === b || (Number.isFinite(difference) && difference <= TOLERANCE * Math.max(1, Math.abs(a), Math.abs(b)));
  }
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b;
  const others = new Map(Object.entries(b));
  const entries = Object.entries(a);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    entries.length === others.size &&
    entries.every(([key, item]) => agree(item, others.get(key)))
  );
}

/** Prints a result as it would be written in a test. */
export function show(value: Plain): string {
  if (Array.isArray(value)) return `[${value.map(show).join(", ")}]`;
  if (typeof value === "number") return String(value).replace("Infinity", "inf");
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (typeof value.time === "string") return value.time;
  if (Array.isArray(value.tuple)) return `(${value.tuple.map(show).join(", ")})`;
  const entries = Object.entries(value).map(
    ([key, item]) => `${/^[\p{L}_][\p{L}\d_]*$/u.test(key) ? key : JSON.stringify(key)}: ${show(item)}`,
  );
  return `{ ${entries.join(", ")} }`;
}

/** Drops the values that the expected records leave out. If one lists an unknown name, all are kept, to be shown. */
export function onlyListed(actual: Plain, expected: Plain | undefined): Plain {
  if (Array.isArray(actual))
    return actual.map((item, index) => onlyListed(item, Array.isArray(expected) ? expected[index] : undefined));
  if (!isRecord(actual) || !isRecord(expected)) return actual;
  const areKnown = Object.keys(expected).every((key) => Object.hasOwn(actual, key));
  const keys = Object.keys(areKnown ? expected : actual);
  return Object.fromEntries(keys.map((key) => [key, onlyListed(actual[key] ?? null, expected[key])]));
}

const isRecord = (value: Plain | undefined): value is { [key: string]: Plain } =>
  typeof value === "object" && value !== null && !Array.isArray(value);
