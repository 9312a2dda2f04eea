import { apply, asNumber, type Formula, field, input, known, orElse, when } from "../ir/formula.js";
import { type Expansion, numberTerm, type Term } from "../ir/term.js";
import { grid, reduce, reshape, runs, type Statistic, type Track } from "../ir/track.js";
import { TYPE } from "../ir/value-type.js";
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
  timed,
  VALUE,
} from "./views.js";

const signal = parameter("x", TYPE.signal);
const stepwise = parameter("x", TYPE.signal, TYPE.condition);
const PREVIOUS_VALUE = apply("previous", VALUE);

/** The difference to the preceding sample of the block; 0 for its first. */
export const DIFFERENCE = apply("choose", orElse(TOUCHES_PREVIOUS, false), apply("subtract", VALUE, PREVIOUS_VALUE), 0);

function cellsOf(x: Term, step: bigint): Track {
  return grid(input(runs(when(known(x.formula), 1))), step);
}

function perCell({ arg, ticks }: Call, statistic: Statistic): Track {
  return reduce(asNumber(arg(0).formula), cellsOf(arg(0), ticks(arg(1), "positive")), statistic);
}

function tumbling(statistic: "mean" | "min" | "max", result: string): Builtin {
  return {
    name: `tumbling_${statistic}`,
    summary: `On the cells of \`resample\`, the ${statistic === "mean" ? "time-weighted mean" : statistic} of each cell.`,
    example: [`tumbling_${statistic}(x, 4s)`, result],
    parameters: [signal, duration("width")],
    expand: (call) => timed(TYPE.signal, perCell(call, statistic)),
  };
}

function movingMean({ arg, ticks }: Call): Expansion {
  const cells = cellsOf(arg(0), ticks(arg(2), "positive"));
  const blockStart = apply("running_max", when(apply("not", orElse(TOUCHES_PREVIOUS, false)), START));
  const start = apply("greatest", apply("earlier", START, ticks(arg(1), "positive")), blockStart);
  const means = reduce(arg(0).formula, reshape(input(cells), { start, end: START }, true), "mean");
  const atCellStarts = reshape(input(means), { start: END, end: apply("later", END, 1n) }, false);
  return timed(TYPE.signal, reduce(orElse(input(atCellStarts), arg(0).formula), cells, "first"));
}

function rewriting(x: Term, value: Formula): Expansion {
  return timed(x.type, reshape(samplesOf(x), { value }));
}

function edges(name: string, isEdge: Formula, direction: string, result: string): Builtin {
  return {
    name,
    summary: `The starts of samples ${direction} the previous sample, also across a gap. True is above false.`,
    example: [`${name}(x)`, result],
    parameters: [parameter("x", TYPE.signal, TYPE.condition, TYPE.intervals)],
    expand: ({ arg }) => points(input(reshape(arg(0).formula, { ...AT_START, value: when(isEdge, 1) }))),
  };
}

