import {
  cellsOf,
  clip,
  conditionFrom,
  distinct,
  groups,
  instancesOf,
  intervals,
  joinEqual,
  lengthOf,
  piecesOf,
  pointSignal,
  points,
  sampled,
  steps,
  union,
  valueAt,
} from "./values.js";

/** New instances, in the type of `c`. */
const reshaped = (c, instances) => (c.samples ? conditionFrom(instances, c.samples) : intervals(instances));

export const kept = (c, test) => reshaped(c, instancesOf(c).filter(test));

export const measuredAtStarts = (c, measure) =>
  pointSignal(instancesOf(c).map((instance) => ({ at: instance.start, value: measure(instance) })));

const moveBounds =
  (outwards) =>
  ({ span, named }, c, by) => {
    const [before, after] = [named.before, named.after].map((side) => ((side ?? by)?.value ?? 0n) * outwards);
    const instances = c.instants?.map((at) => ({ start: at, end: at })) ?? instancesOf(c);
    const moved = instances.map(({ start, end }) => ({ start: start - before, end: end + after }));
    return reshaped(c, union(clip(moved, span)));
  };

const clusters = (c, length) => groups(instancesOf(c), (gap) => gap < length.value);

function debounce(_, c, length) {
  const lasting = clusters(c, length).flatMap(({ members, end }) => {
    const first = members.find((member) => lengthOf(member) >= length.value);
    return first ? [{ start: first.start, end }] : [];
  });
  return reshaped(c, union(lasting));
}

function latch({ span }, ...inputs) {
  const [set, reset] = inputs.map((c) => steps(c, span).samples);
  let state = false;
  const pieces = piecesOf([...set, ...reset]).map((piece) => {
    const [sets, resets] = [valueAt(set, piece.start), valueAt(reset, piece.start)];
    if (sets) state = true;
    if (resets) state = false;
    return { ...piece, value: sets === null && resets === null ? null : state };
  });
  return sampled("condition", joinEqual(pieces));
}

function complete({ span }, c) {
  const { samples } = steps(c, span);
  const isEnclosed = ({ start, end }) => valueAt(samples, start - 1n) === false && valueAt(samples, end) === false;
  return reshaped(c, union(instancesOf(c)).filter(isEnclosed));
}

const pick = (slice) => (_, e) => (e.instants ? points(slice(e.instants)) : reshaped(e, slice(instancesOf(e))));

function fromUntil(_, a, b) {
  const all = a.instants.flatMap((start) => {
    const end = b.instants.find((at) => at > start);
    return end === undefined ? [] : [{ start, end }];
  });
  return intervals(all.filter((each, index) => all[index + 1]?.end !== each.end));
}

function around(_, e, from, until) {
  const starts = distinct(e.instants ?? instancesOf(e).map(({ start }) => start));
  return intervals(starts.map((at) => ({ start: at + from.value, end: at + until.value })));
}

function sequence({ named }, first, ...rest) {
  const follows = (last, next) =>
    last.start <= next.start &&
    next.start <= last.end &&
    (!named.max_overlap || last.end - next.start <= named.max_overlap.value);
  let chains = instancesOf(first).map((instance) => [instance]);
  for (const c of rest) {
    chains = chains.flatMap((chain) =>
      instancesOf(c)
        .filter((next) => follows(chain.at(-1), next))
        .map((next) => [...chain, next]),
    );
  }
  const results = chains.map((chain) => ({ start: chain[0].start, end: chain.at(-1).end }));
  return intervals([...new Map(results.map((each) => [`${each.start} ${each.end}`, each])).values()]);
}

export const EVENTS = {
  container: ({ span }) => ({ ...intervals([span]), isContainer: true }),
  windows: ({ span }, length) => intervals(cellsOf(span, length.value)),
  points: (_, p) => points(p.readings.map(({ at }) => at)),
  expand: moveBounds(1n),
  shrink: moveBounds(-1n),
  min_duration: (_, c, length) => kept(c, (each) => lengthOf(each) >= length.value),
  max_duration: (_, c, length) => kept(c, (each) => lengthOf(each) <= length.value),
  merge_gaps: (_, c, length) => reshaped(c, union(clusters(c, length))),
  debounce,
  latch,
  complete,
  first: pick((all) => all.slice(0, 1)),
  last: pick((all) => all.slice(-1)),
  from_until: fromUntil,
  start_points: (_, c) => points(instancesOf(c).map(({ start }) => start)),
  end_points: (_, c) => points(instancesOf(c).map(({ end }) => end)),
  sequence,
  around,
};
