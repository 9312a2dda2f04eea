import { fail } from "../../base/diagnostics/diagnostic.js";
import type { Span } from "../../base/diagnostics/source.js";
import { at } from "../../base/support/collections.js";
import type { Analysis } from "../analysis/analyse.js";
import type { Override } from "../analysis/evaluator.js";
import type { Placed, ValueEntry } from "../analysis/scope.js";
import { describeType, identify, NO_OPTIONS, stringTerm, type Term, type ValueType } from "../ir/term.js";
import { channel, type Selector } from "../ir/track.js";
import { timed } from "../library/views.js";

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

const VALUE_TYPES: Partial<Record<ValueType, ValueType>> = {
  signal: "number",
  condition: "boolean",
  "point signal": "number",
  "text point signal": "string",
};

const identityOf = ({ name, scope }: ValueEntry): string => `${scope.module.source.path} ${name}`;
export const isPoints = (type: ValueType): boolean => type.endsWith("point signal");

/** A list of `(start, end, value)`, `(instant, value)`, `(start, end)` or bare instants, as `shape` says. */
export function readSamples(
  list: Term,
  shape: { times: 1 | 2; value?: ValueType },
  ticksPerSecond: number,
  span: Span,
): Sample[] {
  const names = [...(shape.times === 2 ? ["start", "end"] : ["instant"]), ...(shape.value ? [shape.value] : [])];
  const refuse = (): never =>
    fail("wrongType", `Expected a list of (${names.join(", ")}).`, span, "Times are durations, such as 0s and 1.5s.");
  const tick = BigInt(1e9 / ticksPerSecond);
  const ticks = ({ type, constant }: Term): bigint =>
    type === "duration" && (constant as bigint) % tick === 0n ? (constant as bigint) / tick : refuse();
  return (list.type === "list" ? list.args : refuse()).map((item) => {
    const parts = item.type === "tuple" ? item.args : [item];
    const value = shape.value ? parts.at(-1) : undefined;
    if (
      parts.length !== names.length ||
      (value && (value.constant === undefined || ![shape.value, "null"].includes(value.type)))
    )
      refuse();
    return {
      start: ticks(at(parts, 0)),
      end: ticks(at(parts, shape.times - 1)),
      value: (value?.constant ?? null) as Value,
    };
  });
}

export const shapeOf = (type: ValueType): { times: 1 | 2; value?: ValueType } => ({
  times: isPoints(type) || type === "points" ? 1 : 2,
  value: VALUE_TYPES[type],
});

export function readGivens({ context: { evaluator } }: Analysis, { declaration, scope }: Placed<"test">): Given[] {
  const seen = new Set<ValueEntry>();
  return declaration.clauses
    .filter(({ kind }) => kind === "given")
    .map(({ subject, value }) => {
      const { type } = evaluator.evaluate(subject, scope);
      const entry = evaluator.entryOf(subject, scope);
      if (entry?.declaration.kind !== "signal") fail("wrongType", "`given` replaces a named signal.", subject.span);
      if (!VALUE_TYPES[type])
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
        shapeOf(type),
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
    const kind: Selector["kind"] = isPoints(given.type)
      ? given.type === "point signal"
        ? "number points"
        : "text points"
      : "channel";
    const track = channel({ kind, tags: [["given", given.identity]] });
    return { ...identify("given", [stringTerm(given.identity)], NO_OPTIONS), ...timed(given.type, track) };
  };
}
