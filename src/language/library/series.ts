import { apply, asNumber, type Formula, field, input, known, orElse, when } from "../ir/formula.js";
import { type Expansion, numberTerm, type Term } from "../ir/term.js";
import { grid, reduce, reshape, runs, type Statistic, type Track } from "../ir/track.js";
import { TYPE, type ValueType } from "../ir/value-type.js";
import { type Builtin, type Call, duration, parameter } from "./builtin.js";
import {
  AT_START,
  END,
  IS_FIRST,
  instancesOf,
  intervals,
  points,
  START,
  samplesOf,
  TOUCHES_PREVIOUS,
  VALUE,
  valueOfTrack,
} from "./views.js";

const signal = parameter("x", TYPE.signal);
const anySignal = parameter("x", TYPE.signal, TYPE.condition, TYPE.textSignal);
const PREVIOUS_VALUE = apply("previous", VALUE);

/** A sample's value minus that of the sample before. It is 0 for the first sample of a block. */
export const DIFFERENCE = apply("choose", orElse(TOUCHES_PREVIOUS, false), apply("subtract", VALUE, PREVIOUS_VALUE), 0);

/** Cuts each block of x, from its start, into windows of `step` ticks. */
function windowsOf(x: Term, step: bigint): Track {
  return grid(input(runs(when(known(x.formula), 1))), step);
}

function perWindow({ arg, ticks }: Call, statistic: Statistic): Track {
  return reduce(asNumber(arg(0).formula), windowsOf(arg(0), ticks(arg(1), "positive")), statistic);
}

function tumbling(statistic: "mean" | "min" | "max", described: string, result: string): Builtin {
  return {
    name: `tumbling_${statistic}`,
    summary: `Cuts x into windows as \`resample\` does. Each window holds ${described}.`,
    example: [`tumbling_${statistic}(x, 4s)`, result],
    parameters: [signal, duration("width")],
    expand: (call) => valueOfTrack(TYPE.signal, perWindow(call, statistic)),
  };
}

function movingMean({ arg, ticks }: Call): Expansion {
  const windows = windowsOf(arg(0), ticks(arg(2), "positive"));
  const blockStart = apply("running_max", when(apply("not", orElse(TOUCHES_PREVIOUS, false)), START));
  const start = apply("greatest", apply("earlier", START, ticks(arg(1), "positive")), blockStart);
  const means = reduce(arg(0).formula, reshape(input(windows), { start, end: START }, true), "mean");
  const atWindowStarts = reshape(input(means), { start: END, end: apply("later", END, 1n) }, false);
  return valueOfTrack(TYPE.signal, reduce(orElse(input(atWindowStarts), arg(0).formula), windows, "first"));
}

function withSampleValues(x: Term, value: Formula): Expansion {
  return valueOfTrack(x.type, reshape(samplesOf(x), { value }));
}

const EARTH_RADIUS_IN_METRES = 6_371_008.8;

/** The haversine formula, which stays accurate for short steps. */
function gpsDistance({ arg }: Call): Expansion {
  const [lat, lon] = [samplesOf(arg(0)), samplesOf(arg(1))];
  const radians = (degrees: Formula): Formula => apply("multiply", degrees, Math.PI / 180);
  // A new position starts wherever either coordinate has a new sample.
  const stepOf = (own: Formula, other: Formula): Formula =>
    input(reshape(when(known(other), own), { value: DIFFERENCE }));
  const haversine = (degrees: Formula): Formula => {
    const sine = apply("sin", apply("divide", radians(degrees), 2));
    return apply("multiply", sine, sine);
  };
  const [north, east] = [stepOf(lat, lon), stepOf(lon, lat)];
  const cosines = apply("multiply", apply("cos", radians(lat)), apply("cos", radians(apply("subtract", lat, north))));
  const total = apply("add", haversine(north), apply("multiply", cosines, haversine(east)));
  const angle = apply("asin", apply("sqrt", apply("least", apply("greatest", total, 0), 1)));
  return { type: TYPE.signal, formula: apply("multiply", angle, 2 * EARTH_RADIUS_IN_METRES) };
}

