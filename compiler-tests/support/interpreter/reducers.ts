import { diff, ticksIn, weightedSum } from "./series.js";
import { clip, compare, contains, instancesOf, lengthOf, total, union } from "./values.js";

/** What a reducer covers when it covers the container: data outside the span counts too. */
export const ALL_TIME = { start: -(2n ** 70n), end: 2n ** 70n };

export const NANOS = { ns: 1, us: 1e3, ms: 1e6, s: 1e9, min: 60e9, h: 3600e9, d: 86400e9 };

/** The values in an instance in time order, each with its weight. */
function weighted(x, instance) {
  if (x.readings) return x.readings.filter(({ at }) => contains(instance, at)).map((r) => ({ ...r, weight: 1n }));
  return clip(x.samples, instance).map((sample) => ({ value: sample.value, weight: lengthOf(sample) }));
}

const ofValues =
  (rule) =>
  ({ instance }, x, ...more) => {
    const items = weighted(x, instance);
    return items.length === 0 ? null : rule(items, ...more);
  };

const weightOf = (items) => items.reduce((sum, { weight }) => sum + weight, 0n);
const mean = (items) => total(items.map(({ value, weight }) => value * Number(weight))) / Number(weightOf(items));
const sum = ofValues((items) => total(items.map(({ value }) => value)));

function std(items) {
  const centre = mean(items);
  return Math.sqrt(mean(items.map(({ value, weight }) => ({ value: (value - centre) ** 2, weight }))));
}

function percentile(items, percent) {
  const millionths = BigInt(Math.round(percent * 1e4));
  const reaches = (limit) =>
    weightOf(items.filter(({ value }) => value <= limit)) * 1_000_000n >= millionths * weightOf(items);
  return items
    .map(({ value }) => value)
    .sort(compare)
    .find(reaches);
}

function duration({ instance, span, seconds, named }, c) {
  const own = instance === ALL_TIME ? [span] : [instance];
  const stretches = c === undefined ? own : c.type === "signal" ? c.samples : union(instancesOf(c));
  return (seconds(ticksIn(clip(stretches, instance))) * NANOS.s) / NANOS[named.unit?.value ?? "s"];
}

function count({ instance }, x) {
  if (x.instants) return x.instants.filter((at) => contains(instance, at)).length;
  return (x.type.endsWith("signal") ? weighted(x, instance) : clip(instancesOf(x), instance)).length;
}

function integral(context, x) {
  if (x.readings) return sum(context, x);
  const samples = clip(x.samples, context.instance);
  return samples.length === 0 ? null : context.seconds(weightedSum(samples));
}

function increase({ instance }, x) {
  if (clip(x.samples, instance).length === 0) return null;
  return total(diff(x).samples.map(({ start, value }) => (contains(instance, start) ? value : 0)));
}

/** Each gives a plain number, or null. */
export const REDUCERS = {
  min: ofValues((items) => Math.min(...items.map(({ value }) => value))),
  max: ofValues((items) => Math.max(...items.map(({ value }) => value))),
  mean: ofValues(mean),
  std: ofValues(std),
  percentile: ofValues((items, share) => percentile(items, share.value)),
  median: ofValues((items) => percentile(items, 50)),
  first_value: ofValues((items) => items[0].value),
  last_value: ofValues((items) => items.at(-1).value),
  integral,
  duration,
  increase,
  sum,
  count,
};
