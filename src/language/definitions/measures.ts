import { fail } from "../../base/diagnostics/diagnostic.js";
import type { Span } from "../../base/diagnostics/source.js";
import { expectType } from "../analysis/arguments.js";
import type { Context } from "../analysis/context.js";
import type { Properties } from "../analysis/properties.js";
import type { Scope } from "../analysis/scope.js";
import { isCoded } from "../ir/labels.js";
import type { Term } from "../ir/term.js";
import { TYPE } from "../ir/value-type.js";
import { isSignalOfValues } from "../library/views.js";

export interface NamedTerm {
  readonly name: string;
  readonly term: Term;
  readonly nameSpan: Span;
  readonly span: Span;
}

/** Evaluates a property that is written as a record, such as `example`. */
export function recordOf(
  { evaluator }: Context,
  properties: Properties,
  scope: Scope,
  key: string,
  example: string,
): NamedTerm[] {
  const written = properties.expression(key);
  if (!written) return [];
  if (written.kind !== "record") fail("wrongType", `\`${key}\` is a record: ${example}.`, written.span);
  return [...evaluator.entries(written.entries, scope)].map(([name, entry]) => ({
    name,
    term: evaluator.evaluate(entry.value, scope),
    nameSpan: entry.key.span,
    span: entry.value.span,
  }));
}

/** The property `measures`, whose reducers still cover the whole container. */
export function measuresOf(
  context: Context,
  properties: Properties,
  scope: Scope,
  { per = "instance", takesStates = false } = {},
): NamedTerm[] {
  return recordOf(context, properties, scope, "measures", "{ top: max(speed) }").map((measure) => {
    const { term, span } = measure;
    if (isSignalOfValues(term))
      fail(
        "wrongType",
        `A measure is one number per ${per}, but this is a signal.`,
        span,
        `Reduce it, as in \`${term.type.element === "text" ? "count" : "mean"}(…)\`.`,
      );
    if (takesStates && isCoded(term)) return measure;
    return { ...measure, term: expectType(term, { accepts: [TYPE.number] }, "A measure", span) };
  });
}
