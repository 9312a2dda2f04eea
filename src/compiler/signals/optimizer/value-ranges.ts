import { at } from "../../../base/support/collections.js";
import { asNumber, type Formula, input } from "../../../language/ir/formula.js";
import type { Track } from "../../../language/ir/track.js";

/** A number that is computed from a channel's value, such as `x` or `x / 2`. Consumers bin it, test it or add it up. */
export interface Quantity {
  readonly value: Formula;
  /** Lists of bin edges or thresholds. No consumer tells apart samples that are on the same side of each. */
  readonly breakpoints: (readonly number[])[];
  /** Each distinct value is a range of its own, because a percentile or a deviation needs it. */
  needsEachValue: boolean;
}

/**
 * How a channel's values divide into ranges, within which no consumer can tell them apart. The bin edges and thresholds
 * of all consumers are merged, so the cost for each sample does not grow with the number of definitions.
 */
export interface ValueRanges {
  readonly channel: Track;
  /** The first is the channel's value itself. */
  readonly quantities: Quantity[];
}

/** One range that holds all values. The functions below divide it. */
export function undividedRanges(channel: Track): ValueRanges {
  return { channel, quantities: [newQuantity(input(channel))] };
}

export function splitAt(ranges: ValueRanges, value: Formula, points: readonly number[]): Quantity {
  const quantity = quantityFor(ranges, value);
  quantity.breakpoints.push(points);
  return quantity;
}

/** Divides the ranges until `condition` has one truth value in each. */
export function splitByTruth(ranges: ValueRanges, condition: Formula): void {
  if (condition.kind !== "apply") return;
  const { operator, args } = condition;
  const constants = args.flatMap((arg) =>
    arg.kind === "constant" && arg.type === "number" ? [Number(arg.value)] : [],
  );
  const [variable] = args.filter(({ kind }) => kind !== "constant");
  const isThreshold = [">", ">=", "==", "!=", "in"].includes(operator) && constants.length === args.length - 1;
  if (["and", "or", "not"].includes(operator)) for (const arg of args) splitByTruth(ranges, arg);
  else if (isThreshold && variable && (operator !== "in" || variable === args[0])) splitAt(ranges, variable, constants);
  else splitAt(ranges, asNumber(condition), [0.5]);
}

/** Prepares for `formula` to be added up in each range. A condition around it only divides the ranges. */
export function addUp(ranges: ValueRanges, formula: Formula): Quantity {
  if (formula.kind === "apply" && formula.operator === "when") splitByTruth(ranges, at(formula.args, 0));
  return quantityFor(ranges, addedValue(ranges, formula));
}

/** The position of the quantity that `addUp` gave for this formula. */
export function quantityIndexOf(ranges: ValueRanges, formula: Formula): number {
  const { key } = addedValue(ranges, formula);
  return ranges.quantities.findIndex(({ value }) => value.key === key);
}

/** A formula without the condition around it. */
export function amountOf(weight: Formula): Formula {
  return weight.kind === "apply" && weight.operator === "when" ? at(weight.args, 1) : weight;
}

/** A constant needs no quantity of its own, since only the time for which the channel has data matters. */
function addedValue({ channel }: ValueRanges, formula: Formula): Formula {
  const amount = amountOf(formula);
  return amount.kind === "constant" ? input(channel) : amount;
}

const newQuantity = (value: Formula): Quantity => ({ value, breakpoints: [], needsEachValue: false });

function quantityFor({ quantities }: ValueRanges, value: Formula): Quantity {
  const known = quantities.find((quantity) => quantity.value.key === value.key);
  if (!known) quantities.push(newQuantity(value));
  return known ?? at(quantities, -1);
}
