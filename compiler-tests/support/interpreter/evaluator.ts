import { CALENDAR } from "./calendar.js";
import { DURABILITY } from "./durability.js";
import { EVENTS, kept, measuredAtStarts } from "./events.js";
import { POINTWISE, readAs, typeOf } from "./pointwise.js";
import { applyToQuantities, asAmountOf, inUnit, isQuantity, to } from "./quantities.js";
import { ALL_TIME, impliedUnit, REDUCERS, TESTS } from "./reducers.js";
import { SERIES } from "./series.js";
import { states } from "./states.js";
import { unitNamed } from "./units.js";
import { asCondition, pointSignal, scalar, signal } from "./values.js";

const FUNCTIONS = { ...POINTWISE, ...SERIES, ...EVENTS, ...DURABILITY, ...CALENDAR, states };
/** Named arguments whose value is a bare word. */
const WORDS = ["type", "unit", "closed"];
/** Every other function takes a per-container true or false as a condition over the span. */
const TAKE_BOOLEANS = ["if", "coalesce", "and", "or", "not", "==", "!=", "in"];
const TAKE_LISTS = ["least", "greatest", "coalesce", "total", "average", "position_of_least", "position_of_greatest"];

/**
 * Evaluates expressions in one container. A scope maps the names that `fn` and `for` bind to functions of the
 * instance and the evaluator, because an argument's reducers cover what they would cover in the place where it is used.
 */
export class Evaluator {
  /** The built-ins that were called. */
  called = new Set();
  #declared = new Map();
  #known = new Map();
  #knownByScope = new WeakMap();

  constructor(container, fleet) {
    this.container = container;
    this.fleet = fleet;
    this.span = { start: container.span[0], end: container.span[1] };
  }

