import { fail } from "../../base/diagnostics/diagnostic.js";
import { apply, constant, type Formula, field, input, known, orElse, when } from "../ir/formula.js";
import type { Expansion, Term } from "../ir/term.js";
import { chain, END_OF_TIME, measure, reshape, runs, type Track } from "../ir/track.js";
import { TYPE } from "../ir/value-type.js";
import { type Builtin, type Call, duration, EVENTS, optional, parameter, repeated, STRETCHES } from "./builtin.js";
import * as V from "./views.js";

const { START, END, VALUE, LENGTH } = V;
const stretches = parameter("c", ...STRETCHES);
const anyEvent = parameter("e", ...EVENTS);
const NEXT_START = apply("next", START);

const filtered = (track: Track, keep: Formula): Track => reshape(input(track), { value: when(keep, 1) });

const keeping = (event: Term, keep: Formula): Expansion => V.reshaped(event, filtered(V.instancesOf(event), keep));

function bridged(event: Term, limit: bigint): Track {
  const end = orElse(when(apply(">", limit, apply("earlier", NEXT_START, END)), NEXT_START), END);
  return V.union(reshape(input(V.union(V.instancesOf(event))), { end }));
}

function moveBounds({ arg, options, ticks }: Call, outwards: 1n | -1n): Expansion {
  const side = (name: string): bigint => {
    const amount = options.get(name) ?? options.get("by");
    return amount ? ticks(amount) * outwards : 0n;
  };
  if (options.size === 0) fail("wrongArguments", "Say by how much: a duration, or `before:` and `after:`.");
  const event = arg(0);
  const start = apply("greatest", apply("earlier", START, side("before")), field("span_start"));
  const end = apply(
    "least",
    apply("later", event.type.shape === "points" ? START : END, side("after")),
    field("span_end"),
  );
  const moved = V.union(reshape(input(V.instancesOf(event)), { start, end }, true));
  return event.type.shape === "points" ? V.intervals(moved) : V.reshaped(event, moved);
}

const amounts = ["by", "before", "after"].map((name) => optional(duration(name)));

function debounce({ arg, ticks }: Call): Expansion {
  const limit = ticks(arg(1));
  const long = V.union(filtered(V.instancesOf(arg(0)), apply(">=", LENGTH, limit)));
  // Within a cluster 1 marks long members; the 0 before its first one is dropped.
  const marked = runs(when(V.inside(bridged(arg(0), limit)), orElse(input(long), 0)));
  return V.reshaped(arg(0), V.union(filtered(marked, apply("or", apply("==", VALUE, 1), V.TOUCHES_PREVIOUS))));
}

function latch({ arg }: Call): Expansion {
  const [set, reset] = [arg(0).formula, arg(1).formula];
  const commands = orElse(when(reset, 0), when(set, 1));
  const state = reshape(commands, { end: orElse(NEXT_START, END_OF_TIME) });
  const formula = when(orElse(known(set), known(reset)), orElse(V.truthOf(state), false));
  return { type: TYPE.condition, formula: apply("stretches", formula) };
}

function fromUntil({ arg }: Call): Expansion {
  const [opens, closes] = [arg(0).formula, arg(1).formula];
  // 1 opens, -1 closes, 0 does both.
  const marks = apply("coalesce", when(apply("and", opens, closes), 0), when(opens, 1), when(closes, -1));
  const isPair = apply("and", apply(">=", VALUE, 0), apply(">=", 0, apply("next", VALUE)));
  return V.intervals(reshape(marks, { end: NEXT_START, value: when(isPair, 1) }));
}

function bound(side: "start" | "end", result: string): Builtin {
  const instant = field(side);
  return {
    name: `${side}_points`,
    summary: `The ${side} of each instance.`,
    example: [`${side}_points(x > 2)`, result],
    parameters: [stretches],
    expand: ({ arg }) => {
      const bounds = { start: instant, end: apply("later", instant, 1n), value: constant(1) };
      return V.points(input(reshape(input(V.instancesOf(arg(0))), bounds)));
    },
  };
}

/** Binds the measure's reducers to the event before the call is hashed. */
function bindingMeasure(name: string): Builtin["rewrite"] {
  return ({ arg, perInstance, call }) => {
    const bound = perInstance(arg(1), arg(0));
    return bound.key === arg(1).key ? undefined : call(name, arg(0), bound);
  };
}

