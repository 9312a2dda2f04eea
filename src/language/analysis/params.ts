import { fail } from "../../base/diagnostics/diagnostic.js";
import { SourceFile } from "../../base/diagnostics/source.js";
import { DEEPEST_NESTING, nestsTooDeeply } from "../../base/support/nesting.js";
import { parseIsoTime } from "../../base/support/time.js";
import { hasOffset, type Unit } from "../../base/units/unit.js";
import { collection, constantTerm, stringTerm, type Term } from "../ir/term.js";
import { describeType, hasType } from "../ir/value-type.js";
import { firstUnitIn } from "../library/implied-units.js";
import { asQuantities, involvesUnit } from "../library/quantities.js";
import { isTooDeepExpression, parseExpression } from "../syntax/parse.js";
import type { Expression } from "../syntax/tree.js";
import { isConstantValue } from "./arguments.js";
import { flagProperty, type PropertyTable } from "./properties.js";

export const PARAM_PROPERTIES: PropertyTable = {
  sensitive: flagProperty("Whether the value is kept out of run reports and editors."),
};

/**
 * Reads a value that the command line or the config gives for a param, as the type of its default. For a string that is
 * the text itself. For any other type it is a literal, such as `5s` or `0..10 by 2`.
 */
export function overrideParam(
  name: string,
  declared: Term,
  given: unknown,
  evaluate: (text: Expression) => Term,
): Term {
  const refuseNesting = (): never =>
    fail("invalidParam", `The value given for the param \`${name}\` may nest at most ${DEEPEST_NESTING} deep.`);
  if (nestsTooDeeply(given)) refuseNesting();
  const read = (value: unknown, like: Term | undefined): Term | undefined => {
    if (Array.isArray(value)) {
      const items = value.map((item) => read(item, like?.args[0]));
      return items.every((item) => item !== undefined) ? collection("list", items) : undefined;
    }
    if (!["string", "number", "boolean"].includes(typeof value)) return undefined;
    const text = String(value);
    if (like?.type.element === "text" || (!like && typeof value === "string")) return stringTerm(text);
    const time = like?.type.element === "time" ? parseIsoTime(text) : undefined;
    if (time !== undefined) return constantTerm("time", time);
    const source = new SourceFile(`param ${name}`, text);
    if (isTooDeepExpression(source)) refuseNesting();
    const expression = parseExpression(source);
    try {
      return expression && evaluate(expression);
    } catch {
      return undefined;
    }
  };
  const term = inUnitOf(declared, read(given, declared));
  if (term && hasType(term, declared.type) && isConstantValue(term)) return term;
  const unit = unitOfDefault(declared);
  // The value is left out of the message: it may be sensitive.
  return fail(
    "invalidParam",
    `The value given for the param \`${name}\` must be ${describeType(declared.type)}${unit ? ` in ${unit.text}` : ""}, as its default is.`,
  );
}

const unitOfDefault = (declared: Term): Unit | undefined =>
  involvesUnit(declared) ? firstUnitIn([declared]) : undefined;

/** A plain number is read in the unit of the default. Undefined if the two do not fit. */
function inUnitOf(declared: Term, given: Term | undefined): Term | undefined {
  const unit = unitOfDefault(declared);
  if (!given || !unit) return given && !involvesUnit(given) ? given : undefined;
  // A default in K may be a temperature or a difference, and degrees convert differently for the two.
  if (unit.temperature === "either" && hasOffset(firstUnitIn([given]))) return undefined;
  try {
    return asQuantities(given, unit);
  } catch {
    return undefined;
  }
}

/** Each single value in a constant, as text. */
export const valuesIn = (term: Term): string[] =>
  term.constant === undefined ? [...term.args, ...term.options.values()].flatMap(valuesIn) : [describeConstant(term)];

export function describeConstant(term: Term): string {
  if (term.type.shape === "list" || term.type.shape === "tuple")
    return `[${term.args.map(describeConstant).join(", ")}]`;
  if (term.type.shape === "record")
    return `{ ${[...term.options].map(([key, item]) => `${key}: ${describeConstant(item)}`).join(", ")} }`;
  if (term.type.element === "duration") return `${Number(term.constant) / 1e9}s`;
  if (term.type.element === "time") return `@${new Date(Number(term.constant) / 1000).toISOString()}`;
  if (term.type.unit) return `${term.constant} [${term.type.unit.text}]`;
  return `${term.constant}${term.type.element === "percentage" ? "%" : ""}`;
}
