import { fail } from "../../base/diagnostics/diagnostic.js";
import { type DurationUnit, NANOS_PER_UNIT } from "../../base/support/time.js";
import { apply, asNumber, constant, type Formula, input, known, orElse, when } from "../ir/formula.js";
import { isCoded } from "../ir/labels.js";
import { constantTerm, NO_FORMULA, type Term } from "../ir/term.js";
import { END_OF_TIME, reduce, reshape, SPAN, type Statistic, type Track } from "../ir/track.js";
import { TYPE } from "../ir/value-type.js";
import {
  type Builtin,
  type Call,
  constantParameter,
  EVENTS,
  optional,
  type Parameter,
  parameter,
  STRETCHES,
} from "./builtin.js";
import { DIFFERENCE } from "./series.js";
import {
  AT_START,
  END,
  inside,
  instancesOf,
  isPointSignal,
  isSignal,
  LENGTH,
  START,
  samplesOf,
  trueDuring,
} from "./views.js";

const values = parameter("x", TYPE.signal, TYPE.pointSignal);

/** A summary can also pool one value of each container. */
const poolable: Parameter = { ...values, acceptsInSummary: [TYPE.number] };
const resolution = optional(constantParameter("resolution", TYPE.number));

const reduced = (formula: Formula, over: Track, statistic: Statistic, share?: number): Formula =>
  input(reduce(formula, over, statistic, share));

const orZero = (formula: Formula): Formula => orElse(formula, 0);

function reducer(
  name: string,
  summary: string,
  example: Builtin["example"],
  compute: (call: Call) => Formula,
  parameters: Parameter[] = [poolable],
): Builtin {
  const expand: Builtin["expand"] = (call) => {
    const needsPooling = call.args[0]?.type.shape === "single" || call.options.has("resolution");
    return needsPooling
      ? { type: TYPE.number, formula: NO_FORMULA, needsPooling }
      : { type: TYPE.number, formula: compute(call) };
  };
  return { name, summary, example, parameters, isReducer: true, expand };
}

function statisticReducer(name: string, statistic: Statistic, summary: string, result: string, x = poolable): Builtin {
  return reducer(name, summary, [`${name}(x)`, result], ({ arg, over }) => reduced(arg(0).formula, over, statistic), [
    x,
  ]);
}

/** Of a text signal, it gives the state. */
function boundValue(bound: "first" | "last", summary: string, result: string): Builtin {
  const builtin = statisticReducer(
    `${bound}_value`,
    bound,
    summary,
    result,
    parameter("x", ...values.accepts, TYPE.textSignal),
  );
  return {
    ...builtin,
    expand: (call) => ({ ...builtin.expand(call), type: isCoded(call.arg(0)) ? TYPE.text : TYPE.number }),
  };
}

function timeOfExtreme(extreme: "min" | "max", described: string, result: string): Builtin {
  return reducer(
    `time_of_${extreme}`,
    `The seconds from the start of the instance, or of the recording, until x first has its ${described} value.`,
    [`time_of_${extreme}(x)`, result],
    ({ arg, over, ticksPerSecond }) =>
      apply("divide", reduced(arg(0).formula, over, `until_${extreme}`), ticksPerSecond),
    [values],
  );
}

/** The length of the instance, or of the recording. */
const ticksOf = (over: Track): Formula =>
  over.kind === "always" ? orZero(reduced(input(SPAN), over, "ticks")) : asNumber(LENGTH);

/** One moment at which the condition has the `decisive` value decides. The other verdict needs data throughout. */
function temporal(name: string, decisive: boolean, summary: string, example: Builtin["example"]): Builtin {
  const expand: Builtin["expand"] = ({ arg, over }) => {
    const truth = asNumber(arg(0).formula);
    const isDecided = apply("==", reduced(truth, over, decisive ? "max" : "min"), Number(decisive));
    const covered = reduced(over.kind === "always" ? when(inside(SPAN), truth) : truth, over, "ticks");
    const isComplete = apply(">=", covered, ticksOf(over));
    return { type: TYPE.boolean, formula: orElse(when(isDecided, decisive), when(isComplete, !decisive)) };
  };
  return { name, summary, example, parameters: [parameter("c", ...STRETCHES)], isReducer: true, expand };
}

/** Each sample's value minus that of the sample before, at the instant at which it starts. */
export function incrementsOf(x: Term): Formula {
  return input(reshape(samplesOf(x), { ...AT_START, value: DIFFERENCE }));
}

function sum({ arg, over }: Call): Formula {
  const samples = samplesOf(arg(0));
  if (!over.mayOverlap || isPointSignal(arg(0))) return reduced(samples, over, "sum");
  // Instances that overlap cut the samples at each other's bounds, so one sample would count several times.
  // Add the samples that start inside the instance, and the one that is under way when it starts.
  const starting = reduced(input(reshape(samples, AT_START)), over, "sum");
  const open = reduced(input(reshape(samples, { start: apply("later", START, 1n) })), over, "opening");
  return apply("coalesce", apply("add", starting, open), starting, open);
}

function count({ arg, over }: Call): Formula {
  const x = arg(0);
  if (isPointSignal(x) || x.type.shape === "points") return orZero(reduced(when(known(x.formula), 1), over, "count"));
  const rows = isSignal(x) ? samplesOf(x) : input(instancesOf(x));
  const rowsMayOverlap = !isSignal(x) && instancesOf(x).mayOverlap;
  if (!over.mayOverlap && !rowsMayOverlap) return orZero(reduced(rows, over, "count"));
  // Count the rows that start inside the instance, and those that are under way when it starts.
  const instants = (time: Formula): Formula =>
    input(reshape(rows, { start: time, end: apply("later", time, 1n), value: constant(1) }, rowsMayOverlap));
  const tally = { end: orElse(apply("next", START), END_OF_TIME), value: apply("running_sum", 1) };
  const passed = (time: Formula): Formula =>
    orZero(reduced(input(reshape(instants(time), tally, false)), over, "opening"));
  const starting = orZero(reduced(instants(START), over, "count"));
  if (over.kind === "always") return starting;
  return apply("add", starting, apply("subtract", passed(apply("later", START, 1n)), passed(END)));
}