function edges(name: string, isEdge: Formula, change: string, result: string, ...alsoTakes: ValueType[]): Builtin {
  return {
    name,
    summary: `The instants at which x ${change}. A sample after a gap is compared with the last one before the gap.`,
    example: [`${name}(x)`, result],
    parameters: [parameter("x", TYPE.signal, TYPE.condition, TYPE.intervals, ...alsoTakes)],
    expand: ({ arg }) => points(input(reshape(arg(0).formula, { ...AT_START, value: when(isEdge, 1) }))),
  };
}

export const SERIES: Builtin[] = [
  {
    name: "resample",
    summary:
      "Cuts each block of x into windows of length `step`, beginning at the start of the block. Each window holds the value that x has at the start of that window. The last window of a block may be shorter.",
    example: ["resample(x, 3s)", "[(0s, 3s, 1), (3s, 6s, 3), (8s, 10s, 5)]"],
    parameters: [anySignal, duration("step")],
    expand: (call) => valueOfTrack(call.arg(0).type, perWindow(call, "first")),
  },
  tumbling("mean", "the mean of x within it, weighted by time", "[(0s, 6s, 2), (8s, 10s, 5)]"),
  tumbling("min", "the lowest value of x within it", "[(0s, 4s, 1), (4s, 6s, 2), (8s, 10s, 5)]"),
  tumbling("max", "the highest value of x within it", "[(0s, 4s, 3), (4s, 6s, 2), (8s, 10s, 5)]"),
  {
    name: "moving_mean",
    summary:
      "A sliding mean, updated every `step`. Each window of `resample(x, step)` holds the mean of x, weighted by time, over the `width` before the window starts. It never looks back beyond the start of the block, and the first window of a block holds the value at its start.",
    example: ["moving_mean(x, 4s, 2s)", "[(0s, 4s, 1), (4s, 6s, 2), (8s, 10s, 5)]"],
    parameters: [signal, duration("width"), duration("step")],
    expand: movingMean,
  },
  {
    name: "rate",
    summary:
      "How fast x changes, per second: the difference between neighbouring windows of `resample(x, step)`, divided by `step`. It is 0 in the first window of a block.",
    example: ["rate(x, 2s)", "[(0s, 2s, 0), (2s, 4s, 1), (4s, 6s, -0.5), (8s, 10s, 0)]"],
    parameters: [signal, duration("step")],
    expand: ({ args, arg, call }) =>
      call("/", call("diff", call("resample", ...args)), numberTerm(Number(arg(1).constant) / 1e9)),
  },
  {
    name: "running_integral",
    summary:
      "The integral of x so far, updated every `step`. Each window of `resample(x, step)` holds the exact `integral` of x up to the start of that window.",
    example: ["running_integral(x, 3s)", "[(0s, 3s, 0), (3s, 6s, 5), (8s, 10s, 12)]"],
    parameters: [signal, duration("step")],
    expand: (call) => {
      const before = apply("choose", IS_FIRST, 0, apply("running_sum", PREVIOUS_VALUE));
      return valueOfTrack(
        TYPE.signal,
        reshape(input(perWindow(call, "area")), { value: apply("divide", before, call.ticksPerSecond) }),
      );
    },
  },
  {
    name: "previous",
    summary:
      "The value of the sample before. The first sample of a block has none before it, so there is no data there.",
    example: ["previous(x)", "[(2s, 4s, 1), (4s, 6s, 3)]"],
    parameters: [anySignal],
    expand: ({ arg }) => withSampleValues(arg(0), when(TOUCHES_PREVIOUS, PREVIOUS_VALUE)),
  },
  {
    name: "diff",
    summary: "The value of each sample minus that of the sample before. It is 0 for the first sample of a block.",
    example: ["diff(x)", "[(0s, 2s, 0), (2s, 4s, 2), (4s, 6s, -1), (8s, 10s, 0)]"],
    parameters: [signal],
    expand: ({ arg }) => withSampleValues(arg(0), DIFFERENCE),
  },
  {
    name: "cumtrapz",
    summary:
      "The integral of x so far by the trapezoid rule, from one sample's start to the next, in value × seconds. It starts at 0 and keeps its total across gaps. It is here to match Impulse's function of this name. Its result depends on how often x was sampled, so prefer `running_integral`.",
    example: ["cumtrapz(x)", "[(0s, 2s, 0), (2s, 4s, 4), (4s, 6s, 9), (8s, 10s, 9)]"],
    parameters: [signal],
    expand: ({ arg, ticksPerSecond }) => {
      const width = asNumber(apply("earlier", START, apply("previous", START)));
      const twice = orElse(when(TOUCHES_PREVIOUS, apply("multiply", apply("add", VALUE, PREVIOUS_VALUE), width)), 0);
      return withSampleValues(arg(0), apply("divide", apply("running_sum", twice), 2 * ticksPerSecond));
    },
  },
  {
    name: "gps_distance",
    summary:
      "The metres from the position before, on a sphere with a radius of 6,371,008.8 m. The coordinates are in degrees. It is 0 for the first position of a block, and `sum` adds it up to the distance travelled. A position changes whenever either coordinate does, so if they are recorded at different moments, `resample` both first.",
    example: ["gps_distance(y, y * 0)", "[(1s, 5s, 0), (5s, 10s, 1111950.80233533)]"],
    parameters: [parameter("lat", TYPE.signal), parameter("lon", TYPE.signal)],
    expand: gpsDistance,
  },
  {
    name: "delay",
    summary: "x moved later in time by this duration. A negative duration moves it earlier.",
    example: ["delay(y, -1s)", "[(0s, 4s, 10), (4s, 9s, 20)]"],
    parameters: [
      parameter("x", TYPE.signal, TYPE.condition, TYPE.intervals, TYPE.points, TYPE.pointSignal, TYPE.textSignal),
      duration("by"),
    ],
    expand: ({ arg, ticks }) => {
      const [x, by] = [arg(0), ticks(arg(1), "any")];
      const moved = { start: apply("later", START, by), end: apply("later", END, by) };
      if (x.type.shape !== "intervals" && x.type.shape !== "points")
        return valueOfTrack(x.type, reshape(samplesOf(x), moved));
      const instances = reshape(input(instancesOf(x)), moved);
      return x.type.shape === "points" ? points(input(instances)) : intervals(instances);
    },
  },
  {
    name: "hold",
    summary:
      "Fills the start of each gap with the value before it, for at most `limit`. After the last sample, it stops at the end of the recording.",
    example: ["hold(x, 1s)", "[(0s, 2s, 1), (2s, 4s, 3), (4s, 7s, 2), (8s, 10s, 5)]"],
    parameters: [anySignal, duration("limit")],
    expand: ({ arg, ticks }) => {
      const gapEnd = apply("coalesce", apply("next", START), field("span_end"), END);
      const end = apply("greatest", END, apply("least", apply("later", END, ticks(arg(1))), gapEnd));
      return valueOfTrack(arg(0).type, reshape(samplesOf(arg(0)), { end }));
    },
  },
  {
    name: "sparse",
    summary: "Joins neighbouring samples that have the same value into one sample. Gaps stay as they are.",
    example: ["count(sparse(greatest(x, 3)))", "2"],
    parameters: [anySignal],
    expand: ({ arg }) => valueOfTrack(arg(0).type, runs(arg(0).formula)),
  },
  edges("rising_edges", apply(">", VALUE, PREVIOUS_VALUE), "rises, or turns from false to true", "[2s, 8s]"),
  edges("falling_edges", apply(">", PREVIOUS_VALUE, VALUE), "falls, or turns from true to false", "[4s]"),
  edges("changes", apply("!=", VALUE, PREVIOUS_VALUE), "takes a different value", "[2s, 4s, 8s]", TYPE.textSignal),
  {
    name: "segments",
    summary:
      "One interval for each stretch of time in which x keeps the same value. For example, `segments(floor(km / 10))` gives an interval for every 10 km.",
    example: ["segments(floor(x / 2))", "[(0s, 2s), (2s, 6s), (8s, 10s)]"],
    parameters: [anySignal],
    expand: ({ arg }) => intervals(reshape(input(runs(arg(0).formula)), { value: when(known(VALUE), 1) })),
  },
  {
    name: "intervals_between_falling_edges",
    summary: "One interval for each block of x, cut wherever the value falls.",
    example: ["intervals_between_falling_edges(x)", "[(0s, 4s), (4s, 6s), (8s, 10s)]"],
    parameters: [signal],
    expand: ({ arg }) => {
      const falls = apply("running_sum", orElse(when(apply(">", PREVIOUS_VALUE, VALUE), 1), 0));
      const stretches = runs(input(reshape(arg(0).formula, { value: falls })));
      return intervals(reshape(input(stretches), { value: when(known(VALUE), 1) }));
    },
  },
];
