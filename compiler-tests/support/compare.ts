import { inspect } from "node:util";

export const show = (value) => inspect(value, { depth: null, breakLength: Number.POSITIVE_INFINITY, compact: true });

/**
 * Whether two results are the same, but for `tolerance` between finite numbers. Types must match, so 1, 1n, "1" and true
 * all differ. NaN and undefined agree with nothing, themselves included: no result of mda may be either.
 */
export function isSameValue(actual, expected, tolerance = {}) {
  if (Number.isFinite(actual) && Number.isFinite(expected)) {
    const { absolute = 0, relative = 0 } = tolerance;
    return Math.abs(actual - expected) <= Math.max(absolute, relative * Math.abs(expected));
  }
  if (actual === undefined) return false;
  if (!isObject(actual) || !isObject(expected)) return actual === expected;
  if (kindOf(actual) !== kindOf(expected)) return false;
  if (actual instanceof Date) return actual.getTime() === expected.getTime();
  const [ours, theirs] = [entriesOf(actual), entriesOf(expected)];
  return ours.size === theirs.size && [...ours].every(([key, item]) => isSameValue(item, theirs.get(key), tolerance));
}

const isObject = (value) => typeof value === "object" && value !== null;
const kindOf = (value) => Object.prototype.toString.call(value);
const entriesOf = (value) =>
  new Map(
    value instanceof Map || value instanceof Set || Array.isArray(value) ? value.entries() : Object.entries(value),
  );

/**
 * A line for each row that only one side has. Order does not count, but a row that stands twice needs two partners.
 * `tolerance` applies to the columns in `measured`. All others must be exact.
 */
export function rowDifferences(actual, expected, { measured = [], tolerance } = {}) {
  const isSameRow = (row, other) =>
    Object.keys(row).length === Object.keys(other).length &&
    Object.keys(row).every((name) => isSameValue(row[name], other[name], measured.includes(name) ? tolerance : {}));
  // This only narrows the search for a partner.
  const bucketOf = (row) =>
    Object.keys(row)
      .filter((name) => !measured.includes(name) && !isObject(row[name]))
      .sort()
      .map((name) => row[name])
      .join();

  const unpaired = new Map();
  for (const row of actual) {
    const bucket = bucketOf(row);
    if (!unpaired.has(bucket)) unpaired.set(bucket, []);
    unpaired.get(bucket).push(row);
  }
  const missing = [];
  for (const row of expected) {
    const candidates = unpaired.get(bucketOf(row)) ?? [];
    const index = candidates.findIndex((candidate) => isSameRow(candidate, row));
    if (index < 0) missing.push(row);
    else candidates.splice(index, 1);
  }
  return [
    ...missing.map((row) => `missing ${show(row)}`),
    ...[...unpaired.values()].flat().map((row) => `unexpected ${show(row)}`),
  ];
}

/** The same for tables by name. To expect no row at all is a difference too, since that shows nothing. */
export function tableDifferences(actual, expected, options) {
  if (Object.values(expected).every((rows) => rows.length === 0)) return ["no row is expected in any table"];
  return Object.keys({ ...actual, ...expected }).flatMap((name) => {
    if (!actual[name] || !expected[name]) return [`${name}: only one side has this table`];
    return rowDifferences(actual[name], expected[name], options).map((line) => `${name}: ${line}`);
  });
}
