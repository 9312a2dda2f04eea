import { fail } from "../../base/diagnostics/diagnostic.js";
import type { Span } from "../../base/diagnostics/source.js";
import { didYouMean } from "../../base/support/text.js";
import type { Term } from "../ir/term.js";
import { hasType, TYPE, type ValueType } from "../ir/value-type.js";
import { type Entry, type Expression, plainText } from "../syntax/tree.js";
import { expectType } from "./arguments.js";
import type { Evaluator } from "./evaluator.js";
import type { Scope } from "./scope.js";

/** A property that a declaration may have. */
export interface Property {
  /** What an editor says about it. */
  readonly description: string;
  /** Whether its value is `true` or `false`. */
  readonly isFlag?: boolean;
  /** The bare words that its value may be. An editor offers them. */
  readonly words?: readonly string[];
  /** The same for the items, if its value is a list. */
  readonly itemWords?: readonly string[];
}

/** The properties of one kind of declaration, by name. */
export type PropertyTable = Readonly<Record<string, Property>>;

export const flagProperty = (description: string): Property => ({ description, isFlag: true });

/** Reads the property block of one declaration, and refuses a property that is not among the `known` ones. */
export class Properties {
  private readonly entries: Map<string, Entry>;

  constructor(
    private readonly evaluator: Evaluator,
    private readonly scope: Scope,
    written: readonly Entry[],
    known: readonly string[],
  ) {
    this.entries = evaluator.entries(written, scope);
    for (const [key, entry] of this.entries) {
      if (known.includes(key)) continue;
      const fix = didYouMean(key, known) ?? `This takes ${known.join(", ")}.`;
      fail("wrongProperty", `There is no property \`${key}\` here.`, entry.key.span, fix);
    }
  }

  expression(key: string): Expression | undefined {
    return this.entries.get(key)?.value;
  }

  spanOf(key: string): Span | undefined {
    return this.expression(key)?.span;
  }

  constant(key: string, ...accepts: ValueType[]): Term | undefined {
    const value = this.expression(key);
    return (
      value &&
      expectType(this.evaluator.evaluate(value, this.scope), { accepts, constant: true }, `\`${key}\``, value.span)
    );
  }

  text(key: string): string | undefined {
    return this.constant(key, TYPE.text)?.constant as string | undefined;
  }

  flag(key: string): boolean {
    return this.constant(key, TYPE.boolean)?.constant === true;
  }

  /** Reads a property that is one of `words`, bare or in quotes. The first word is the default. */
  word<const Word extends string>(key: string, words: readonly [Word, ...Word[]]): Word {
    const value = this.expression(key);
    if (!value) return words[0];
    const bare = value.kind === "name" ? plainText(value.name) : undefined;
    const isValue = bare === undefined || this.scope.bindings.has(bare) || this.scope.module.values.has(bare);
    const written = words.find((word) => word === bare) ?? (isValue ? this.text(key) : bare);
    return (
      words.find((word) => word === written) ?? fail("invalidValue", `\`${key}\` is ${words.join(" or ")}.`, value.span)
    );
  }

  textMap(key: string): Map<string, string> {
    const entries = [...(this.constant(key, TYPE.record)?.options ?? [])].map(([name, term]) => {
      if (hasType(term, TYPE.text, TYPE.number, TYPE.boolean))
        return [name, [term.constant, ...(term.type.unit ? [term.type.unit.text] : [])].join(" ")] as const;
      return fail("wrongType", `\`${name}\` must be a string, a number, true or false.`, this.spanOf(key));
    });
    return new Map(entries);
  }
}
