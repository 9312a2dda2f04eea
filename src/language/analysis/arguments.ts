import { fail } from "../../base/diagnostics/diagnostic.js";
import type { Span } from "../../base/diagnostics/source.js";
import { present, remember } from "../../base/support/collections.js";
import { LIMITS } from "../../base/support/limits.js";
import { didYouMean, plural } from "../../base/support/text.js";
import { unitNamed } from "../../base/units/spelling.js";
import { constantTerm, stringTerm, type Term, withUnit } from "../ir/term.js";
import { describeType, hasType, includesType, isCollection, TYPE, type ValueType } from "../ir/value-type.js";
import { type Builtin, type Parameter, STRETCHES } from "../library/builtin.js";
import { unitOf } from "../library/implied-units.js";
import { bare, CONSTANTS, inUnit } from "../library/quantities.js";
import { readAs } from "../library/sources.js";
import { asCondition, isPointSignal, isSignalOfValues } from "../library/views.js";

export interface Given<Value> {
  readonly name: string | undefined;
  readonly value: Value;
  readonly span: Span;
}

type Signature = Pick<Builtin, "name" | "parameters" | "takesTags">;

export const labelOf = ({ name, repeated, optional }: Parameter): string =>
  name + (repeated ? ", …" : optional ? "?" : "");

export function signatureOf({ name, parameters, takesTags }: Signature): string {
  const names = parameters.map(labelOf);
  return `${name}(${[...names, ...(takesTags ? ["key: value, …"] : [])].join(", ")})`;
}

/** Pairs arguments with parameters, in the parameters' order. */
export function bindArguments<Value>(signature: Signature, args: readonly Given<Value>[]): [Parameter, Given<Value>][] {
  const { name, parameters } = signature;
  const usage = (): string => `It is called as ${signatureOf(signature)}.`;
  if (args.length > LIMITS.callArguments) {
    fail("tooLarge", `A call may have at most ${plural(LIMITS.callArguments, "argument")}.`);
  }
  const bound: [Parameter, Given<Value>][] = [];
  let position = 0;
  for (const arg of args) {
    const wanted = arg.name;
    let parameter = wanted === undefined ? parameters[position] : parameters.find((each) => each.name === wanted);
    if (wanted === undefined && !parameter?.repeated) position++;
    if (wanted !== undefined && signature.takesTags) {
      parameter ??= { name: wanted, accepts: [TYPE.text, TYPE.number], constant: true, optional: true };
    }
    if (!parameter) {
      if (wanted === undefined) fail("wrongArguments", `\`${name}\` takes no further argument.`, arg.span, usage());
      const fix = didYouMean(
        wanted,
        parameters.map((each) => each.name),
      );
      fail("wrongArguments", `\`${name}\` has no argument \`${wanted}\`.`, arg.span, fix ?? usage());
    }
    const taken = parameter;
    if (!taken.repeated && bound.some(([other]) => other.name === taken.name)) {
      fail("wrongArguments", `\`${taken.name}\` is given twice.`, arg.span, usage());
    }
    bound.push([taken, arg]);
  }
  const missing = parameters.find((each) => !each.optional && !bound.some(([other]) => other === each));
  if (missing) fail("wrongArguments", `\`${name}\` needs its argument \`${missing.name}\`.`, undefined, usage());
  return bound.sort(([a], [b]) => parameters.indexOf(a) - parameters.indexOf(b));
}

/** The arguments for which one that is written stands: the items of a list, if the parameter takes one. */
export function itemsFor({ takesList }: Parameter, term: Term, span: Span): readonly Term[] {
  if (!takesList || !hasType(term, TYPE.list)) return [term];
  if (term.args.length === 0) fail("invalidValue", "This list is empty.", span);
  if (term.args.length > LIMITS.callArguments)
    fail(
      "tooLarge",
      `A call may have at most ${plural(LIMITS.callArguments, "argument")}, counting the items of lists.`,
      span,
    );
  return term.args;
}

/** In a call with a quantity, a duration or a percentage may stand wherever a number may. */
export function besideQuantity({ accepts }: Parameter, term: Term): Term {
  const isNeeded =
    hasType(term, TYPE.duration, TYPE.percentage) && !hasType(term, ...accepts) && includesType(accepts, TYPE.number);
  return isNeeded ? withUnit(bare(term), present(unitOf(term))) : term;
}

/** `2 [s]` may stand for the duration `2s`, and `95 [%]` for `95%`. */
function asLiteral(quantity: Term, accepts: readonly ValueType[]): Term {
  const inUnitNamed = (text: string): number => Number(inUnit(CONSTANTS, quantity, unitNamed(text)).constant);
  if (includesType(accepts, TYPE.percentage)) return constantTerm("percentage", inUnitNamed("%"));
  if (!includesType(accepts, TYPE.duration)) return quantity;
  const nanos = inUnitNamed("ns");
  return constantTerm(
    "duration",
    Number.isInteger(nanos)
      ? BigInt(nanos)
      : fail("invalidValue", "This duration is not a whole number of nanoseconds."),
  );
}

