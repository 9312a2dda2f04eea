import { fail } from "../../base/diagnostics/diagnostic.js";
import { at, unique } from "../../base/support/collections.js";
import { compareText } from "../../base/support/text.js";
import { type Formula, input, known, when } from "../ir/formula.js";
import { identify, NO_FORMULA, NO_OPTIONS, stringTerm, type Term } from "../ir/term.js";
import { type Attribute, attribute, channel, grid, type Selector, SPAN } from "../ir/track.js";
import { HASHED_TYPE_NAMES, hasType, TYPE, valueType } from "../ir/value-type.js";
import { type Builtin, type Call, constantParameter, duration, optional, parameter } from "./builtin.js";
import { intervals, points, valueOfTrack } from "./views.js";

function namesIn(term: Term): string[] {
  if (!hasType(term, TYPE.list)) return [String(term.constant)];
  if (term.args.length === 0 || !term.args.every((name) => hasType(name, TYPE.text)))
    fail("wrongType", "A channel's names are a list of one string or more.");
  return unique(term.args.map(({ constant }) => String(constant)));
}

function selecting({ options }: Call, ...except: string[]): Pick<Selector, "tags" | "otherNames"> {
  const given = [...options].filter(([key]) => !except.includes(key));
  const tags = given.map(([key, term]) => [key, at(namesIn(term), 0)] as const);
  const otherNames = given.flatMap(([, term]) => namesIn(term).slice(1));
  if (tags.length === 0) fail("wrongArguments", "A selector needs a channel's name, or at least one tag.");
  return { tags: tags.sort(([a], [b]) => compareText(a, b)), ...(otherNames.length > 0 && { otherNames }) };
}

/** The selector, if the term is a channel of numbers just as silver stores it. */
export function selectorOf({ operator, formula }: Term): Selector | undefined {
  const isStored = ["channel", "alias", "point_channel"].includes(operator) && formula.type === "number";
  return isStored && formula.kind === "input" && formula.track.kind === "channel" ? formula.track.selector : undefined;
}

const channelName = optional(constantParameter("channel_name", TYPE.text, TYPE.list));

export const SOURCES: Builtin[] = [
  {
    name: "channel",
    summary:
      'A recorded channel, as a signal. Select it by its name, as in `channel("Engine RPM")`, or by tags that must all match, as in `channel(channel_name: "Speed", bus: "CAN1")`. With a list of names, as in `channel(["Speed", "VehSpd"])`, it is the first of them that each recording has.',
    example: ['has_data(channel("not recorded"))', "[(0s, 10s, false)]"],
    parameters: [channelName],
    takesTags: true,
    expand: (call) => valueOfTrack(TYPE.signal, channel({ kind: "channel", ...selecting(call) })),
  },
  {
    name: "alias",
    summary:
      "The channel that the channel mapping table lists under this name. Its values are converted to the target unit that the table gives.",
    example: ['coalesce(alias("not mapped"), y)', "[(1s, 5s, 10), (5s, 10s, 20)]"],
    parameters: [constantParameter("name", TYPE.text)],
    expand: ({ arg }) =>
      valueOfTrack(TYPE.signal, channel({ kind: "alias", tags: [["channel_alias", `${arg(0).constant}`]] })),
  },
  {
    name: "point_channel",
    summary:
      "A channel that has values only at single instants, such as fault codes, as a point signal. Select it as you would a `channel`. It holds numbers, or text with `type: string`.",
    example: ['code == "P0300"', "[3s]"],
    parameters: [channelName, { ...optional(constantParameter("type", TYPE.text)), words: ["number", "string"] }],
    takesTags: true,
    expand: (call) => {
      const isText = call.options.get("type")?.constant === "string";
      const track = channel({ kind: isText ? "text points" : "number points", ...selecting(call, "type") });
      return valueOfTrack(valueType("point signal", isText ? "text" : "number"), track);
    },
  },
  {
    name: "points",
    summary: "The instants at which a point signal has a value.",
    example: ["points(code)", "[3s, 9s]"],
    parameters: [parameter("p", TYPE.pointSignal, TYPE.textPointSignal)],
    expand: ({ arg }) => points(when(known(arg(0).formula), 1)),
  },
  {
    name: "container",
    summary:
      "One interval from the start of the recording to its end. Write it without brackets. An aggregation `during` this event uses all of the data.",
    example: ["container", "[(0s, 10s)]"],
    parameters: [],
    isBareWord: true,
    expand: () => intervals(SPAN),
  },
  {
    name: "windows",
    summary: "Cuts the recording into intervals of this length, beginning at its start. The last one may be shorter.",
    example: ["windows(4s)", "[(0s, 4s), (4s, 8s), (8s, 10s)]"],
    parameters: [duration("length")],
    expand: ({ arg, ticks }) => intervals(grid(input(SPAN), ticks(arg(0), "positive"))),
  },
];

/** `tag.key` or `metric.column`. Its use decides how it is read. */
export function attributeTerm(source: Attribute["source"], name: string): Term {
  return { ...identify(source, [stringTerm(name)], NO_OPTIONS), type: TYPE.attribute, formula: NO_FORMULA };
}

/** Reads a tag or a metric as text, a number or a time. Any other term is returned as it is. */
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

/** The formula of any value that is only told apart from others. A tag is text, and a metric may have any type. */
export function readAsKey(term: Term): Formula {
  if (term.operator !== "metric") return readAs(term, "text").formula;
  return input(attribute({ source: "metric", name: String(term.args[0]?.constant), as: "key" }));
}
