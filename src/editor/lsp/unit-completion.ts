import { type CompletionItem, CompletionItemKind as Kind } from "vscode-languageserver";
import { at, uniqueBy } from "../../base/support/collections.js";
import { commonUnits } from "../../base/units/common.js";
import { confusesTurns } from "../../base/units/conversion.js";
import { parseUnit, unitNamed } from "../../base/units/spelling.js";
import { conversionFrom } from "../../base/units/stored.js";
import { ENTRIES } from "../../base/units/table.js";
import { haveSameDimension, type Unit } from "../../base/units/unit.js";
import { unitOf } from "../../language/library/implied-units.js";
import { storedUnitsOf } from "../lint/stored-units.js";
import { type Cursor, keyOf, nameOf } from "./cursor.js";
import { operandEndingWith } from "./operand.js";
import type { View } from "./view.js";

/** The units that fit, the usual ones first. If none does, all are offered. */
export function unitCompletions(fits: (unit: Unit) => boolean = () => true): CompletionItem[] {
  const all = uniqueBy([...commonUnits(), ...ENTRIES.map(({ symbol }) => unitNamed(symbol))], ({ text }) => text);
  return (all.some(fits) ? all.filter(fits) : all).map(({ text }, index) => ({
    label: text,
    kind: Kind.Unit,
    sortText: String(index).padStart(3, "0"),
    // Keyboards lack these characters.
    filterText:
      text.replace("°", "deg").replace("²", "^2").replace("³", "^3").replace("µ", "u").replace("Ω", "Ohm") +
      (/[^ -~]/.test(text) ? ` ${text}` : ""),
  }));
}

/** For a string in a call of `to`: the units to which its value can be converted, or those that it could be assumed in. */
export function conversionCompletions(
  view: View,
  { frame: { head, items } }: Cursor,
  isAssumed: boolean,
): CompletionItem[] {
  if (isAssumed) {
    const written = items
      .map((item) => item.slice(keyOf(item) === "unit" ? 2 : 0))
      .findLast(([first, more]) => first?.kind === "string" && !more)?.[0];
    const target = written && parseUnit(nameOf(written));
    return unitCompletions(({ text }) => !target || conversionFrom(text, target) !== undefined);
  }
  const value = operandEndingWith(view, head.at(-2)?.text === "." ? head.at(-3) : at(items, 0).at(-1));
  const own = value && unitOf(value);
  if (own) return unitCompletions((unit) => haveSameDimension(own, unit) && !confusesTurns(own, unit));
  const stored = value ? storedUnitsOf(value, view.inspection.catalog) : [];
  return unitCompletions((unit) => stored.some((text) => conversionFrom(text, unit)));
}

/** The text of the unit at the cursor, if that is in the brackets after a number. They need not be closed yet. */
export function unitBeingTyped(
  { source }: View,
  { typing, frame }: Cursor,
  offset: number,
): { start: number; end: number } | undefined {
  if (typing?.kind === "unit") return { start: typing.start + 1, end: typing.end - 1 };
  const number = frame.kind === "list" ? frame.head.at(-1) : undefined;
  const typed = number?.kind === "number" && /^[ \t]*\[([^[\]"\r\n]*)$/.exec(source.text.slice(number.end, offset));
  return typed ? { start: offset - at(typed, 1).length, end: offset } : undefined;
}
