import { fail } from "../../base/diagnostics/diagnostic.js";
import { apply, type Formula, input, known, orElse, when } from "../ir/formula.js";
import type { Expansion } from "../ir/term.js";
import { ALWAYS, reduce, type Statistic, swings } from "../ir/track.js";
import { TYPE } from "../ir/value-type.js";
import { type Builtin, type Call, constantParameter, parameter } from "./builtin.js";
import { points } from "./views.js";

const signal = parameter("x", TYPE.signal);

function damage({ arg }: Call): Expansion {
  const exponent = Number(arg(1).constant);
  if (exponent < 0) fail("invalidValue", "The exponent must not be negative.");
  const whole = (of: Formula, statistic: Statistic): Formula => input(reduce(of, ALWAYS, statistic));
  const x = arg(0).formula;
  const ranges = input(swings(x, "range"));
  const cycles = apply("divide", whole(apply("pow", ranges, exponent), "sum"), 2);
  // The largest half cycle spans the signal's whole range. If its power overflows, the sum of the others would mislead.
  const largest = apply("subtract", whole(x, "max"), whole(x, "min"));
  const total = when(known(apply("pow", largest, exponent)), cycles);
  return { type: TYPE.number, formula: orElse(when(apply("==", largest, 0), 0), total) };
}

export const DURABILITY: Builtin[] = [
  {
    name: "damage",
    summary:
      "The sum of cycles × range^exponent over the recording's rainflow cycles, without bins. It is a per-container value, even in the measures of an event.",
    example: ["damage(x, 2)", "9"],
    parameters: [signal, constantParameter("exponent", TYPE.number)],
    expand: damage,
  },
  {
    name: "peaks",
    summary:
      "The instants at which the local maxima start that have at least this prominence. That is a maximum's height above the higher of two valleys: the lowest value on each side before a higher value, or the recording's end, is reached. Gaps are passed over.",
    example: ["peaks(x, 1)", "[2s]"],
    parameters: [signal, constantParameter("prominence", TYPE.number)],
    expand: ({ arg }) => {
      if (Number(arg(1).constant) < 0) fail("invalidValue", "A prominence must not be negative.");
      return points(when(apply(">=", input(swings(arg(0).formula, "prominence")), arg(1).formula), 1));
    },
  },
];
