import { fail } from "../../base/diagnostics/diagnostic.js";
import { compareText } from "../../base/support/text.js";
import { input, known, when } from "../ir/formula.js";
import { identify, NO_FORMULA, NO_OPTIONS, stringTerm, type Term } from "../ir/term.js";
import { type Attribute, attribute, channel, grid, type Selector, SPAN } from "../ir/track.js";
import { HASHED_TYPE_NAMES, hasType, TYPE, valueType } from "../ir/value-type.js";
import { type Builtin, type Call, duration, fixed, optional, parameter } from "./builtin.js";
import { intervals, points, timed } from "./views.js";

function tagsOf({ options }: Call, ...except: string[]): Selector["tags"] {
  const tags = [...options]
    .filter(([key]) => !except.includes(key))
    .map(([key, term]) => [key, String(term.constant)] as const);
  if (tags.length === 0) fail("wrongArguments", "A selector needs a channel's name, or at least one tag.");
  return tags.sort(([a], [b]) => compareText(a, b));
}

const channelName = optional(fixed("channel_name", TYPE.text));

export const SOURCES: Builtin[] = [
  {
    name: "channel",
    summary:
      'The channel whose tags all match: `channel("Engine RPM")`, `channel(channel_name: "Speed", bus: "CAN1")`.',
    example: ['has_data(channel("not recorded"))', "[(0s, 10s, false)]"],
    parameters: [channelName],
    takesTags: true,
    expand: (call) => timed(TYPE.signal, channel({ kind: "channel", tags: tagsOf(call) })),
  },
  {
    name: "alias",
    summary: "The channel that the mapping table gives for this name, in the mapping's target unit.",
    example: ['coalesce(alias("not mapped"), y)', "[(1s, 5s, 10), (5s, 10s, 20)]"],
    parameters: [fixed("name", TYPE.text)],
    expand: ({ arg }) =>
      timed(TYPE.signal, channel({ kind: "alias", tags: [["channel_alias", `${arg(0).constant}`]] })),
  },
  {
    name: "point_channel",
    summary: "A point signal of numbers (the default) or strings, such as fault codes. It is selected like a channel.",
    example: ['code == "P0300"', "[3s]"],
    parameters: [channelName, { ...optional(fixed("type", TYPE.text)), words: ["number", "string"] }],
    takesTags: true,
    expand: (call) => {
      const isText = call.options.get("type")?.constant === "string";
      const track = channel({ kind: isText ? "text points" : "number points", tags: tagsOf(call, "type") });
      return timed(valueType("point signal", isText ? "text" : "number"), track);
    },
  },
  {
    name: "points",
    summary: "All instants of a point signal.",
    example: ["points(code)", "[3s, 9s]"],
    parameters: [parameter("p", TYPE.pointSignal, TYPE.textPointSignal)],
    expand: ({ arg }) => points(when(known(arg(0).formula), 1)),
  },
  {
    name: "container",
    summary: "The container's span, written without brackets. Aggregating `during` it clips nothing.",
    example: ["container", "[(0s, 10s)]"],
    parameters: [],
    expand: () => intervals(SPAN),
  },
  {
    name: "windows",
    summary: "The container's span, cut from its start into equal lengths; the last is cut short.",
    example: ["windows(4s)", "[(0s, 4s), (4s, 8s), (8s, 10s)]"],
    parameters: [duration("length")],
    expand: ({ arg, ticks }) => intervals(grid(input(SPAN), ticks(arg(0), "positive"))),
  },
];

/** `tag.key` or `metric.column`. Its use decides how it is read. */
export function attributeTerm(source: Attribute["source"], name: string): Term {
  return { ...identify(source, [stringTerm(name)], NO_OPTIONS), type: TYPE.attribute, formula: NO_FORMULA };
}

export function readAs(term: Term, element: "text" | "number" | "time"): Term {
  if (!hasType(term, TYPE.attribute)) return term;
  const [source, name] = [term.operator as Attribute["source"], String(term.args[0]?.constant)];
  const formula = input(attribute({ source, name, as: element }));
  return {
    ...identify(`as ${HASHED_TYPE_NAMES[element]}`, [term], NO_OPTIONS),
    type: valueType("single", element),
    formula,
  };
}
