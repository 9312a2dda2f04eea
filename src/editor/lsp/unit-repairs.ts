import { CATALOGUE } from "../../base/diagnostics/catalogue.js";
import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import { contains, type Span } from "../../base/diagnostics/source.js";
import { at } from "../../base/support/collections.js";
import { parseUnit } from "../../base/units/spelling.js";
import { conversionFrom, hasOtherReading } from "../../base/units/stored.js";
import type { Unit } from "../../base/units/unit.js";
import type { Scope, ValueEntry } from "../../language/analysis/scope.js";
import type { Term } from "../../language/ir/term.js";
import { hasType, TYPE } from "../../language/ir/value-type.js";
import { unitOf } from "../../language/library/implied-units.js";
import { selectorOf } from "../../language/library/sources.js";
import type { Repair } from "../../language/lint/finding.js";
import { convertedText, declarationAt, expressionAt, quoted } from "../../language/lint/rewriting.js";
import {
  type Declaration,
  type Entry,
  type Expression,
  type ExpressionOf,
  plainText,
} from "../../language/syntax/tree.js";
import { childrenOf, inputsOfDeclaration } from "../../language/syntax/walk.js";
import { storedUnitsOf } from "../lint/stored-units.js";
import { placeIn } from "./diagnostics.js";
import { fileScope, termOf } from "./operand.js";
import type { View } from "./view.js";