  /** `start_ts` is in the microseconds of a time literal, so it can be read only as a time. */
  get #metrics() {
    const { id, metrics } = this.container;
    const start = (this.span.start * 1_000_000n) / BigInt(this.fleet.ticksPerSecond);
    return { ...metrics, container_id: BigInt(id), start_ts: start };
  }

  seconds = (ticks) => Number(ticks) / Number(this.fleet.ticksPerSecond);

  declare(name, declaration, scope) {
    this.#declared.set(name, { declaration, scope });
  }

  text({ parts }, scope) {
    return parts.map((part) => (typeof part === "string" ? part : this.evaluate(part, scope).value)).join("");
  }

  evaluate(node, scope, instance = ALL_TIME) {
    const here = (each) => this.evaluate(each, scope, instance);
    switch (node.kind) {
      case "literal": {
        const { type, value } = node.literal;
        return { type, value: type === "duration" ? (value * this.fleet.ticksPerSecond) / 1_000_000_000n : value };
      }
      case "quantity":
        return { ...scalar("number", node.literal.value), unit: unitNamed(node.unit) };
      case "string":
        return scalar("string", this.text(node.text, scope));
      case "name":
        return this.#lookUp(this.text(node.name, scope), scope, instance);
      case "member": {
        const stored = this.text(node.target.name, scope) === "tag" ? this.container.tags : this.#metrics;
        return scalar("stored", stored[this.text(node.name, scope)] ?? null);
      }
      case "list":
        return scalar("list", node.items.map(here));
      case "comprehension": {
        const scopeOf = (item) => new Map([...scope, [this.text(node.variable, scope), () => item]]);
        const items = here(node.items).value.map((item) => this.evaluate(node.value, scopeOf(item), instance));
        return scalar("list", items);
      }
      case "range":
        return range(here(node.from), here(node.to), node.step ? here(node.step) : scalar("number", 1));
      case "unary": {
        const operand = here(node.operand);
        if (operand.value === Number.POSITIVE_INFINITY) return { ...operand, value: -operand.value };
        return this.apply(node.operator === "-" ? "unary -" : "not", [operand]);
      }
      case "binary":
        return this.apply(node.operator, [here(node.left), here(node.right)]);
      case "call":
        return this.#call(node, scope, instance);
      default:
        throw new Error(`The interpreter cannot evaluate a ${node.kind}.`);
    }
  }

  apply(name, given, named = {}, instance = ALL_TIME) {
    this.called.add(name);
    const takesBoolean = (index) => TAKE_BOOLEANS.includes(name) || (name === "where" && index === 1);
    const operands = given
      .flatMap((x) => (x.type === "list" && TAKE_LISTS.includes(name) ? x.value : [x]))
      .map((x, index) => (takesBoolean(index) ? x : asCondition(x, this.span)));
    const context = { span: this.span, seconds: this.seconds, named, instance };
    if (name === "to") return to(context, ...operands);
    const compute = (plain) => this.#compute(name, context, plain);
    const result = operands.some(isQuantity) ? applyToQuantities(name, context, operands, compute) : compute(operands);
    return { ...result, ...impliedUnit(name, named) };
  }

  #compute(name, context, operands) {
    if (name in FUNCTIONS) return FUNCTIONS[name](context, ...operands);
    if (!(name in REDUCERS)) return this.#read(name, operands, context.named);
    const isText = name.endsWith("_value") && typeOf(operands[0]) === "string";
    return scalar(name in TESTS ? "boolean" : isText ? "string" : "number", REDUCERS[name](context, ...operands));
  }

  /** A measure's number in one instance. */
  measure(node, scope, instance) {
    return readAs("number", this.evaluate(node, scope, instance)).value;
  }

  /** A value for the whole container. It is kept, because each group of a summary asks for it. */
  inContainer(node, scope) {
    if (!this.#knownByScope.has(scope)) this.#knownByScope.set(scope, new Map());
    const known = this.#knownByScope.get(scope);
    if (!known.has(node)) known.set(node, this.evaluate(node, scope));
    return known.get(node);
  }

  #lookUp(name, scope, instance) {
    if (scope.has(name)) return scope.get(name)(instance, this);
    const declared = this.#declared.get(name);
    if (!declared) return this.apply(name, []);
    if (!this.#known.has(name)) this.#known.set(name, this.evaluate(declared.declaration.value, declared.scope));
    const value = this.#known.get(name);
    return declared.declaration.kind === "event" ? asCondition(value, this.span) : value;
  }

  #call(node, scope, instance) {
    const name = this.text(node.name, scope);
    const positional = [node.receiver ?? [], node.args.filter((arg) => !arg.name).map(({ value }) => value)].flat();
    const labelled = node.args.filter((arg) => arg.name).map((arg) => [this.text(arg.name, scope), arg.value]);

    const { declaration, scope: home } = this.#declared.get(name) ?? {};
    if (declaration?.kind === "fn") {
      const bindings = declaration.parameters.map((parameter, index) => {
        const key = this.text(parameter, home);
        const argument = positional[index] ?? new Map(labelled).get(key);
        return [key, (covered, evaluator) => evaluator.evaluate(argument, scope, covered)];
      });
      return this.evaluate(declaration.value, new Map([...home, ...bindings]), instance);
    }

    if (name === "keep" || name === "per") {
      this.called.add(name);
      const measure = (each) => this.measure(positional[1], scope, each);
      return (name === "keep" ? kept : measuredAtStarts)(
        asCondition(this.evaluate(positional[0], scope), this.span),
        measure,
      );
    }
    const argument = (each) => this.evaluate(each, scope, name in REDUCERS || name === "damage" ? ALL_TIME : instance);
    const named = labelled.map(([key, value]) => [
      key,
      WORDS.includes(key) ? scalar("string", this.text(value.name, scope)) : argument(value),
    ]);
    if (instance.pools?.(name)) {
      this.called.add(name);
      return instance.pool(this, name, positional, Object.fromEntries(named), scope);
    }
    return this.apply(name, positional.map(argument), Object.fromEntries(named), instance);
  }

  #read(source, [first], named) {
    const { type, value } = first ?? named.channel_name;
    const isThere = (each) => this.container.channels.some(({ name }) => name === each.value);
    const wanted = type === "list" ? value.find(isThere)?.value : value;
    const { name, factor } = source === "alias" ? this.fleet.aliases[wanted] : { name: wanted, factor: 1 };
    const [channel] = this.container.channels.filter((each) => each.name === name).sort((a, b) => a.id - b.id);
    const { readings = [], samples = [], unit, taggedUnit, states = [] } = channel ?? {};
    const x =
      source === "point_channel"
        ? pointSignal(readings.map(([at, value]) => ({ at, value })))
        : signal(samples.map(([start, end, value]) => ({ start, end, value: value === null ? null : value * factor })));
    return { ...x, stored: { unit: unit || taggedUnit, states } };
  }
}

/** Counts in millionths, so that one division gives the double nearest to each decimal. */
function range(first, last, by) {
  const unit = first.unit ?? last.unit ?? by.unit;
  const bounds = [inUnit(first, unit), inUnit(last, unit), asAmountOf(by, unit)];
  const [from, until, step] = bounds.map(({ value }) => Math.round(value * 1e6));
  const items = [];
  for (let each = from; each <= until; each += step) items.push({ ...scalar("number", each / 1e6), unit });
  return scalar("list", items);
}