/** The fraction by which ticks are multiplied to give the unit of a `duration(…)` call. */
export function unitScale({ options }: Pick<Call, "options">, ticksPerSecond: number): [times: number, over: number] {
  const unit = Number(NANOS_PER_UNIT[(options.get("unit")?.constant ?? "s") as DurationUnit]);
  const tick = 1e9 / ticksPerSecond;
  return unit >= tick ? [1, unit / tick] : [tick / unit, 1];
}

function duration(call: Call): Formula {
  const { options, over } = call;
  const c = options.get("c");
  const ticks = c ? orZero(reduced(isSignal(c) ? c.formula : when(trueDuring(c), 1), over, "ticks")) : ticksOf(over);
  return inUnit(ticks, call, call.ticksPerSecond);
}

/** Converts ticks to the unit of a `duration(…)` call. */
export function inUnit(ticks: Formula, call: Pick<Call, "options">, ticksPerSecond: number): Formula {
  const [times, divisor] = unitScale(call, ticksPerSecond);
  return times === 1 ? apply("divide", ticks, divisor) : apply("multiply", ticks, times);
}

/** The share of a percentile, in percent. */
export function shareOf({ constant: given }: Term): number {
  const share = Number(given);
  if (share < 0 || share > 100 || Number(share.toFixed(9)) !== share) {
    fail("invalidValue", "A percentile lies between 0% and 100%, with at most 9 decimals.");
  }
  return share;
}

export const REDUCERS: Builtin[] = [
  statisticReducer("min", "min", "The lowest value.", "1"),
  statisticReducer("max", "max", "The highest value.", "5"),
  statisticReducer(
    "mean",
    "mean",
    "The mean. Each value counts for as long as it lasts, and gaps do not count.",
    "2.75",
  ),
  statisticReducer(
    "std",
    "std",
    "The population standard deviation. Each value counts for as long as it lasts, and gaps do not count.",
    "1.479019945775",
  ),
  reducer(
    "percentile",
    "The lowest value that x is at or below for at least this share of its time with data. It is exact, and never interpolated. Only in a summary does it take a `resolution`, and there it needs one.",
    ["percentile(x, 75%)", "3"],
    ({ arg, over }) => reduced(arg(0).formula, over, "percentile", shareOf(arg(1))),
    [poolable, constantParameter("share", TYPE.percentage), resolution],
  ),
  {
    ...statisticReducer("median", "percentile", "The same as `percentile(x, 50%)`.", "2"),
    parameters: [poolable, resolution],
    rewrite: ({ arg, options, call }) =>
      options.has("resolution") ? undefined : call("percentile", arg(0), constantTerm("percentage", 50)),
  },
  boundValue(
    "first",
    "The earliest value. If a point signal has several at that instant, it is the lowest of them.",
    "1",
  ),
  boundValue(
    "last",
    "The latest value. If a point signal has several at that instant, it is the highest of them.",
    "5",
  ),
  timeOfExtreme("min", "lowest", "0"),
  timeOfExtreme("max", "highest", "8"),
  reducer(
    "integral",
    "The area under the signal: each value times the seconds that it lasts, added up. For a point signal, it is the sum of the values.",
    ["integral(x)", "22"],
    (call) => {
      const area = reduced(call.arg(0).formula, call.over, "area");
      return isPointSignal(call.arg(0)) ? area : apply("divide", area, call.ticksPerSecond);
    },
    [values],
  ),
  reducer(
    "duration",
    "How long a condition is true, or a signal has data. Without `c`, it is the length of the instance or of the recording. The result is in seconds, unless `unit` names another unit, such as `ms`.",
    ["duration(x > 1)", "6"],
    duration,
    [
      optional(parameter("c", TYPE.condition, TYPE.intervals, TYPE.signal, TYPE.textSignal)),
      { ...optional(constantParameter("unit", TYPE.text)), words: Object.keys(NANOS_PER_UNIT) },
    ],
  ),
  reducer(
    "increase",
    "The net change of x: the sum of `diff(x)`. Each change belongs to the instant at which the new value starts. A change across a gap does not count.",
    ["increase(y)", "10"],
    ({ arg, over }) =>
      orElse(reduced(incrementsOf(arg(0)), over, "sum"), when(known(reduced(arg(0).formula, over, "ticks")), 0)),
    [parameter("x", TYPE.signal)],
  ),
  reducer("sum", "The sum of the values of all samples or points, however long each lasts.", ["sum(x)", "11"], sum),
  reducer(
    "count",
    "The number of samples of a signal, of values of a point signal, or of instances or instants of an event.",
    ["count(x > 2)", "2"],
    count,
    [
      {
        ...parameter("x", ...values.accepts, TYPE.textPointSignal, ...EVENTS, TYPE.textSignal),
        acceptsInSummary: [TYPE.number, TYPE.text, TYPE.attribute],
      },
    ],
  ),
  temporal(
    "eventually",
    true,
    "True if the condition is true at some time, and false if it is false throughout the instance or the recording. Otherwise there is no data.",
    ["eventually(x > 4)", "true"],
  ),
  temporal(
    "always",
    false,
    "False if the condition is false at some time, and true if it is true throughout the instance or the recording. Otherwise there is no data.",
    ["always(x > 0)", "null"],
  ),
];