/** Advice for a value of the wrong type. */
function fixFor(term: Term, accepts: readonly ValueType[]): string | undefined {
  const wants = (type: ValueType): boolean => includesType(accepts, type);
  const isStretch = hasType(term, ...STRETCHES);
  if (hasType(term, TYPE.number) && wants(TYPE.duration)) return `Give it a unit, as in \`${term.constant ?? 2}s\`.`;
  if (hasType(term, TYPE.number) && wants(TYPE.percentage)) return "Write it with a percent sign, as in `95%`.";
  if (hasType(term, TYPE.textSignal) && (wants(TYPE.condition) || wants(TYPE.signal)))
    return 'Compare it with a label, as in `gear == "D"`.';
  if (isSignalOfValues(term) && wants(TYPE.condition)) return "Compare it with something, as in `x > 0`.";
  if (isPointSignal(term) && wants(TYPE.points)) return "Take its instants with `points(…)`.";
  if (isStretch && wants(TYPE.points)) return "Take instants with `start_points(…)` or `end_points(…)`.";
  if (isStretch && wants(TYPE.signal)) return "Turn it into numbers with `if(c, 1, 0)`.";
  if (term.type.shape === "points" && wants(TYPE.intervals))
    return "Give the points a length with `expand(…, after: 1s)`, or each its own interval with `around(…, 0s, 1s)`.";
  if (typeof term.constant === "string" && wants(TYPE.signal))
    return `Select a channel with channel(${JSON.stringify(term.constant)}).`;
  return undefined;
}

/** Remembered, since a long list may be used many times. */
const fixedCollections = new WeakMap<Term, boolean>();

/** Whether a term is a constant, or a collection that holds only constants. */
export function isConstantValue(term: Term): boolean {
  if (!isCollection(term.type)) return term.constant !== undefined;
  return remember(fixedCollections, term, () => [...term.args, ...term.options.values()].every(isConstantValue));
}

/** A tag or metric may stand for a number, and a per-container true or false for a condition. */
function converted(given: Term, accepts: readonly ValueType[]): Term {
  if (hasType(given, ...accepts)) return given;
  if (given.type.unit && given.constant !== undefined) return asLiteral(given, accepts);
  if (hasType(given, TYPE.boolean) && includesType(accepts, TYPE.condition)) return asCondition(given);
  return includesType(accepts, TYPE.number) ? readAs(given, "number") : given;
}

/** Converts `given` to an accepted type, or fails. `subject` starts the message: "The argument `x` of `diff`". */
export function expectType(
  given: Term,
  wanted: Pick<Parameter, "accepts" | "constant">,
  subject: string,
  span: Span,
): Term {
  const { accepts } = wanted;
  const term = converted(given, accepts);
  if (!hasType(term, ...accepts)) {
    const expected = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(
      accepts.slice(0, 4).map(describeType),
    );
    fail(
      "wrongType",
      `${subject} must be ${expected}, but this is ${describeType(term.type)}.`,
      span,
      fixFor(term, accepts),
    );
  }
  if (wanted.constant && !isConstantValue(term)) fail("wrongType", `${subject} must be a constant.`, span);
  return term;
}

export function checkArgument(builtin: Builtin, parameter: Parameter, given: Term, span: Span): Term {
  const isPlainMatch = !parameter.words && !builtin.takesTags && (!parameter.constant || given.constant !== undefined);
  if (
    isPlainMatch &&
    includesType(parameter.accepts, given.type) &&
    Math.abs(Number(given.constant)) !== Number.POSITIVE_INFINITY
  )
    return given;
  const isOperator = !/^[a-z_\d]+$/.test(builtin.name) || ["and", "or", "not", "in"].includes(builtin.name);
  const subject = `${isOperator ? "An operand" : `The argument \`${parameter.name}\``} of \`${builtin.name}\``;
  const term = expectType(given, parameter, subject, span);
  if (parameter.words && !parameter.words.includes(String(term.constant))) {
    fail("invalidValue", `${subject} must be one of ${parameter.words.join(", ")}.`, span);
  }
  if (
    hasType(term, TYPE.number) &&
    term.constant !== undefined &&
    !Number.isFinite(term.constant) &&
    builtin.name !== "unary -"
  ) {
    fail("invalidValue", "`inf` is only for bin edges.", span);
  }
  return builtin.takesTags && hasType(term, TYPE.number) ? stringTerm(String(term.constant)) : term;
}
