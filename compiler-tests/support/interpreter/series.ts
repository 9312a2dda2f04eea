import {
  cellsOf,
  clip,
  groups,
  higher,
  intervals,
  joinEqual,
  lengthOf,
  lower,
  pointSignal,
  points,
  sampled,
  signal,
  steps,
  total,
  union,
  valueAt,
} from "./values.js";

export const weightedSum = (samples) => total(samples.map((sample) => sample.value * Number(lengthOf(sample))));
export const ticksIn = (stretches) => stretches.reduce((sum, each) => sum + lengthOf(each), 0n);
const meanOf = (samples) => weightedSum(samples) / Number(ticksIn(samples));
const valuesOf = (samples) => samples.map(({ value }) => value);

const perCell = (x, step, rule) =>
  sampled(
    x.type,
    union(x.samples).flatMap((block) =>
      cellsOf(block, step.value).map((cell) => ({ ...cell, value: rule(cell, block.members) })),
    ),
  );

/** `rule` is given each sample and the one before it in its block. */
const withPrevious = (x, rule) =>
  sampled(
    x.type,
    union(x.samples).flatMap(({ members }) =>
      members.map((sample, index) => ({ ...sample, value: rule(sample, members[index - 1]) })),
    ),
  );

export const diff = (x) => withPrevious(x, ({ value }, before) => (before ? value - before.value : 0));
const resample = (x, step) => perCell(x, step, ({ start }, block) => valueAt(block, start));
const tumbling = (statistic) => (_, x, width) => perCell(x, width, (cell, block) => statistic(clip(block, cell)));

const edges =
  (isEdge) =>
  ({ span }, x) => {
    const { samples } = steps(x, span);
    return points(
      samples.filter(({ value }, index) => index > 0 && isEdge(value, samples[index - 1].value)).map((s) => s.start),
    );
  };

function delay(_, x, { value: by }) {
  const moved = (each) => ({ ...each, start: each.start + by, end: each.end + by });
  if (x.instants) return points(x.instants.map((at) => at + by));
  if (x.readings) return pointSignal(x.readings.map(({ at, value }) => ({ at: at + by, value })));
  return x.instances ? intervals(x.instances.map(moved)) : sampled(x.type, x.samples.map(moved));
}

export const SERIES = {
  resample: (_, x, step) => resample(x, step),
  tumbling_mean: tumbling(meanOf),
  tumbling_min: tumbling((samples) => Math.min(...valuesOf(samples))),
  tumbling_max: tumbling((samples) => Math.max(...valuesOf(samples))),
  moving_mean: (_, x, width, step) =>
    perCell(x, step, ({ start }, block) =>
      start === block[0].start ? block[0].value : meanOf(clip(block, { start: start - width.value, end: start })),
    ),
  rate: ({ seconds }, x, step) =>
    signal(diff(resample(x, step)).samples.map((cell) => ({ ...cell, value: cell.value / seconds(step.value) }))),
  running_integral: ({ seconds }, x, step) =>
    perCell(x, step, ({ start }) => seconds(weightedSum(clip(x.samples, { start: x.samples[0].start, end: start })))),
  previous: (_, x) => withPrevious(x, (_, before) => before?.value ?? null),
  diff: (_, x) => diff(x),
  cumtrapz: ({ seconds }, x) => {
    let area = 0;
    return withPrevious(x, ({ start, value }, before) => {
      if (before) area += ((value + before.value) / 2) * seconds(start - before.start);
      return area;
    });
  },
  delay,
  hold: ({ span }, { type, samples }, limit) =>
    sampled(
      type,
      samples.map((sample, index) => {
        const latest = samples[index + 1]?.start ?? span.end;
        return { ...sample, end: higher(sample.end, lower(sample.end + limit.value, latest)) };
      }),
    ),
  sparse: (_, x) => sampled(x.type, joinEqual(x.samples)),
  rising_edges: edges((value, before) => value > before),
  falling_edges: edges((value, before) => value < before),
  changes: edges((value, before) => value !== before),
  segments: (_, x) => intervals(joinEqual(x.samples)),
  intervals_between_falling_edges: (_, x) =>
    intervals(groups(x.samples, (gap, last, next) => gap === 0n && next.value >= last.value)),
};
