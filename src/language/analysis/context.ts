import { fail } from "../../base/diagnostics/diagnostic.js";
import { type Span, textOf } from "../../base/diagnostics/source.js";
import { didYouMean } from "../../base/support/text.js";
import { type Canonical, digest, idOfName, storedHash } from "../ir/hash.js";
import { type Definition, type Event, stepKindOf } from "../ir/report.js";
import type { Term } from "../ir/term.js";
import type { Track } from "../ir/track.js";
import type { ValueType } from "../ir/value-type.js";
import { coverageOf } from "../library/library.js";
import type { Memo } from "../library/memo.js";
import type { DeclarationOf, Expression, Entry as RecordEntry } from "../syntax/tree.js";
import { expectType } from "./arguments.js";
import type { Evaluator } from "./evaluator.js";
import { Properties } from "./properties.js";
import { propertyNames } from "./property-names.js";
import type { Scope, ValueEntry } from "./scope.js";

export interface Input {
  readonly term: Term;
  readonly label: string;
  readonly unit: string | null;
  readonly expression: string;
}

export type Identity = Pick<
  Definition,
  "stepId" | "name" | "span" | "hash" | "uses" | "id" | "description" | "layoutHash" | "parts"
>;

export interface Naming {
  readonly name: string;
  readonly span: Span;
  readonly description?: string;
}

/** Source text on one line, so that a label does not depend on line ends or indentation. */
export function sourceText({ span }: Expression): string {
  return textOf(span).replace(/\s*[\r\n]\s*/g, " ");
}

/** What the builders of definitions share. */
export class Context {
  readonly memo: Memo;
  private readonly meaningKey: string;

  constructor(
    readonly evaluator: Evaluator,
    /** The source settings that enter every hash. */
    private readonly meaning: readonly string[],
    private readonly eventOf: (entry: ValueEntry) => Event,
  ) {
    this.memo = evaluator.library.memo;
    this.meaningKey = meaning.join();
  }

  properties(scope: Scope, written: readonly RecordEntry[], known: readonly string[]): Properties {
    return new Properties(this.evaluator, scope, written, known);
  }

  signalProperties({ declaration, scope }: ValueEntry): Properties {
    return this.properties(scope, declaration.properties, propertyNames("signal"));
  }

  typed(expression: Expression, scope: Scope, accepts: readonly ValueType[], subject: string): Term {
    return expectType(this.evaluator.evaluate(expression, scope), { accepts }, subject, expression.span);
  }

  /** An input of an aggregation: labelled by its signal's `label`, else by its name or source text. */
  input(expression: Expression, scope: Scope, accepts: readonly ValueType[], subject: string): Input {
    const term = this.typed(expression, scope, accepts, subject);
    const entry = this.evaluator.entryOf(expression, scope);
    const properties = entry?.declaration.kind === "signal" ? this.signalProperties(entry) : undefined;
    const name = entry && expression.kind === "name" ? entry.name : sourceText(expression);
    return {
      term,
      label: properties?.text("label") ?? name,
      unit: properties?.text("unit") ?? null,
      expression: sourceText(entry?.declaration.value ?? expression),
    };
  }

  /** The event named after `during` or `at`. */
  event(
    { kind, event }: DeclarationOf<"histogram" | "stats" | "values">,
    scope: Scope,
    accepts: readonly ValueType[],
  ): Event | undefined {
    if (!event) return undefined;
    const word = kind === "values" ? "at" : "during";
    const entry = this.evaluator.entryOf(event, scope);
    if (entry?.declaration.kind !== "event") {
      this.evaluator.evaluate(event, scope);
      const similar = this.evaluator.hint(["event", sourceText(event)], () => {
        const events = [...scope.module.values.values()].filter(({ declaration }) => declaration.kind === "event");
        return didYouMean(
          sourceText(event),
          events.map(({ name }) => name),
        );
      });
      const fix = similar ?? `Declare \`event e = ${sourceText(event)}\`, and write \`${word} e\`.`;
      fail("wrongType", `After \`${word}\` stands the name of an event.`, event.span, fix);
    }
    this.typed(event, scope, accepts, `The event after \`${word}\``);
    return this.eventOf(entry);
  }

  /** `parts` is all that can change a number; `layout` is the names that fact rows carry. */
  identify(
    kind: Definition["kind"],
    naming: Naming,
    parts: Record<string, Canonical>,
    layout: Canonical = null,
  ): Identity {
    const { name, span, description = null } = naming;
    const hashes = this.memo.of(["identity", this.meaningKey, kind, name, JSON.stringify([parts, layout])], () => {
      const all = Object.entries({ ...parts, "source settings": this.meaning });
      return {
        stepId: `${stepKindOf(kind)}:${name}`,
        id: idOfName(name),
        hash: storedHash(kind, Object.values(parts), this.meaning),
        layoutHash: storedHash(name, layout),
        parts: Object.fromEntries(all.map(([part, form]) => [part, digest(form).slice(0, 8)])),
      };
    });
    return { name, span, description, uses: [], ...hashes };
  }

  coverageOf(event: Term): Track {
    return this.memo.of(["coverage", event.key], () => coverageOf(event));
  }

  /** The definition hash of a signal or an event that is this term. */
  hashOf(kind: "channel" | "event", { hash }: Term): bigint {
    return this.memo.of(["hash", this.meaningKey, kind, hash], () => storedHash(kind, [hash], this.meaning));
  }
}
