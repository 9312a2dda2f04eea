import { fail } from "../../base/diagnostics/diagnostic.js";
import { at, unique } from "../../base/support/collections.js";
import { LIMITS } from "../../base/support/limits.js";
import { plural } from "../../base/support/text.js";
import { apply, type Formula, list } from "../ir/formula.js";
import { codeOf } from "../ir/labels.js";
import type { Expansion, Term } from "../ir/term.js";
import { channel } from "../ir/track.js";
import { hasType, TYPE } from "../ir/value-type.js";
import { type Builtin, type Call, constantParameter, optional, parameter } from "./builtin.js";
import { selectorOf } from "./sources.js";
import { valueOfTrack } from "./views.js";

function labelled(x: Formula, values: Term, labels: Term): Formula {
  const count = values.args.length;
  if (count === 0 || count !== labels.args.length)
    fail("invalidValue", "`states` needs as many labels as values, and at least one.");
  if (count > LIMITS.lookupPoints)
    fail("tooLarge", `\`states\` takes at most ${plural(LIMITS.lookupPoints, "label")}.`);
  if (!values.args.every((value) => hasType(value, TYPE.number) && Number.isFinite(value.constant)))
    fail("wrongType", "The `values` of `states` are finite numbers.");
  if (!labels.args.every((label) => hasType(label, TYPE.text)))
    fail("wrongType", "The `labels` of `states` are strings.");
  const pairs = values.args
    .map(({ constant }, index) => ({ value: Number(constant), code: codeOf(String(at(labels.args, index).constant)) }))
    .sort((a, b) => a.value - b.value);
  const numbers = pairs.map(({ value }) => value);
  if (unique(numbers).length < count) fail("invalidValue", "`states` is given a value twice.");
  // At its own points, a lookup table gives its results exactly.
  const code =
    count === 1 ? at(pairs, 0).code : apply("lookup", x, list(numbers), list(pairs.map((pair) => pair.code)));
  return apply("choose", apply("in_list", x, list(numbers)), code, x);
}

function states({ arg, options }: Call): Expansion {
  const x = arg(0);
  const [values, labels] = [options.get("values"), options.get("labels")];
  if (values && labels) return { type: TYPE.textSignal, formula: labelled(x.formula, values, labels) };
  const selector = selectorOf(x);
  if (!values && !labels && selector) return valueOfTrack(TYPE.textSignal, channel({ ...selector, hasStates: true }));
  // A test has no table of states, so each number that it gives is its own label.
  if (!values && !labels && x.operator === "given") return { type: TYPE.textSignal, formula: x.formula };
  const message =
    "Silver has labels only for a channel as it is stored. For any other signal, `states` needs `values` and `labels`.";
  return fail("wrongArguments", message, undefined, 'Write `states(x, [0, 1], ["off", "on"])`.');
}

export const STATES: Builtin = {
  name: "states",
  summary:
    "A text signal that names each value of x. The labels are those that silver holds for the channel in each recording, unless you list `values` and their `labels`. A value without a label is its number, as text.",
  example: ['states(x, [1, 3], ["low", "high"])', '[(0s, 2s, "low"), (2s, 4s, "high"), (4s, 6s, "2"), (8s, 10s, "5")]'],
  parameters: [
    parameter("x", TYPE.signal),
    optional(constantParameter("values", TYPE.list)),
    optional(constantParameter("labels", TYPE.list)),
  ],
  expand: states,
};
