import {
  clip,
  contains,
  instancesOf,
  isScalar,
  piecesOf,
  pointSignal,
  points,
  sampled,
  scalar,
  steps,
  total,
  union,
  valueAt,
} from "./values.js";

const IN_TIME = { number: "signal", string: "text signal", boolean: "condition" };
const PLAIN_DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)$/;

/** A tag or metric, read as the type that its use asks for. */
export function readAs(type, x) {
  if (x.type !== "stored") return x;
  if (type === "number" && typeof x.value === "bigint") return scalar(type, Number(x.value));
  if (type === "string" || typeof x.value !== "string") return scalar(type, x.value);
  if (type === "number") return scalar(type, PLAIN_DECIMAL.test(x.value) ? Number(x.value) : null);
  return scalar(type, /^\d{4}-\d\d-\d\d/.test(x.value) ? BigInt(Date.parse(x.value)) * 1000n : null);
}

/** Every way to pick one value of each operand at an instant. Only a point signal can offer several. */
export function combinationsAt(operands, instant) {
  let combinations = [[]];
  for (const x of operands) {
    const values = x.readings
      ? x.readings.filter(({ at }) => at === instant).map(({ value }) => value)
      : [isScalar(x) ? x.value : valueAt(x.samples, instant)];
    combinations = combinations.flatMap((picked) => values.map((value) => [...picked, value]));
  }
  return combinations;
}

/** Applies `rule`, which sees null for no data, wherever some timed operand has data. */
function combine(type, operands, rule) {
  if (operands.every(isScalar)) return scalar(type, rule(...operands.map(({ value }) => value)));
  const pointed = operands.find(({ readings }) => readings);
  if (pointed) {
    const readings = points(pointed.readings.map(({ at }) => at)).instants.flatMap((at) =>
      combinationsAt(operands, at).map((values) => ({ at, value: rule(...values) })),
    );
    return type === "number"
      ? pointSignal(readings)
      : points(readings.filter(({ value }) => value).map(({ at }) => at));
  }
  const samples = operands.flatMap((x) => x.samples ?? []);
  const pieces = piecesOf(samples).filter(({ start }) => samples.some((sample) => contains(sample, start)));
  return sampled(
    IN_TIME[type],
    pieces.map((piece) => ({ ...piece, value: rule(...combinationsAt(operands, piece.start)[0]) })),
  );
}

const strict = (type, operands, rule) =>
  combine(type, operands, (...values) => (values.includes(null) ? null : rule(...values)));

const numeric =
  (rule, type = "number") =>
  (_, ...operands) =>
    strict(
      type,
      operands.map((x) => readAs("number", x)),
      rule,
    );

/** A constant as one sample, for operators that have a result where a signal has none. */
const overSpan = (x, span) => (isScalar(x) ? sampled(IN_TIME[x.type], [{ ...span, value: x.value }]) : x);

/** The type of each of its values. */
export const typeOf = (x) => Object.keys(IN_TIME).find((type) => IN_TIME[type] === x.type) ?? x.type;

/** Beside a number, a duration is its seconds. */
const inSeconds = (x, { seconds }) => (x.type === "duration" ? scalar("number", seconds(x.value)) : x);

function arithmetic(rule, ofDurations) {
  return (context, a, b) => {
    if (ofDurations && a.type === "duration" && b.type === "duration")
      return scalar("duration", rule(a.value, b.value));
    return numeric(rule)(context, inSeconds(a, context), inSeconds(b, context));
  };
}

function comparison(rule) {
  return (context, a, b) => {
    const type = [a, b].map(typeOf).find((each) => each === "string" || each === "time") ?? "number";
    const operands = [a, b].map((x) => inSeconds(readAs(type, steps(x, context.span)), context));
    return strict("boolean", operands, rule);
  };
}

/** Three-valued: `decisive` is false for `and`, and true for `or`. A chain is one operator with many operands. */
function connective(decisive, { span }, sides) {
  const operands = sides.flatMap((x) => (x.chain?.decisive === decisive ? x.chain.operands : [steps(x, span)]));
  const rule = (...values) => (values.includes(decisive) ? decisive : values.includes(null) ? null : !decisive);
  const needsSpan = operands.some((x) => isScalar(x) && x.value !== null) && !operands.every(isScalar);
  const wholeSpan = needsSpan ? [overSpan(scalar("boolean", true), span)] : [];
  const result = combine("boolean", [...operands, ...wholeSpan], (...each) => rule(...each.slice(0, operands.length)));
  return { ...result, chain: { decisive, operands } };
}

function and(context, a, b) {
  if (!a.instants && !b.instants) return connective(false, context, [a, b]);
  const [{ instants }, other] = a.instants ? [a, b] : [b, a];
  const holds = (at) =>
    other.instants?.includes(at) ?? (isScalar(other) ? other.value : valueAt(steps(other, context.span).samples, at));
  return points(instants.filter(holds));
}

function choose({ span }, c, ...branches) {
  const [test, ...choices] = [c, ...branches].map((x) => readAs("number", steps(x, span)));
  const operands = isScalar(test) && !choices.every(isScalar) ? choices.map((x) => overSpan(x, span)) : choices;
  return combine(typeOf(choices[0]), [test, ...operands], (truth, a, b) => (truth === null ? null : truth ? a : b));
}

function coalesce({ span }, ...given) {
  const values = given.map((x) => readAs("number", steps(x, span)));
  const operands = values.every(isScalar) ? values : values.map((x) => overSpan(x, span));
  return combine(typeOf(values[0]), operands, (...each) => each.find((value) => value !== null) ?? null);
}

