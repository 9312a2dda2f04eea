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

const rowsWhere = (track: Track, keep: Formula): Track => reshape(input(track), { value: when(keep, 1) });

const keepInstances = (event: Term, keep: Formula): Expansion =>
  V.withInstances(event, rowsWhere(V.instancesOf(event), keep));

function bridgeGaps(event: Term, limit: bigint): Track {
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
  return event.type.shape === "points" ? V.intervals(moved) : V.withInstances(event, moved);
}

const amounts = ["by", "before", "after"].map((name) => optional(duration(name)));

function debounce({ arg, ticks }: Call): Expansion {
  const limit = ticks(arg(1));
  const long = V.union(rowsWhere(V.instancesOf(arg(0)), apply(">=", LENGTH, limit)));
  // Within a group, long members hold 1 and the rest holds 0. Only the 0 before its first long member is dropped.
  const marked = runs(when(V.inside(bridgeGaps(arg(0), limit)), orElse(input(long), 0)));
  return V.withInstances(arg(0), V.union(rowsWhere(marked, apply("or", apply("==", VALUE, 1), V.TOUCHES_PREVIOUS))));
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
  // A mark of 1 opens an interval, -1 closes one, and 0 does both.
  const marks = apply("coalesce", when(apply("and", opens, closes), 0), when(opens, 1), when(closes, -1));
  const isPair = apply("and", apply(">=", VALUE, 0), apply(">=", 0, apply("next", VALUE)));
  return V.intervals(reshape(marks, { end: NEXT_START, value: when(isPair, 1) }));
}

function around({ arg, call, ticks }: Call): Expansion {
  const [from, until] = [ticks(arg(1), "any"), ticks(arg(2), "any")];
  if (until <= from) fail("invalidValue", "`until` must be later than `from`.");
  const instants = arg(0).type.shape === "points" ? arg(0) : call("start_points", arg(0));
  const bounds = { start: apply("later", START, from), end: apply("later", START, until) };
  return V.intervals(reshape(input(V.instancesOf(instants)), bounds, true));
}

function boundPoints(side: "start" | "end", result: string): Builtin {
  const instant = field(side);
  return {
    name: `${side}_points`,
    summary: `The instant at which each instance ${side}s.`,
    example: [`${side}_points(x > 2)`, result],
    parameters: [stretches],
    expand: ({ arg }) => {
      const bounds = { start: instant, end: apply("later", instant, 1n), value: constant(1) };
      return V.points(input(reshape(input(V.instancesOf(arg(0))), bounds)));
    },
  };
}

/** Makes the reducers of the second argument cover each instance of the first, before the call is hashed. */
function bindingMeasure(name: string): Builtin["rewrite"] {
  return ({ arg, perInstance, call }) => {
    const bound = perInstance(arg(1), arg(0));
    return bound.key === arg(1).key ? undefined : call(name, arg(0), bound);
  };
}