/** The repairs that insert `to`. */
export function unitRepairs(view: View, { code, fix }: Diagnostic, span: Span): Repair[] {
  const declaration = declarationAt(view.analysis, span);
  const properties = declaration && "properties" in declaration ? declaration.properties : [];
  const property = properties.find(({ value }) => contains(value.span, span));
  const isOfSnapshot = code === CATALOGUE.unitNotInSnapshot.code;
  if (!declaration || (code !== CATALOGUE.wrongUnit.code && !isOfSnapshot)) return [];
  const described = property && describedBy(declaration, property);
  if (isOfSnapshot || fix?.startsWith("Convert the value with"))
    return described ? toLabel(view, declaration, described, property.value) : [];
  if (!/`\.to\(/.test(fix ?? "")) return [];
  const marked = expressionAt(view.analysis, span);
  if (fix?.startsWith("Write plain numbers") && described)
    return withUnits(view, described, unitIn(view, [property.value]));
  const isPlain = (expression: Expression): boolean => {
    const term = termOf(view, expression);
    return term !== undefined && !unitOf(term) && term.constant === undefined && !hasType(term, TYPE.list);
  };
  const plain = marked && childrenOf(marked).find(isPlain);
  if (!plain) return [];
  return withUnits(
    view,
    plain,
    marked.kind === "call" && plainText(marked.name) === "to" ? undefined : unitIn(view, childrenOf(marked)),
  );
}

/** The value whose unit or bins a property gives. */
function describedBy(declaration: Declaration, { key }: Entry): Expression | undefined {
  const name = plainText(key) ?? "";
  if (declaration.kind === "signal") return name === "unit" ? declaration.value : undefined;
  if (name === "values_unit" && "properties" in declaration)
    return declaration.properties.find((each) => plainText(each.key) === "weight")?.value;
  return /bins(_unit)?$/.test(name) ? inputsOfDeclaration(declaration)[Number(name.startsWith("y_"))] : undefined;
}

function unitIn(view: View, expressions: readonly Expression[]): Unit | undefined {
  const terms = expressions.flatMap((each) => termOf(view, each) ?? []);
  return terms.flatMap((term) => (hasType(term, TYPE.list) ? term.args : term)).find(({ type }) => type.unit)?.type
    .unit;
}

const isConversion = (expression: Expression): expression is ExpressionOf<"call"> =>
  expression.kind === "call" && plainText(expression.name) === "to";

/** Converts a value to the unit that its label names. */
function toLabel(view: View, declaration: Declaration, value: Expression, label: Expression): Repair[] {
  const unit = label.kind === "string" ? plainText(label.text) : undefined;
  const target = parseUnit(unit ?? "");
  const term = termOf(view, value);
  const stored = term ? storedUnitsOf(term, view.inspection.catalog) : [];
  // After `/ 3.6`, the value would be converted twice.
  const hasFactor = view.diagnostics.some(
    (each) => each.code === CATALOGUE.conversionByFactor.code && contains(declaration.span, placeIn(view, each)),
  );
  if (
    !unit ||
    !target ||
    hasFactor ||
    term?.type.shape === "list" ||
    !stored.every((each) => conversionFrom(each, target))
  )
    return [];
  const title = `Convert with .to(${quoted(unit)})`;
  const asked = isConversion(value) ? value.args.find((arg) => !arg.name && arg.value.kind === "string") : undefined;
  return [
    asked
      ? { title, span: asked.value.span, text: quoted(unit) }
      : { title, span: value.span, text: convertedText(value, unit) },
  ];
}

/** Where `to` could stand for one channel. */
interface PlainChannel {
  readonly term: Term;
  /** The call of `channel`, or the name of a signal of another file. */
  readonly written: Expression;
  /** The signal whose whole value it is. */
  readonly signal: ValueEntry | undefined;
}

/** Gives a unit to each channel from which a plain value is computed. `wanted` is the unit that the value is compared with. */
function withUnits(view: View, value: Expression, wanted: Unit | undefined): Repair[] {
  const channels = plainChannelsIn(view, value) ?? [];
  const edits = channels.flatMap((channel) => {
    const unit = recordedUnitOf(view, channel);
    return unit ? [{ span: channel.written.span, text: convertedText(channel.written, unit), unit }] : [];
  });
  if (edits.length > 0 && edits.length === channels.length) {
    edits.sort((a, b) => a.span.start - b.span.start);
    const span = { ...at(edits, 0).span, end: at(edits, -1).span.end };
    const text = edits.map(
      (edit, index) => span.source.text.slice(edits[index - 1]?.span.end ?? span.start, edit.span.start) + edit.text,
    );
    const title =
      edits.length > 1 ? "Add .to(…) to each channel" : `Add .to(${quoted(at(edits, 0).unit)}) to the channel`;
    return [{ title, span, text: text.join("") }];
  }
  // Other uses of the signal may count on the stored unit, which is not known. So only this use is converted.
  const term = termOf(view, value);
  if (!wanted || !term || !selectorOf(term)) return [];
  return [
    { title: `Convert with .to(${quoted(wanted.text)})`, span: value.span, text: convertedText(value, wanted.text) },
  ];
}

/** Undefined if the value has a constant factor, which may be a conversion already, or if a part of it is not known. */
function plainChannelsIn(view: View, value: Expression): PlainChannel[] | undefined {
  const { root, context } = view.analysis;
  const channels: PlainChannel[] = [];
  const reached = new Map<Expression, { scope?: Scope; signal?: ValueEntry }>([[value, {}]]);
  for (const [written, { scope, signal }] of reached) {
    const term = termOf(view, written, scope);
    if (!term) return undefined;
    if (term.constant !== undefined || term.type.element !== "number" || unitOf(term)) continue;
    if (["*", "/"].includes(term.operator) && term.args.some((arg) => arg.constant !== undefined)) return undefined;
    const entry = context.evaluator.peek(() => context.evaluator.entryOf(written, scope ?? fileScope(view)));
    if (entry?.scope.module === root && entry.scope.bindings.size === 0)
      reached.set(entry.declaration.value, { scope: entry.scope, signal: entry });
    else if (selectorOf(term)) channels.push({ term, written, signal: signal ?? entry });
    else if (entry || (written.kind === "call" && root.functions.has(plainText(written.name) ?? ""))) return undefined;
    else for (const child of childrenOf(written)) reached.set(child, { scope });
  }
  return channels;
}

/** The snapshot's unit, else the signal's label. There is none if the user has to choose, as for `g` or `1/min`. */
function recordedUnitOf(view: View, { term, signal }: PlainChannel): string | undefined {
  const label = signal?.declaration.properties.find(({ key }) => plainText(key) === "unit")?.value;
  const stored = storedUnitsOf(term, view.inspection.catalog);
  const labelled = label?.kind === "string" ? plainText(label.text) : undefined;
  const unit = stored.length === 0 || stored.includes(labelled ?? "") ? labelled : stored[0];
  return unit && parseUnit(unit) && !hasOtherReading(unit) ? unit : undefined;
}
