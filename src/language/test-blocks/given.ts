import { fail } from "../../base/diagnostics/diagnostic.js";
import type { Span } from "../../base/diagnostics/source.js";
import { at } from "../../base/support/collections.js";
import type { Analysis } from "../analysis/analyse.js";
import type { Override } from "../analysis/evaluator.js";
import type { Placed, ValueEntry } from "../analysis/scope.js";
import { identify, NO_OPTIONS, stringTerm, type Term } from "../ir/term.js";
import { channel, type Selector } from "../ir/track.js";
import { describeType, typeName, type ValueType } from "../ir/value-type.js";
import { valueOfTrack } from "../library/views.js";

export type Value = number | string | boolean | null;

/** Times are ticks. An instant has `end` equal to `start`. */
export interface Sample {
  readonly start: bigint;
  readonly end: bigint;
  readonly value: Value;
}

export interface Given {
  readonly identity: string;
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
    const value = form.value ? parts.at(-1) : undefined;
    if (parts.length !== names.length || (value && !isValue(value))) refuse();
    return {
      start: ticks(at(parts, 0)),
      end: ticks(at(parts, form.times - 1)),
      value: (value?.constant ?? null) as Value,
    };
  });
}

export const sampleFormOf = (type: ValueType): SampleForm => ({
  times: isPoints(type) || type.shape === "points" ? 1 : 2,
  value: isPoints(type) || type.shape === "signal" ? { ...type, shape: "single" } : undefined,
});

export function readGivens({ context: { evaluator } }: Analysis, { declaration, scope }: Placed<"test">): Given[] {
  const seen = new Set<ValueEntry>();
  return declaration.clauses
    .filter(({ kind }) => kind === "given")
    .map(({ subject, value }) => {
      const { type } = evaluator.evaluate(subject, scope);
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
      const samples = readSamples(
        evaluator.evaluate(value, scope),
        sampleFormOf(type),
        evaluator.library.ticksPerSecond,
        value.span,
      );
      const isDisordered = ({ start, end }: Sample, index: number): boolean =>
        end < start || (index > 0 && start < at(samples, index - 1).end);
      if (samples.some(isDisordered))
        fail("invalidValue", "Samples must be in order of time, and must not overlap.", value.span);
      return { identity: identityOf(entry), type, samples };
    });
}

/** Each given signal becomes a channel of the test's own silver. */
export function replacing(givens: readonly Given[]): Override {
  return (entry, declared) => {
    const given = givens.find(({ identity }) => identity === identityOf(entry));
    if (!given) return declared;
    const pointsKind = given.type.element === "text" ? "text points" : "number points";
    const kind: Selector["kind"] = isPoints(given.type) ? pointsKind : "channel";
    const track = channel({ kind, tags: [["given", given.identity]] });
    return { ...identify("given", [stringTerm(given.identity)], NO_OPTIONS), ...valueOfTrack(given.type, track) };
  };
}
