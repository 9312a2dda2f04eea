// What becomes of units. A quantity is a value with a `unit`. A channel as it is read has its `stored` unit and states,
// and the result of `duration` has an `implied` unit, which counts only beside a quantity.
import { asDifference, converted, isRatio, isTemperature, multiplied, raised, storedUnit, unitNamed } from "./units.js";
import { mapValues, scalar } from "./values.js";

const [ONE, SECOND] = ["1", "s"].map(unitNamed);
const KELVINS = asDifference(unitNamed("K"));

export const withoutUnit = ({ unit, implied, stored, ...x }) => x;
const withUnit = (x, unit) => ({ ...withoutUnit(x), unit });
export const isQuantity = (x) => (x.type === "list" ? x.value.some(isQuantity) : x.unit !== undefined);

/** A plain value is taken to be in the unit already. */
export function inUnit(x, unit) {
  if (x.type === "list") return { ...x, value: x.value.map((item) => inUnit(item, unit)) };
  return x.unit ? mapValues(withoutUnit(x), (value) => converted(value, x.unit, unit)) : x;
}

/** For a place where an amount of change is meant, so that zero points do not count. */
export const asAmountOf = (x, unit) => (unit ? inUnit(x, asDifference(unit)) : x);

/** Durations and percentages have a unit where they meet a quantity. */
function asQuantity(x, { seconds }) {
  if (x.type === "duration") return withUnit(scalar("number", seconds(x.value)), SECOND);
  if (x.type === "percentage") return withUnit(scalar("number", x.value), unitNamed("%"));
  return x.implied ? withUnit(x, x.implied) : x;
}

export function to(context, x, { value: name }) {
  const assumed = context.named.assume && storedUnit(context.named.assume.value);
  const own = x.stored ? withUnit(x, storedUnit(x.stored.unit) ?? assumed) : asQuantity(x, context);
  const written = unitNamed(name);
  const unit = isTemperature(written) ? { ...written, isLevel: own.unit?.isLevel ?? true } : written;
  return withUnit(inUnit(own, unit), unit);
}

// A rule gives the `operands` to compute with and the `unit` of the result, which may then be shown in another, `shown`.

const firstUnit = (operands) => operands.find(({ unit }) => unit)?.unit;

function alike(operands) {
  const unit = firstUnit(operands);
  return { operands: operands.map((x) => inUnit(x, unit)), unit };
}

const plain = (rule) => (operands) => ({ operands: rule(operands).operands });
const keeping = (operands) => ({ operands, unit: operands[0].unit });
const changing = (operands) => {
  const { unit } = operands[0];
  return { operands, unit: asDifference(unit), shown: isTemperature(unit) ? KELVINS : undefined };
};

function adding(operands) {
  const unit = operands.find((x) => x.unit?.isLevel)?.unit ?? firstUnit(operands);
  return { operands: operands.map((x) => asAmountOf(x, unit)), unit };
}

function subtracting([a, b]) {
  if (!b.unit?.isLevel) return adding([a, b]);
  const { operands, unit } = alike([a, b]);
  return { operands, unit: asDifference(unit), shown: KELVINS };
}

const multiplying = (exponent) => (operands) => {
  const [a, b] = operands.map(({ unit }) => unit);
  if (!b || (!a && exponent === 1)) return { operands, unit: a ?? b };
  const unit = multiplied(a ?? ONE, raised(b, exponent));
  return { operands, unit, shown: a && isRatio(unit) ? ONE : undefined };
};

const integrating = (operands) => {
  const [{ unit, readings }] = operands;
  return { operands, unit: readings ? unit : multiplied(unit, SECOND) };
};

function lookingUp([x, xs, ys]) {
  const unit = firstUnit(ys.value);
  return { operands: [x, inUnit(xs, x.unit), inUnit(ys, unit)], unit };
}

/** In these, durations and percentages are operands. Elsewhere they are settings, such as a step. */
const OPERATORS = ["+", "-", "*", "/", ">", ">=", "<", "<=", "==", "!="];

const RULES = [
  [["+", "total"], adding],
  [["-"], subtracting],
  [["*"], multiplying(1)],
  [["/"], multiplying(-1)],
  [["pow"], (operands) => ({ operands, unit: raised(operands[0].unit, operands[1].value) })],
  [["sqrt"], (operands) => ({ operands, unit: raised(operands[0].unit, 0.5) })],
  [["if", "coalesce", "least", "greatest", "average", "mod"], alike],
  [[...OPERATORS.slice(4), "in", "position_of_least", "position_of_greatest"], plain(alike)],
  [["sin", "cos", "exp", "ln"], ([x]) => ({ operands: [inUnit(x, ONE)] })],
  [["unary -", "abs", "round", "floor", "where", "previous", "hold", "resample", "delay", "sparse"], keeping],
  [["tumbling_mean", "tumbling_min", "tumbling_max", "moving_mean"], keeping],
  [["min", "max", "mean", "sum", "median", "percentile", "first_value", "last_value"], keeping],
  [["diff", "std", "increase"], changing],
  [["rate"], (operands) => multiplying(-1)(operands.with(1, withUnit(operands[1], SECOND)))],
  [["integral", "running_integral", "cumtrapz"], integrating],
  [["lookup"], lookingUp],
  [["bin"], ([x, edges]) => ({ operands: [x, inUnit(edges, x.unit)] })],
  [["peaks"], ([x, prominence]) => ({ operands: [x, asAmountOf(prominence, x.unit)] })],
  [["count", "duration", "has_data", "changes", "rising_edges", "segments", "time_of_max", "states"], plain(keeping)],
];

/** Applies a built-in to operands among which is a quantity. `compute` does so for plain ones. */
export function applyToQuantities(name, context, given, compute) {
  const [, rule] = RULES.find(([names]) => names.includes(name)) ?? [];
  if (!rule) throw new Error(`The interpreter has no rule for the units of ${name}.`);
  const { operands, unit, shown } = rule(OPERATORS.includes(name) ? given.map((x) => asQuantity(x, context)) : given);
  const result = withUnit(compute(operands.map(withoutUnit)), unit);
  return shown ? withUnit(inUnit(result, shown), shown) : result;
}
