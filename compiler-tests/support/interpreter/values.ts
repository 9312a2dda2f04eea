// The interpreter's values, for one container. Times are bigint ticks, and null is no data.
//   number, string, boolean, stored (a tag or metric), duration, percentage, time, list: { value }
//   signal, text signal, condition: { samples: [{ start, end, value }] }
//   intervals: { instances: [{ start, end }] }    points: { instants }    point signal: { readings: [{ at, value }] }

export const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
export const lower = (a, b) => (compare(a, b) < 0 ? a : b);
export const higher = (a, b) => (compare(a, b) > 0 ? a : b);
export const total = (numbers) => numbers.reduce((sum, each) => sum + each, 0);
export const lengthOf = ({ start, end }) => end - start;
export const contains = ({ start, end }, instant) => start <= instant && instant < end;
export const distinct = (items) => [...new Set(items)].sort(compare);

const hasLength = ({ start, end }) => start < end;
const inOrder = (stretches) => stretches.toSorted((a, b) => compare(a.start, b.start) || compare(a.end, b.end));
const isData = (value) => value !== null && (typeof value !== "number" || Number.isFinite(value));

export const scalar = (type, value) => ({ type, value: isData(value) ? value : null });
export const sampled = (type, samples) => ({
  type,
  samples: inOrder(samples.filter((sample) => hasLength(sample) && isData(sample.value))),
});
export const signal = (samples) => sampled("signal", samples);
export const intervals = (stretches) => ({
  type: "intervals",
  instances: inOrder(stretches.filter(hasLength).map(({ start, end }) => ({ start, end }))),
});
export const points = (instants) => ({ type: "points", instants: distinct(instants) });
export const pointSignal = (readings) => ({
  type: "point signal",
  readings: readings
    .filter(({ value }) => isData(value))
    .sort((a, b) => compare(a.at, b.at) || compare(a.value, b.value)),
});

export const isScalar = (x) => "value" in x;

/** Replaces each value that is data. */
export function mapValues(x, change) {
  const changed = (each) => ({ ...each, value: each.value === null ? null : change(each.value) });
  if (x.samples) return { ...x, samples: x.samples.map(changed) };
  return x.readings ? { ...x, readings: x.readings.map(changed) } : changed(x);
}

export const valueAt = (samples, instant) => samples.find((sample) => contains(sample, instant))?.value ?? null;

/** The parts of the stretches that lie within `bounds`. */
export const clip = (stretches, bounds) =>
  stretches
    .map((each) => ({ ...each, start: higher(each.start, bounds.start), end: lower(each.end, bounds.end) }))
    .filter(hasLength);

/** The stretches between neighbouring bounds. */
export function piecesOf(stretches) {
  const bounds = distinct(stretches.flatMap(({ start, end }) => [start, end]));
  return bounds.slice(1).map((end, index) => ({ start: bounds[index], end }));
}

/** Groups stretches in order. `continues` is given the gap to the group so far, its last member and the next one. */
export function groups(stretches, continues) {
  const found = [];
  for (const next of inOrder(stretches)) {
    const group = found.at(-1);
    if (group && continues(next.start - group.end, group.members.at(-1), next)) {
      group.members.push(next);
      group.end = higher(group.end, next.end);
    } else {
      found.push({ start: next.start, end: next.end, members: [next] });
    }
  }
  return found;
}

export const union = (stretches) => groups(stretches.filter(hasLength), (gap) => gap <= 0n);

export const joinEqual = (samples) =>
  groups(samples, (gap, last, next) => gap === 0n && last.value === next.value).map(({ start, end, members }) => ({
    start,
    end,
    value: members[0].value,
  }));

export const instancesOf = (c) => c.instances ?? union(c.samples.filter(({ value }) => value));

/** True on `trueOn`, and false in the rest of `known`. */
export function conditionFrom(trueOn, known) {
  const truthAt = (instant) =>
    trueOn.some((each) => contains(each, instant))
      ? true
      : known.some((each) => contains(each, instant))
        ? false
        : null;
  const pieces = piecesOf([...trueOn, ...known]).map((piece) => ({ ...piece, value: truthAt(piece.start) }));
  return sampled("condition", joinEqual(pieces));
}

/** Intervals as a condition; any other value as it is. */
export const steps = (x, span) => (x.type === "intervals" ? conditionFrom(x.instances, [span].filter(hasLength)) : x);

/** A per-container true or false as one sample that covers the span; any other value as it is. */
export const asCondition = (x, span) =>
  x.type === "boolean" ? sampled("condition", [{ ...span, value: x.value }]) : x;

/** A stretch cut into cells from its start, the last cut short. */
export function cellsOf({ start, end }, width) {
  const cells = [];
  for (let from = start; from < end; from += width) cells.push({ start: from, end: lower(from + width, end) });
  return cells;
}
