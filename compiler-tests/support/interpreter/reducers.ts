import { diff, ticksIn, weightedSum } from "./series.js";
import { unitNamed } from "./units.js";
import { clip, compare, contains, instancesOf, lengthOf, steps, total, union } from "./values.js";

/** What a reducer covers when it covers the container: data outside the span counts too. */
export const ALL_TIME = { start: -(2n ** 70n), end: 2n ** 70n };

export const NANOS = { ns: 1, us: 1e3, ms: 1e6, s: 1e9, min: 60e9, h: 3600e9, d: 86400e9 };

const boundsOf = ({ instance, span }) => (instance === ALL_TIME ? span : instance);

/** The values in an instance in time order, each with its weight. */
export function weighted(x, instance) {
  if (x.readings) return x.readings.filter(({ at }) => contains(instance, at)).map((r) => ({ ...r, weight: 1n }));
  return clip(x.samples, instance).map((each) => ({ at: each.start, value: each.value, weight: lengthOf(each) }));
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
  const own = [boundsOf({ instance, span })];
  const stretches = c === undefined ? own : c.type.endsWith("signal") ? c.samples : union(instancesOf(c));
  return (seconds(ticksIn(clip(stretches, instance))) * NANOS.s) / NANOS[named.unit?.value ?? "s"];
}

export const impliedUnit = (name, named) =>
  name === "duration" ? { implied: unitNamed(named.unit?.value ?? "s") } : {};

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

/** The reducers that need only weighted values, of which there is at least one. */
export const OF_VALUES = {
  min: (items) => Math.min(...items.map(({ value }) => value)),
  max: (items) => Math.max(...items.map(({ value }) => value)),
  mean,
  std,
  percentile: (items, share) => percentile(items, share.value),
  median: (items) => percentile(items, 50),
};

const timeOf = (extreme) => (context, x) =>
  ofValues((items) => {
    const { at } = items.find(({ value }) => value === extreme(items));
    return context.seconds(at - boundsOf(context).start);
  })(context, x);

/** One moment with the `decisive` truth decides. The other truth has to hold throughout, and for some time. */
const quantifier = (decisive) => (context, c) => {
  const samples = clip(steps(c, context.span).samples, context.instance);
  if (samples.some(({ value }) => value === decisive)) return decisive;
  const bounds = boundsOf(context);
  return lengthOf(bounds) > 0n && ticksIn(clip(samples, bounds)) === lengthOf(bounds) ? !decisive : null;
};

/** The reducers that give true or false. */
export const TESTS = { eventually: quantifier(true), always: quantifier(false) };

/** Each gives a plain value, or null. */
export const REDUCERS = {
  ...Object.fromEntries(Object.entries(OF_VALUES).map(([name, rule]) => [name, ofValues(rule)])),
  ...TESTS,
  time_of_max: timeOf(OF_VALUES.max),
  time_of_min: timeOf(OF_VALUES.min),
  first_value: ofValues((items) => items[0].value),
  last_value: ofValues((items) => items.at(-1).value),
  integral,
  duration,
  increase,
  sum,
  count,
};
