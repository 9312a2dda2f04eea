// A summary, from all the samples of each group at once. No parts are merged here.
import { binOf } from "./histograms.js";
import { readAs } from "./pointwise.js";
import { applyToQuantities, asAmountOf, withoutUnit } from "./quantities.js";
import { impliedUnit, OF_VALUES, REDUCERS, weighted } from "./reducers.js";
import {
  clip,
  compare,
  contains,
  instancesOf,
  isScalar,
  piecesOf,
  scalar,
  steps,
  total,
  union,
  valueAt,
} from "./values.js";

/** Gives a key's cells at an instant, or undefined if that instant belongs to no group. */
function keyIn(evaluator, node, scope) {
  const x = steps(evaluator.evaluate(node, scope), evaluator.span);
  const { source = x, edges, closed } = x;
  const cellsAt = (instant) => {
    const value = isScalar(source) ? source.value : valueAt(source.samples, instant);
    if (value === null) return isScalar(source) ? Array(edges ? 2 : 1).fill(null) : undefined;
    if (!edges) return [value];
    const bin = binOf(value, edges, closed);
    return bin < 0 ? undefined : edges.slice(bin, bin + 2);
  };
  return { samples: source.samples ?? [], cellsAt };
}

function compareCells(a, b) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  // The bytes of UTF-8 have the order of the code points.
  return typeof a === "string" ? Buffer.compare(Buffer.from(a), Buffer.from(b)) : compare(a, b);
}

const byKeys = (a, b) => a.keys.map(([cell], index) => compareCells(cell, b.keys[index][0])).find(Boolean) ?? 0;

/** The groups in the order of their keys. `times` has the pieces of time of each container's evaluator. */
function groupsOf(evaluators, { event, properties, scope }) {
  const groups = new Map();
  for (const evaluator of evaluators) {
    const keys = (properties.by?.entries ?? []).map(({ value }) => keyIn(evaluator, value, scope));
    const during = event ? union(instancesOf(evaluator.evaluate(event, scope))) : [evaluator.span];
    const time = clip(during, evaluator.span);
    for (const piece of piecesOf([...time, ...keys.flatMap(({ samples }) => samples)])) {
      const cells = keys.map(({ cellsAt }) => cellsAt(piece.start));
      if (cells.includes(undefined) || !time.some((stretch) => contains(stretch, piece.start))) continue;
      const id = JSON.stringify(cells.flat().map((cell) => [typeof cell, String(cell)]));
      if (!groups.has(id)) groups.set(id, { keys: cells, times: new Map() });
      const { times } = groups.get(id);
      times.set(evaluator, [...(times.get(evaluator) ?? []), piece]);
    }
  }
  return [...groups.values()].sort(byKeys);
}

/** The highest multiple that is not above the value. Multiples are the doubles nearest to their decimals. */
function roundedDown(value, resolution) {
  const near = Math.floor(value / resolution);
  const multiples = [1, 0, -1].map((step) => ((near + step) * Math.round(resolution * 1e6)) / 1e6);
  return multiples.find((multiple) => Number.isFinite(multiple) && multiple <= value) ?? value;
}

const startsIn = (time, start) => time.some((stretch) => contains(stretch, start));

/** What `count` counts in one container. */
function counted({ x, time }) {
  if (isScalar(x)) return x.value === null || x.value === false ? 0 : 1;
  const items = x.instants ?? x.readings ?? (x.type.endsWith("signal") ? x.samples : instancesOf(x));
  return items.filter((item) => startsIn(time, item.start ?? item.at ?? item)).length;
}

function itemsOf({ x, time }) {
  if (!isScalar(x)) return time.flatMap((stretch) => weighted(x, stretch));
  const { value } = readAs("number", x);
  return value === null ? [] : [{ value, weight: 1n }];
}

const sumOrNull = (numbers) => (numbers.every((each) => each === null) ? null : total(numbers));

/** A reducer over a group's members, each of which is `{ evaluator, time, x }`. */
function pooled(name, members, others, named) {
  if (name === "count") return total(members.map(counted));
  if (name === "sum") {
    const items = members.flatMap(
      (member) => member.x.samples?.filter(({ start }) => startsIn(member.time, start)) ?? itemsOf(member),
    );
    return sumOrNull(items.map(({ value }) => value));
  }
  if (name in OF_VALUES) {
    const rounded = (value) => (named.resolution ? roundedDown(value, named.resolution.value) : value);
    const items = members.flatMap(itemsOf).map(({ value, weight }) => ({ value: rounded(value), weight }));
    return items.length === 0 ? null : OF_VALUES[name](items, ...others);
  }
  // `integral`, `increase` and `duration` add up over stretches of time.
  return sumOrNull(
    members.flatMap(({ evaluator, time, x }) =>
      time.map((stretch) => evaluator.apply(name, x ? [x] : [], named, stretch).value),
    ),
  );
}

/** What the outermost reducers of a measure cover, in the place of an instance. */
class Group {
  constructor({ keys, times }, all) {
    Object.assign(this, { keys, times, all });
  }

  pools = (name) => name in REDUCERS || name === "share";

  pool(evaluator, name, [first, ...others], labelled, scope) {
    if (name === "share") {
      const parent = ({ keys }) => ({ keys: keys.slice(0, -1) });
      const peers = this.all.filter((other) => byKeys(parent(this), parent(other)) === 0);
      const amountOf = (group) => evaluator.measure(first, scope, group);
      return evaluator.apply("/", [amountOf(this), total(peers.map(amountOf))].map(asNumber));
    }
    const members = [...this.times].map(([own, pieces]) => ({
      evaluator: own,
      time: union(pieces),
      x: first && withoutUnit(own.inContainer(first, scope)),
    }));
    const constants = others.map((node) => evaluator.evaluate(node, scope));
    const x = first && evaluator.inContainer(first, scope);
    const named = labelled.resolution ? { resolution: asAmountOf(labelled.resolution, x.unit) } : labelled;
    const compute = () => asNumber(pooled(name, members, constants, named));
    return { ...(x?.unit ? applyToQuantities(name, evaluator, [x], compute) : compute()), ...impliedUnit(name, named) };
  }
}

const asNumber = (value) => scalar("number", value);

/** The rows of a summary's table, in the order of their keys, and which of its columns are measures. */
export function summary(evaluators, definition) {
  const { properties, scope } = definition;
  const [evaluator] = evaluators;
  const namesIn = (record) => (record?.entries ?? []).map(({ key }) => evaluator.text(key, scope));
  const [keyNames, measured] = [namesIn(properties.by), namesIn(properties.measures)];

  const groups = [];
  for (const found of groupsOf(evaluators, definition)) groups.push(new Group(found, groups));
  const rows = groups.map((group) =>
    Object.fromEntries([
      ...group.keys.flatMap((cells, key) => cells.map((cell, place) => [keyNames[key] + ["", "_upper"][place], cell])),
      ...properties.measures.entries.map(({ value }, index) => [
        measured[index],
        evaluator.measure(value, scope, group),
      ]),
    ]),
  );

  const limit = properties.top ?? properties.bottom;
  if (!limit) return { rows, measured };
  const rank = ({ [measured[0]]: value }) => (value !== null && properties.top ? -value : value);
  const kept = rows.toSorted((a, b) => compareCells(rank(a), rank(b))).slice(0, evaluator.evaluate(limit, scope).value);
  return { rows: rows.filter((row) => kept.includes(row)), measured };
}