export const EVENT_FUNCTIONS: Builtin[] = [
  {
    name: "expand",
    summary:
      "Makes each instance start earlier and end later. `by` is the amount for both ends, and `before` and `after` set one end each. Instances that then touch or overlap are joined, and none reaches outside the recording. Points become intervals.",
    example: ["expand(x > 2, before: 1s, after: 500ms)", "[(1s, 4.5s), (7s, 10s)]"],
    parameters: [anyEvent, ...amounts],
    expand: (call) => moveBounds(call, 1n),
  },
  {
    name: "shrink",
    summary:
      "Makes each instance start later and end earlier. `by` is the amount for both ends, and `before` and `after` set one end each. An instance with no length left is dropped.",
    example: ["shrink(x > 1, 1s)", "[(3s, 5s)]"],
    parameters: [stretches, ...amounts],
    expand: (call) => moveBounds(call, -1n),
  },
  {
    name: "around",
    summary:
      "An interval for each instant, or for the start of each instance. It begins `from` after that moment, and ends `until` after it. Either duration may be negative. The intervals are never joined, and may reach outside the recording.",
    example: ["around(x > 2, -1s, 7s)", "[(1s, 9s), (7s, 15s)]"],
    parameters: [anyEvent, duration("from"), duration("until")],
    expand: around,
  },
  {
    name: "min_duration",
    summary: "Keeps the instances that last at least this long.",
    example: ["min_duration(x > 1, 4s)", "[(2s, 6s)]"],
    parameters: [stretches, duration("length")],
    expand: ({ arg, ticks }) => keepInstances(arg(0), apply(">=", LENGTH, ticks(arg(1)))),
  },
  {
    name: "max_duration",
    summary: "Keeps the instances that last at most this long.",
    example: ["max_duration(x > 1, 2s)", "[(8s, 10s)]"],
    parameters: [stretches, duration("length")],
    expand: ({ arg, ticks }) => keepInstances(arg(0), apply(">=", ticks(arg(1)), LENGTH)),
  },
  {
    name: "merge_gaps",
    summary: "Joins instances that are less than `length` apart.",
    example: ["merge_gaps(x > 1, 3s)", "[(2s, 10s)]"],
    parameters: [stretches, duration("length")],
    expand: ({ arg, ticks }) => V.withInstances(arg(0), bridgeGaps(arg(0), ticks(arg(1)))),
  },
  {
    name: "debounce",
    summary:
      "Ignores brief flickers. Instances that are less than `length` apart form a group. Each group becomes one instance, from the start of its first member that lasts at least `length` to the end of the group. A group without such a member is dropped.",
    example: ["debounce(x > 1, 3s)", "[(2s, 10s)]"],
    parameters: [stretches, duration("length")],
    expand: debounce,
  },
  {
    name: "latch",
    summary:
      "A switch with hysteresis. It turns true when `set` is true, and stays true until `reset` is. If both are true, `reset` wins. It has data where either of them has, and remembers its state across gaps.",
    example: ["latch(x >= 3, x <= 1)", "[(2s, 6s), (8s, 10s)]"],
    parameters: [parameter("set", ...STRETCHES), parameter("reset", ...STRETCHES)],
    expand: latch,
  },
  {
    name: "complete",
    summary:
      "Keeps the instances that have false directly before and after them. This drops those that a gap, or the start or end of the recording, may have cut short.",
    example: ["complete(x > 2)", "[(2s, 4s)]"],
    parameters: [stretches],
    expand: ({ arg }) => {
      const isEnclosed = apply("and", apply("==", VALUE, 1), V.TOUCHES_PREVIOUS, apply("==", NEXT_START, END));
      return V.withInstances(arg(0), rowsWhere(runs(arg(0).formula), isEnclosed));
    },
  },
  {
    name: "first",
    summary: "The first instance or instant in each recording.",
    example: ["first(x > 2)", "[(2s, 4s)]"],
    parameters: [anyEvent],
    expand: ({ arg }) => keepInstances(arg(0), V.IS_FIRST),
  },
  {
    name: "last",
    summary: "The last instance or instant in each recording.",
    example: ["last(x > 2)", "[(8s, 10s)]"],
    parameters: [anyEvent],
    expand: ({ arg }) => keepInstances(arg(0), V.IS_LAST),
  },
  {
    name: "keep",
    summary:
      "Keeps the instances for which `test` is true. The reducers in `test`, such as `max`, look at one instance at a time.",
    example: ["keep(x > 2, max(y) > 15 and duration() >= 2s)", "[(8s, 10s)]"],
    parameters: [stretches, parameter("test", TYPE.boolean)],
    rewrite: bindingMeasure("keep"),
    expand: ({ arg }) => V.withInstances(arg(0), measure(when(arg(1).formula, 1), V.instancesOf(arg(0)))),
  },
  {
    name: "per",
    summary:
      "Computes `measure` for each instance. The result is a point signal that has this number at the start of the instance.",
    example: ["per(x > 1, mean(y))", "[(2s, 12.5), (8s, 20)]"],
    parameters: [stretches, parameter("measure", TYPE.number)],
    rewrite: bindingMeasure("per"),
    expand: ({ arg }) =>
      V.valueOfTrack(TYPE.pointSignal, reshape(input(measure(arg(1).formula, V.instancesOf(arg(0)))), V.AT_START)),
  },
  {
    name: "from_until",
    summary:
      "Intervals from an instant of `a` to the next later instant of `b`. If several of `a` come before one of `b`, the last of them starts the interval. An `a` with no later `b` gives none.",
    example: ["from_until(rising_edges(x), changes(y))", "[(2s, 5s)]"],
    parameters: [parameter("a", TYPE.points), parameter("b", TYPE.points)],
    expand: fromUntil,
  },
  boundPoints("start", "[2s, 8s]"),
  boundPoints("end", "[4s, 10s]"),
  {
    name: "sequence",
    summary:
      "Finds instances that follow each other without a gap, one from each argument in order. Each must start between the start and the end of the one before it, both included, and at most `max_overlap` before that end. Every such chain gives an interval from the start of its first instance to the end of its last. Equal intervals count once.",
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
