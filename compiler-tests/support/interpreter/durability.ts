import { points, scalar, total } from "./values.js";

/** The first sample of each run of equal values. Gaps are passed over. */
const withoutRepeats = ({ samples }) => samples.filter(({ value }, index) => value !== samples[index - 1]?.value);

function reversals(x) {
  const series = withoutRepeats(x).map(({ value }) => value);
  const isEnd = (index) => index === 0 || index === series.length - 1;
  return series.filter((value, index) => isEnd(index) || value > series[index - 1] === value > series[index + 1]);
}

/** Rainflow counting, step by step as in ASTM E1049: `{ range, mean, count }`. */
export function cyclesOf(x) {
  const cycle = (a, b, count) => ({ range: Math.abs(a - b), mean: (a + b) / 2, count });
  const cycles = [];
  const stack = [];
  for (const next of reversals(x)) {
    while (stack.length >= 2) {
      const [a, b] = stack.slice(-2);
      if (Math.abs(next - b) < Math.abs(b - a)) break;
      const holdsStart = stack.length === 2;
      cycles.push(cycle(a, b, holdsStart ? 0.5 : 1));
      stack.splice(-2, holdsStart ? 1 : 2);
    }
    stack.push(next);
  }
  return [...cycles, ...stack.slice(1).map((value, index) => cycle(stack[index], value, 0.5))];
}

function damage(_, x, exponent) {
  const amounts = cyclesOf(x).map(({ range, count }) => count * range ** exponent.value);
  return scalar("number", x.samples.length === 0 ? null : total(amounts));
}

function peaks(_, x, prominence) {
  const series = withoutRepeats(x);
  /** The lowest value on one side, before the series ends or rises above the peak. */
  const base = (peak, step) => {
    let lowest = series[peak].value;
    for (let index = peak; series[index]?.value <= series[peak].value; index += step)
      lowest = Math.min(lowest, series[index].value);
    return lowest;
  };
  const isPeak = ({ value }, index) =>
    series[index - 1]?.value < value &&
    series[index + 1]?.value < value &&
    value - Math.max(base(index, -1), base(index, 1)) >= prominence.value;
  return points(series.filter(isPeak).map(({ start }) => start));
}

export const DURABILITY = { damage, peaks };
