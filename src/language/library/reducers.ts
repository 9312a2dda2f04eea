import { fail } from "../../base/diagnostics/diagnostic.js";
import { type DurationUnit, NANOS_PER_UNIT } from "../../base/support/time.js";
import { apply, asNumber, constant, type Formula, input, known, orElse, when } from "../ir/formula.js";
import { constantTerm, type Term } from "../ir/term.js";
import { END_OF_TIME, reduce, reshape, SPAN, type Statistic, type Track } from "../ir/track.js";
import { hasType, TYPE } from "../ir/value-type.js";
import { type Builtin, type Call, EVENTS, fixed, optional, type Parameter, parameter } from "./builtin.js";
import { DIFFERENCE } from "./series.js";
import { AT_START, during, END, instancesOf, isPointSignal, LENGTH, START, samplesOf } from "./views.js";

const values = parameter("x", TYPE.signal, TYPE.pointSignal);

const of = (formula: Formula, over: Track, statistic: Statistic, share?: number): Formula =>
  input(reduce(formula, over, statistic, share));

const orZero = (formula: Formula): Formula => orElse(formula, 0);

function reducer(
  name: string,
  summary: string,
  example: Builtin["example"],
  compute: (call: Call) => Formula,
  parameters: Parameter[] = [values],
): Builtin {
  const expand: Builtin["expand"] = (call) => ({ type: TYPE.number, formula: compute(call) });
  return { name, summary, example, parameters, isReducer: true, expand };
}

function plain(name: string, statistic: Statistic, summary: string, result: string): Builtin {
  return reducer(name, summary, [`${name}(x)`, result], ({ arg, over }) => of(arg(0).formula, over, statistic));
}

/** Each sample's difference, at the instant of its start. */
export function incrementsOf(x: Term): Formula {
  return input(reshape(samplesOf(x), { ...AT_START, value: DIFFERENCE }));
}

function sum({ arg, over }: Call): Formula {
  const samples = samplesOf(arg(0));
  if (!over.mayOverlap || isPointSignal(arg(0))) return of(samples, over, "sum");
  // Overlapping instances cut samples at each other's bounds: add those that start inside and the one that is open.
  const starting = of(input(reshape(samples, AT_START)), over, "sum");
  const open = of(input(reshape(samples, { start: apply("later", START, 1n) })), over, "opening");
  return apply("coalesce", apply("add", starting, open), starting, open);
}

function count({ arg, over }: Call): Formula {
  const x = arg(0);
  if (isPointSignal(x) || x.type.shape === "points") return orZero(of(when(known(x.formula), 1), over, "count"));
  const rows = hasType(x, TYPE.signal) ? samplesOf(x) : input(instancesOf(x));
  const rowsMayOverlap = !hasType(x, TYPE.signal) && instancesOf(x).mayOverlap;
  if (!over.mayOverlap && !rowsMayOverlap) return orZero(of(rows, over, "count"));
  // Those that start inside, plus those that had started and not yet ended when the instance began.
  const instants = (time: Formula): Formula =>
    input(reshape(rows, { start: time, end: apply("later", time, 1n), value: constant(1) }, rowsMayOverlap));
  const tally = { end: orElse(apply("next", START), END_OF_TIME), value: apply("running_sum", 1) };
  const passed = (time: Formula): Formula => orZero(of(input(reshape(instants(time), tally, false)), over, "opening"));
  const starting = orZero(of(instants(START), over, "count"));
  if (over.kind === "always") return starting;
  return apply("add", starting, apply("subtract", passed(apply("later", START, 1n)), passed(END)));
}

/** Ticks per unit of a `duration(…)` call, as a fraction. */
export function unitScale({ options }: Pick<Call, "options">, ticksPerSecond: number): [times: number, over: number] {
  const unit = Number(NANOS_PER_UNIT[(options.get("unit")?.constant ?? "s") as DurationUnit]);
  const tick = 1e9 / ticksPerSecond;
  return unit >= tick ? [1, unit / tick] : [tick / unit, 1];
}

function duration(call: Call): Formula {
  const { options, over } = call;
  const c = options.get("c");
  const length = over.kind === "always" ? orZero(of(input(SPAN), over, "ticks")) : asNumber(LENGTH);
  const ticks = c ? orZero(of(hasType(c, TYPE.signal) ? c.formula : when(during(c), 1), over, "ticks")) : length;
  const [times, divisor] = unitScale(call, call.ticksPerSecond);
  return times === 1 ? apply("divide", ticks, divisor) : apply("multiply", ticks, times);
}

function percentile({ arg, over }: Call): Formula {
  const share = Number(arg(1).constant);
  if (share < 0 || share > 100 || Number(share.toFixed(9)) !== share) {
    fail("invalidValue", "A percentile lies between 0% and 100%, with at most 9 decimals.");
  }
  return of(arg(0).formula, over, "percentile", share);
}

export const REDUCERS: Builtin[] = [
  plain("min", "min", "The lowest value.", "1"),
  plain("max", "max", "The highest value.", "5"),
  plain("mean", "mean", "The mean, weighted by time with data.", "2.75"),
  plain("std", "std", "The population standard deviation, weighted by time with data.", "1.479019945775"),
  reducer(
    "percentile",
    "The lowest value at which the cumulated time reaches that share, compared exactly.",
    ["percentile(x, 75%)", "3"],
    percentile,
    [values, fixed("share", TYPE.percentage)],
  ),
  {
    ...plain("median", "percentile", "`percentile(x, 50%)`.", "2"),
    rewrite: ({ arg, call }) => call("percentile", arg(0), constantTerm("percentage", 50)),
  },
  plain("first_value", "first", "The earliest value; of several at one instant, the lowest.", "1"),
  plain("last_value", "last", "The latest value; of several at one instant, the highest.", "5"),
  reducer("integral", "Σ value × seconds; of a point signal, the sum.", ["integral(x)", "22"], (call) => {
    const area = of(call.arg(0).formula, call.over, "area");
    return isPointSignal(call.arg(0)) ? area : apply("divide", area, call.ticksPerSecond);
  }),
  reducer(
    "duration",
    "The seconds for which a condition is true or a signal has data; without an argument, the instance's length.",
    ["duration(x > 1)", "6"],
    duration,
    [
      optional(parameter("c", TYPE.condition, TYPE.intervals, TYPE.signal)),
      { ...optional(fixed("unit", TYPE.text)), words: Object.keys(NANOS_PER_UNIT) },
    ],
  ),
  reducer(
    "increase",
    "Σ `diff`. An increment counts where the instant of the new value lies.",
    ["increase(y)", "10"],
    ({ arg, over }) => orElse(of(incrementsOf(arg(0)), over, "sum"), when(known(of(arg(0).formula, over, "ticks")), 0)),
    [parameter("x", TYPE.signal)],
  ),
  reducer("sum", "The sum over samples or points, unweighted.", ["sum(x)", "11"], sum),
  reducer("count", "The number of samples, points or instances.", ["count(x > 2)", "2"], count, [
    parameter("x", ...values.accepts, TYPE.textPointSignal, ...EVENTS),
  ]),
];
