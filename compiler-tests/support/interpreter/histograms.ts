import { cyclesOf } from "./durability.js";
import { combinationsAt } from "./pointwise.js";
import { inUnit } from "./quantities.js";
import { NANOS } from "./reducers.js";
import { diff } from "./series.js";
import { asDifference, isTemperature, unitNamed } from "./units.js";
import { contains, distinct, instancesOf, lengthOf, piecesOf, pointSignal, scalar, total, union } from "./values.js";

/** The bin's number, or -1. */
export function binOf(value, edges, closed) {
  const last = edges.length - 2;
  return edges.slice(1).findIndex((upper, bin) => {
    if (value === edges[bin]) return closed === "left" || bin === 0;
    if (value === upper) return closed === "right" || bin === last;
    return edges[bin] < value && value < upper;
  });
}

/** What a `weight` property says: `{ kind, w, factor }`. */
function weightOf(evaluator, node, scope) {
  const one = scalar("number", 1);
  if (!node || node.kind === "name") return { kind: "duration", w: one, factor: 1 };
  if (node.kind === "binary") {
    const [rest, constant] = node.left.kind === "literal" ? [node.right, node.left] : [node.left, node.right];
    const weight = weightOf(evaluator, rest, scope);
    const { value } = evaluator.evaluate(constant, scope);
    return { ...weight, factor: node.operator === "*" ? weight.factor * value : weight.factor / value };
  }
  const kind = evaluator.text(node.name, scope);
  const argument = node.receiver ?? node.args[0]?.value;
  if (kind === "to") {
    const weight = weightOf(evaluator, argument, scope);
    const { unit, implied } = evaluator.evaluate(argument, scope);
    const wanted = unitNamed(evaluator.evaluate(node.args.at(-1).value, scope).value);
    return { ...weight, factor: (weight.factor * (unit ?? implied).size) / wanted.size };
  }
  if (kind !== "duration") {
    const w = evaluator.evaluate(argument, scope);
    return { kind, w, factor: kind === "increase" && w.unit && isTemperature(w.unit) ? w.unit.size : 1 };
  }
  return { kind, w: one, factor: NANOS.s / NANOS[argument ? evaluator.text(argument.name, scope) : "s"] };
}

/** Each piece or instant that has data on every axis and a weight: `{ values, amount }`. */
function contributions(evaluator, axes, event, { kind, w, factor }) {
  const increments = () => pointSignal(diff(w).samples.map(({ start, value }) => ({ at: start, value })));
  const operands = [kind === "increase" ? increments() : w, ...axes];
  const during = event && !event.isContainer ? union(instancesOf(event)) : undefined;
  const pointed = operands.find(({ readings }) => readings);
  const places = pointed
    ? distinct(pointed.readings.map(({ at }) => at)).map((start) => ({ start, size: 1 }))
    : piecesOf([...operands.flatMap((x) => x.samples ?? []), ...(during ?? [])]).map((piece) => ({
        start: piece.start,
        size: kind === "sum" ? 1 : evaluator.seconds(lengthOf(piece)),
      }));
  return places
    .filter(({ start }) => during?.some((stretch) => contains(stretch, start)) ?? true)
    .flatMap(({ start, size }) =>
      combinationsAt(operands, start)
        .filter((values) => !values.includes(null))
        .map(([weight, ...values]) => ({ values, amount: weight * size * factor })),
    );
}

/** Every bin, and the weight inside and outside the bins. `keys` name the properties that hold the edges. */
function intoBins(evaluator, { properties, scope }, keys, units, amounts) {
  const edges = keys.map((key, axis) =>
    inUnit(evaluator.evaluate(properties[key], scope), units[axis]).value.map(({ value }) => value),
  );
  const closed = properties.closed ? evaluator.text(properties.closed.name, scope) : "left";
  const binned = amounts.map(({ values, amount }) => ({
    bins: edges.map((each, axis) => binOf(values[axis], each, closed)),
    amount,
  }));
  const amountWhere = (test) => total(binned.filter(({ bins }) => test(bins)).map(({ amount }) => amount));

  const [xs, ys] = edges.map((each) => each.slice(1).map((_, bin) => bin));
  const cells = xs.flatMap((x) => ys?.map((y) => [x, y]) ?? [[x]]);
  return {
    bins: cells.map((cell) => ({
      cell,
      bounds: cell.flatMap((bin, axis) => edges[axis].slice(bin, bin + 2)),
      value: amountWhere((bins) => bins.every((bin, axis) => bin === cell[axis])),
    })),
    totals: binned.length > 0 ? [amountWhere((bins) => !bins.includes(-1)), amountWhere((b) => b.includes(-1))] : null,
  };
}

export function histogram(evaluator, definition) {
  const { inputs, event, properties, scope } = definition;
  const axes = inputs.map((input) => evaluator.evaluate(input, scope));
  const amounts = contributions(evaluator, axes, event, weightOf(evaluator, properties.weight, scope));
  const units = axes.map(({ unit }) => unit);
  return intoBins(evaluator, definition, axes.length === 1 ? ["bins"] : ["x_bins", "y_bins"], units, amounts);
}

export function rainflow(evaluator, definition) {
  const { inputs, properties, scope } = definition;
  const x = evaluator.evaluate(inputs[0], scope);
  const amounts = cyclesOf(x).map(({ range, mean, count }) => ({ values: [range, mean], amount: count }));
  const keys = properties.mean_bins ? ["range_bins", "mean_bins"] : ["range_bins"];
  return intoBins(evaluator, definition, keys, [x.unit && asDifference(x.unit), x.unit], amounts);
}