export const SERIES: Builtin[] = [
  {
    name: "resample",
    summary: "Per block, cells from the block's start, each holding the value at its own start. The last is cut short.",
    example: ["resample(x, 3s)", "[(0s, 3s, 1), (3s, 6s, 3), (8s, 10s, 5)]"],
    parameters: [stepwise, duration("step")],
    expand: (call) => timed(call.arg(0).type, perCell(call, "first")),
  },
  tumbling("mean", "[(0s, 6s, 2), (8s, 10s, 5)]"),
  tumbling("min", "[(0s, 4s, 1), (4s, 6s, 2), (8s, 10s, 5)]"),
  tumbling("max", "[(0s, 4s, 3), (4s, 6s, 2), (8s, 10s, 5)]"),
  {
    name: "moving_mean",
    summary:
      "On the cells of `resample`, the time-weighted mean over the `width` before the cell's start, within the block. A block's first cell holds its own value.",
    example: ["moving_mean(x, 4s, 2s)", "[(0s, 4s, 1), (4s, 6s, 2), (8s, 10s, 5)]"],
    parameters: [signal, duration("width"), duration("step")],
    expand: movingMean,
  },
  {
    name: "rate",
    summary: "`diff(resample(x, step))` per second.",
    example: ["rate(x, 2s)", "[(0s, 2s, 0), (2s, 4s, 1), (4s, 6s, -0.5), (8s, 10s, 0)]"],
    parameters: [signal, duration("step")],
    expand: ({ args, arg, call }) =>
      call("/", call("diff", call("resample", ...args)), numberTerm(Number(arg(1).constant) / 1e9)),
  },
  {
    name: "running_integral",
    summary: "On the cells of `resample`, the exact `integral` of x up to the cell's start.",
    example: ["running_integral(x, 3s)", "[(0s, 3s, 0), (3s, 6s, 5), (8s, 10s, 12)]"],
    parameters: [signal, duration("step")],
    expand: (call) => {
      const before = apply("choose", IS_FIRST, 0, apply("running_sum", PREVIOUS_VALUE));
      return timed(
        TYPE.signal,
        reshape(input(perCell(call, "area")), { value: apply("divide", before, call.ticksPerSecond) }),
      );
    },
  },
  {
    name: "previous",
    summary: "The preceding sample's value in the block; no data for its first.",
    example: ["previous(x)", "[(2s, 4s, 1), (4s, 6s, 3)]"],
    parameters: [stepwise],
    expand: ({ arg }) => rewriting(arg(0), when(TOUCHES_PREVIOUS, PREVIOUS_VALUE)),
  },
  {
    name: "diff",
    summary: "The difference to the preceding sample in the block; 0 for its first.",
    example: ["diff(x)", "[(0s, 2s, 0), (2s, 4s, 2), (4s, 6s, -1), (8s, 10s, 0)]"],
    parameters: [signal],
    expand: ({ arg }) => rewriting(arg(0), DIFFERENCE),
  },
  {
    name: "cumtrapz",
    summary:
      "Impulse's running trapezoid sum over sample starts, in value × seconds. It starts at 0 and carries over gaps. It depends on the sampling: prefer `running_integral`.",
    example: ["cumtrapz(x)", "[(0s, 2s, 0), (2s, 4s, 4), (4s, 6s, 9), (8s, 10s, 9)]"],
    parameters: [signal],
    expand: ({ arg, ticksPerSecond }) => {
      const width = asNumber(apply("earlier", START, apply("previous", START)));
      const twice = orElse(when(TOUCHES_PREVIOUS, apply("multiply", apply("add", VALUE, PREVIOUS_VALUE), width)), 0);
      return rewriting(arg(0), apply("divide", apply("running_sum", twice), 2 * ticksPerSecond));
    },
  },
  {
    name: "delay",
    summary: "Shifted later; earlier if the duration is negative.",
    example: ["delay(y, -1s)", "[(0s, 4s, 10), (4s, 9s, 20)]"],
    parameters: [
      parameter("x", TYPE.signal, TYPE.condition, TYPE.intervals, TYPE.points, TYPE.pointSignal),
      duration("by"),
    ],
    expand: ({ arg, ticks }) => {
      const [x, by] = [arg(0), ticks(arg(1), "any")];
      const moved = { start: apply("later", START, by), end: apply("later", END, by) };
      if (x.type.shape !== "intervals" && x.type.shape !== "points") return timed(x.type, reshape(samplesOf(x), moved));
      const instances = reshape(input(instancesOf(x)), moved);
      return x.type.shape === "points" ? points(input(instances)) : intervals(instances);
    },
  },
  {
    name: "hold",
    summary:
      "The last value kept through a gap for up to this long; after the last sample, only to the container's end.",
    example: ["hold(x, 1s)", "[(0s, 2s, 1), (2s, 4s, 3), (4s, 7s, 2), (8s, 10s, 5)]"],
    parameters: [stepwise, duration("limit")],
    expand: ({ arg, ticks }) => {
      const gapEnd = apply("coalesce", apply("next", START), field("span_end"), END);
      const end = apply("greatest", END, apply("least", apply("later", END, ticks(arg(1))), gapEnd));
      return timed(arg(0).type, reshape(samplesOf(arg(0)), { end }));
    },
  },
  {
    name: "sparse",
    summary: "Touching samples of equal value joined. Gaps stay.",
    example: ["count(sparse(greatest(x, 3)))", "2"],
    parameters: [stepwise],
    expand: ({ arg }) => timed(arg(0).type, runs(arg(0).formula)),
  },
  edges("rising_edges", apply(">", VALUE, PREVIOUS_VALUE), "above", "[2s, 8s]"),
  edges("falling_edges", apply(">", PREVIOUS_VALUE, VALUE), "below", "[4s]"),
  edges("changes", apply("!=", VALUE, PREVIOUS_VALUE), "unlike", "[2s, 4s, 8s]"),
  {
    name: "segments",
    summary: "Intervals: one for each stretch of one value. Per 10 km: `segments(floor(km / 10))`.",
    example: ["segments(floor(x / 2))", "[(0s, 2s), (2s, 6s), (8s, 10s)]"],
    parameters: [stepwise],
    expand: ({ arg }) => intervals(reshape(input(runs(arg(0).formula)), { value: when(known(VALUE), 1) })),
  },
  {
    name: "intervals_between_falling_edges",
    summary: "Each block, cut at every decrease.",
    example: ["intervals_between_falling_edges(x)", "[(0s, 4s), (4s, 6s), (8s, 10s)]"],
    parameters: [signal],
    expand: ({ arg }) => {
      const falls = apply("running_sum", orElse(when(apply(">", PREVIOUS_VALUE, VALUE), 1), 0));
      const stretches = runs(input(reshape(arg(0).formula, { value: falls })));
      return intervals(reshape(input(stretches), { value: when(known(VALUE), 1) }));
    },
  },
];