function lookup(x, xs, ys) {
  if (x <= xs[0]) return ys[0];
  if (x >= xs.at(-1)) return ys.at(-1);
  const left = xs.findLastIndex((each) => each <= x);
  return ys[left] + ((x - xs[left]) / (xs[left + 1] - xs[left])) * (ys[left + 1] - ys[left]);
}

/** Along y in each row, and then along x among the rows' results. */
function lookup2(context, x, y, xs, ys, rows) {
  const column = (at) => rows.value.map((row) => lookup(at, itemsOf(ys), itemsOf(row)));
  return numeric((a, b) => lookup(a, itemsOf(xs), column(b)))(context, x, y);
}

const EARTH_RADIUS = 6_371_008.8;

/** By the angle between the positions as vectors, from the lengths of their difference and their sum. */
function metresBetween(...positions) {
  const [a, b] = positions
    .map((degrees) => degrees.map((each) => (each * Math.PI) / 180))
    .map(([lat, lon]) => [Math.cos(lat) * Math.cos(lon), Math.cos(lat) * Math.sin(lon), Math.sin(lat)]);
  const [difference, sum] = [-1, 1].map((sign) => Math.hypot(...a.map((each, axis) => each + sign * b[axis])));
  return 2 * EARTH_RADIUS * Math.atan2(difference, sum);
}

function gpsDistance(_, lat, lon) {
  const { samples } = strict("number", [lat, lon], (...position) => position);
  const stepTo = (sample, before) => (before?.end === sample.start ? metresBetween(before.value, sample.value) : 0);
  return sampled(
    "signal",
    samples.map((sample, index) => ({ ...sample, value: stepTo(sample, samples[index - 1]) })),
  );
}

function mod(x, divisor) {
  const rest = x % divisor;
  return rest !== 0 && rest < 0 !== divisor < 0 ? rest + divisor : rest;
}

function where(_, x, c) {
  if (isScalar(c)) return c.value ? x : x.readings ? pointSignal([]) : sampled(x.type, []);
  const instances = c.instants?.map((at) => ({ start: at, end: at + 1n })) ?? instancesOf(c);
  if (x.readings) return pointSignal(x.readings.filter(({ at }) => instances.some((each) => contains(each, at))));
  if (c.instants) return strict("number", [pointSignal(c.instants.map((at) => ({ at, value: 0 }))), x], (_, v) => v);
  return sampled(
    x.type,
    union(instances).flatMap((stretch) => clip(x.samples, stretch)),
  );
}

const itemsOf = (list) => list.value.map(({ value }) => value);
const SAME_AS_MATH = [
  "abs",
  "sqrt",
  "exp",
  "log10",
  "sin",
  "cos",
  "tan",
  "asin",
  "acos",
  "atan",
  "floor",
  "ceil",
  "pow",
];
/** Functions that both engines have, to stand in for a user's own. */
const SQL_FUNCTIONS = { sign: Math.sign, cbrt: Math.cbrt };

export const POINTWISE = {
  ...Object.fromEntries(SAME_AS_MATH.map((name) => [name, numeric(Math[name])])),
  "+": arithmetic((a, b) => a + b, true),
  "-": arithmetic((a, b) => a - b, true),
  "*": arithmetic((a, b) => a * b),
  "/": arithmetic((a, b) => a / b),
  "unary -": (context, x) => (x.type === "duration" ? scalar(x.type, -x.value) : numeric((v) => -v)(context, x)),
  ">": comparison((a, b) => a > b),
  ">=": comparison((a, b) => a >= b),
  "<": comparison((a, b) => a < b),
  "<=": comparison((a, b) => a <= b),
  "==": comparison((a, b) => a === b),
  "!=": comparison((a, b) => a !== b),
  in: (_, x, list) => strict("boolean", [readAs(list.value[0].type, x)], (value) => itemsOf(list).includes(value)),
  and,
  or: (context, a, b) => (a.instants ? points([...a.instants, ...b.instants]) : connective(true, context, [a, b])),
  not: ({ span }, c) => strict("boolean", [steps(c, span)], (truth) => !truth),
  ln: numeric(Math.log),
  // Adding 0 turns -0 into 0: the language has one zero.
  atan2: numeric((y, x) => Math.atan2(y + 0, x + 0)),
  round: numeric((x) => Math.sign(x) * Math.round(Math.abs(x))),
  mod: numeric(mod),
  least: numeric(Math.min),
  greatest: numeric(Math.max),
  total: numeric((...values) => total(values)),
  average: numeric((...values) => total(values) / values.length),
  position_of_least: numeric((...values) => values.indexOf(Math.min(...values)) + 1),
  position_of_greatest: numeric((...values) => values.indexOf(Math.max(...values)) + 1),
  if: choose,
  coalesce,
  has_data: ({ span }, x) =>
    combine("boolean", [x, overSpan(scalar("boolean", true), span)], (value) => value !== null),
  bit: numeric((x, n) => mod(Math.floor(x / 2 ** n), 2) === 1, "boolean"),
  lookup: (context, x, xs, ys) => numeric((value) => lookup(value, itemsOf(xs), itemsOf(ys)))(context, x),
  lookup2,
  gps_distance: gpsDistance,
  pi: () => scalar("number", Math.PI),
  bin: ({ named }, x, edges) => ({
    type: "bins",
    source: readAs("number", x),
    edges: itemsOf(edges),
    closed: named.closed?.value ?? "left",
  }),
  sql: (context, name, ...operands) => numeric(SQL_FUNCTIONS[name.value])(context, ...operands),
  where,
};
