import { fail } from "../../base/diagnostics/diagnostic.js";
import type { Span } from "../../base/diagnostics/source.js";
import { at, groupBy, unique, uniqueBy } from "../../base/support/collections.js";
import { type Unit, identityOf as unitIdentity } from "../../base/units/unit.js";
import type { Analysis } from "../analysis/analyse.js";
import type { Override } from "../analysis/evaluator.js";
import { withPosition } from "../analysis/problems.js";
import type { Placed, ValueEntry } from "../analysis/scope.js";
import { collection, identify, NO_OPTIONS, stringTerm, type Term, withUnit } from "../ir/term.js";
import { channel, type Selector } from "../ir/track.js";
import { describeType, hasType, TYPE, typeName, type ValueType, valueType } from "../ir/value-type.js";
import { constantsIn } from "../library/quantities.js";
import { valueOfTrack } from "../library/views.js";

export type Value = number | string | boolean | null;

/** Times are ticks. An instant has `end` equal to `start`. */
export interface Sample {
  readonly start: bigint;
  readonly end: bigint;
  readonly value: Value;
}

export interface Given {
  /** Names the signal. */
  readonly identity: string;
  /** Its place in the signal, if that is a list. */
  readonly place?: number;
  readonly type: ValueType;
  readonly samples: readonly Sample[];
}

/** How a test writes each sample of a value: how many times it has, and the type of the value after them, if any. */
export interface SampleForm {
  readonly times: 1 | 2;
  readonly value: ValueType | undefined;
}

const identityOf = ({ name, scope }: ValueEntry): string => `${scope.module.source.path} ${name}`;
export const isPoints = (type: ValueType): boolean => type.shape === "point signal";

/** Reads a list of `(start, end, value)`, `(instant, value)`, `(start, end)` or bare instants, as `form` says. */
export function readSamples(list: Term, form: SampleForm, ticksPerSecond: number, span: Span): Sample[] {
  const names = [...(form.times === 2 ? ["start", "end"] : ["instant"]), ...(form.value ? [typeName(form.value)] : [])];
  const refuse = (): never =>
    fail("wrongType", `Expected a list of (${names.join(", ")}).`, span, "Times are durations, such as 0s and 1.5s.");
  const tick = BigInt(1e9 / ticksPerSecond);
  const ticks = ({ type, constant }: Term): bigint =>
    type.element === "duration" && (constant as bigint) % tick === 0n ? (constant as bigint) / tick : refuse();
  const isValue = ({ type, constant }: Term): boolean =>
    constant !== undefined && (type.element === form.value?.element || type.element === "null");
  return (list.type.shape === "list" ? list.args : refuse()).map((item) => {
    const parts = item.type.shape === "tuple" ? item.args : [item];
    const written = form.value ? parts.at(-1) : undefined;
    const value = written && expectedIn(written, form.value?.unit, span);
    if (parts.length !== names.length || (value && !isValue(value))) refuse();
    return {
      start: ticks(at(parts, 0)),
      end: ticks(at(parts, form.times - 1)),
      value: (value?.constant ?? null) as Value,
    };
  });
}

/** A constant of a test, in the unit of the value that it stands for. */
export function expectedIn(written: Term, unit: Unit | undefined, span: Span): Term {
  return withPosition(span, () => constantsIn(written, unit));
}

export const sampleFormOf = (type: ValueType): SampleForm => ({
  times: isPoints(type) || type.shape === "points" ? 1 : 2,
  value: isPoints(type) || type.shape === "signal" ? { ...type, shape: "single" } : undefined,
});

export function readGivens({ context: { evaluator } }: Analysis, { declaration, scope }: Placed<"test">): Given[] {
  const seen = new Set<ValueEntry>();
  return declaration.clauses
    .filter(({ kind }) => kind === "given")
    .flatMap(({ subject, value }) => {
      const declared = evaluator.evaluate(subject, scope);
      const isList = hasType(declared, TYPE.list);
      const { type } = isList ? (declared.args[0] ?? declared) : declared;
      const entry = evaluator.entryOf(subject, scope);
      if (entry?.declaration.kind !== "signal") fail("wrongType", "`given` replaces a named signal.", subject.span);
      if (!sampleFormOf(type).value)
        fail(
          "wrongType",
          `\`given\` cannot replace ${describeType(type)}.`,
          subject.span,
          "Give the signals that it is made from.",
        );
      if (seen.has(entry)) fail("duplicateName", "This signal is given twice.", subject.span);
      seen.add(entry);
      const written = evaluator.evaluate(value, scope);
      if (isList && (written.args.length === 0 || !written.args.every((item) => hasType(item, TYPE.list))))
        fail("wrongType", "A list of signals is given as a list with the samples of each.", value.span);
      return (isList ? written.args : [written]).map((list, place) => {
        const own = isList ? (declared.args[place]?.type ?? type) : type;
        const samples = readSamples(list, sampleFormOf(own), evaluator.library.ticksPerSecond, value.span);
        refuseDisorder(samples, value.span);
        return { identity: identityOf(entry), ...(isList && { place }), type: own, samples };
      });
    });
}

function refuseDisorder(samples: readonly Sample[], span: Span): void {
  const isDisordered = ({ start, end }: Sample, index: number): boolean =>
    end < start || (index > 0 && start < at(samples, index - 1).end);
  if (samples.some(isDisordered)) fail("invalidValue", "Samples must be in order of time, and must not overlap.", span);
}

/** The tag by which the test's silver knows the channel. */
export const tagOf = ({ identity, place }: Given): string => (place === undefined ? identity : `${identity} ${place}`);

/** The channel of a text signal holds the codes of its labels. */
function givenTerm(given: Given): Term {
  const { type, samples } = given;
  const pointsKind = type.element === "text" ? "text points" : "number points";
  const kind: Selector["kind"] = isPoints(type) ? pointsKind : "channel";
  const track = channel({ kind, tags: [["given", tagOf(given)]] });
  const labels = hasType(given, TYPE.textSignal)
    ? unique(samples.flatMap(({ value }) => (typeof value === "string" ? value : [])))
    : [];
  const args = [tagOf(given), ...labels].map(stringTerm);
  const term = { ...identify("given", args, NO_OPTIONS), ...valueOfTrack(valueType(type.shape, type.element), track) };
  return type.unit ? withUnit(term, type.unit) : term;
}

/** Each given signal becomes a channel of the test's own silver. */
export function replacing(givens: readonly Given[]): Override {
  return (entry, declared) => {
    const terms = givens.filter(({ identity }) => identity === identityOf(entry)).map(givenTerm);
    return terms.length > 0 && hasType(declared, TYPE.list) ? collection("list", terms) : (terms[0] ?? declared);
  };
}

/** A channel without a unit is given in that of its `to`, so it must not have two. */
export function refuseTwoUnits({ context: { evaluator } }: Analysis, span: Span): void {
  const conversions = evaluator.applications.filter(
    ({ name, args: [x] }) => name === "to" && x?.operator === "given" && !x.type.unit,
  );
  for (const group of groupBy(conversions, ({ args }) => at(args, 0).key).values()) {
    const [one, other] = uniqueBy(
      group.flatMap(({ result }) => result.type.unit ?? []),
      unitIdentity,
    );
    if (!one || !other) continue;
    const message = `A channel that this test gives is converted both to ${one.text} and to ${other.text}, so it is unclear what it is given in.`;
    fail("wrongUnit", message, span, "Put one `.to(…)` into the signal that selects the channel.");
  }
}