export const EVENT_FUNCTIONS: Builtin[] = [
  {
    name: "expand",
    summary: "Bounds moved outwards, merged and kept inside the container's span. Points become intervals.",
    example: ["expand(x > 2, before: 1s, after: 500ms)", "[(1s, 4.5s), (7s, 10s)]"],
    parameters: [anyEvent, ...amounts],
    expand: (call) => moveBounds(call, 1n),
  },
  {
    name: "shrink",
    summary: "Bounds moved inwards; what has no length left is dropped.",
    example: ["shrink(x > 1, 1s)", "[(3s, 5s)]"],
    parameters: [stretches, ...amounts],
    expand: (call) => moveBounds(call, -1n),
  },
  {
    name: "min_duration",
    summary: "The instances that last at least this long.",
    example: ["min_duration(x > 1, 4s)", "[(2s, 6s)]"],
    parameters: [stretches, duration("length")],
    expand: ({ arg, ticks }) => keeping(arg(0), apply(">=", LENGTH, ticks(arg(1)))),
  },
  {
    name: "max_duration",
    summary: "The instances that last at most this long.",
    example: ["max_duration(x > 1, 2s)", "[(8s, 10s)]"],
    parameters: [stretches, duration("length")],
    expand: ({ arg, ticks }) => keeping(arg(0), apply(">=", ticks(arg(1)), LENGTH)),
  },
  {
    name: "merge_gaps",
    summary: "Gaps shorter than this bridged.",
    example: ["merge_gaps(x > 1, 3s)", "[(2s, 10s)]"],
    parameters: [stretches, duration("length")],
    expand: ({ arg, ticks }) => V.reshaped(arg(0), bridged(arg(0), ticks(arg(1)))),
  },
  {
    name: "debounce",
    summary:
      "Clusters instances whose gaps are shorter than this. A cluster runs from its first member of at least this length to its end, or vanishes if it has none.",
    example: ["debounce(x > 1, 3s)", "[(2s, 10s)]"],
    parameters: [stretches, duration("length")],
    expand: debounce,
  },
  {
    name: "latch",
    summary:
      "Hysteresis: true from when `set` holds until `reset` does; `reset` wins. It has data where either has, and keeps its state over gaps.",
    example: ["latch(x >= 3, x <= 1)", "[(2s, 6s), (8s, 10s)]"],
    parameters: [parameter("set", ...STRETCHES), parameter("reset", ...STRETCHES)],
    expand: latch,
  },
  {
    name: "complete",
    summary: "The true stretches that touch a false one at both ends, so that the recording cut nothing off.",
    example: ["complete(x > 2)", "[(2s, 4s)]"],
    parameters: [stretches],
    expand: ({ arg }) => {
      const isEnclosed = apply("and", apply("==", VALUE, 1), V.TOUCHES_PREVIOUS, apply("==", NEXT_START, END));
      return V.reshaped(arg(0), filtered(runs(arg(0).formula), isEnclosed));
    },
  },
  {
    name: "first",
    summary: "A container's first instance or instant.",
    example: ["first(x > 2)", "[(2s, 4s)]"],
    parameters: [anyEvent],
    expand: ({ arg }) => keeping(arg(0), V.IS_FIRST),
  },
  {
    name: "last",
    summary: "A container's last instance or instant.",
    example: ["last(x > 2)", "[(8s, 10s)]"],
    parameters: [anyEvent],
    expand: ({ arg }) => keeping(arg(0), V.IS_LAST),
  },
  {
    name: "keep",
    summary: "The instances for which a comparison of reducers holds.",
    example: ["keep(x > 2, max(y) > 15 and duration() >= 2s)", "[(8s, 10s)]"],
    parameters: [stretches, parameter("test", TYPE.boolean)],
    rewrite: bindingMeasure("keep"),
    expand: ({ arg }) => V.reshaped(arg(0), measure(when(arg(1).formula, 1), V.instancesOf(arg(0)))),
  },
  {
    name: "per",
    summary: "A point signal: the measure of each instance, at the instance's start.",
    example: ["per(x > 1, mean(y))", "[(2s, 12.5), (8s, 20)]"],
    parameters: [stretches, parameter("measure", TYPE.number)],
    rewrite: bindingMeasure("per"),
    expand: ({ arg }) =>
      V.timed(TYPE.pointSignal, reshape(input(measure(arg(1).formula, V.instancesOf(arg(0)))), V.AT_START)),
  },
  {
    name: "from_until",
    summary:
      "Intervals from a point of `a` to the next later point of `b`. Of several `a` before one `b` the last counts; unfinished ones are dropped.",
    example: ["from_until(rising_edges(x), changes(y))", "[(2s, 5s)]"],
    parameters: [parameter("a", TYPE.points), parameter("b", TYPE.points)],
    expand: fromUntil,
  },
  bound("start", "[2s, 8s]"),
  bound("end", "[4s, 10s]"),
  {
    name: "sequence",
    summary:
      "Every chain in which each instance starts no earlier than the one before it starts and no later than that ends, and at most `max_overlap` before that end. A chain runs from the first's start to the last's end; equal ones count once.",
    example: ["sequence(x > 1, y > 10)", "[(2s, 10s)]"],
    parameters: [
      parameter("first", ...STRETCHES),
      repeated(parameter("next", ...STRETCHES)),
      optional(duration("max_overlap")),
    ],
    expand: ({ args, options, ticks }) => {
      const maxOverlap = options.get("max_overlap");
      return V.intervals(chain(args.map(V.instancesOf), maxOverlap && ticks(maxOverlap)));
    },
  },
];
