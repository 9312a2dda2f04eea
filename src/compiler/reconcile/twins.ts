import { fail } from "../../base/diagnostics/diagnostic.js";
import type { Span } from "../../base/diagnostics/source.js";
import { type Both, otherSide, SIDES, type SideName, sameName } from "../../language/ir/reconciliation.js";

interface Named {
  readonly name: string;
}

/** Two names that differ only in case. DuckDB keeps the first and adds a number to the second: `Ph` and `pH_1`. */
interface Twins {
  readonly first: string;
  readonly second: string;
  readonly numbered: string;
}

export function twinsIn(names: readonly Named[]): Twins[] {
  return names.flatMap(({ name: numbered }) => {
    // If the numbered name is taken too, it is numbered again.
    const once = numbered.replace(/_\d+$/, "");
    return [once, once.replace(/_\d+$/, "")].flatMap((second) => {
      const first = second === numbered ? undefined : names.find(sameName({ name: second }))?.name;
      return first !== undefined && first !== second ? [{ first, second, numbered }] : [];
    });
  });
}

const has = (names: readonly Named[], spelling: string): boolean => names.some(({ name }) => name === spelling);

/**
 * Refuses a reconciliation that would read the first twin where the user means the second. That can happen because
 * names are matched without regard to case. `written` lists the names that the reconciliation uses. `isPairedByName`
 * says whether a column is paired with the other side's column of the same name, and not through `map`.
 */
export function refuseConfusedTwins(
  names: Both<readonly Named[]>,
  options: {
    readonly subject: (side: SideName) => string;
    readonly span?: Span;
    readonly written?: readonly Named[];
    readonly isPairedByName?: (name: string) => boolean;
  },
): void {
  const { subject, span, written = [], isPairedByName = (): boolean => true } = options;
  for (const side of SIDES) {
    const others = names[otherSide(side)];
    for (const { first, second, numbered } of twinsIn(names[side])) {
      const isMeant = has(others, second) ? isPairedByName(first) && !has(others, numbered) : has(written, second);
      if (!isMeant) continue;
      const message = `${subject(side)} has both \`${first}\` and \`${second}\`, which differ only in case.`;
      const fix = `The second is read as \`${numbered}\`. Use a \`query\` or a transform that gives them distinct names.`;
      fail("unknownColumn", message, span, fix);
    }
  }
}

/** Refuses a struct with two fields of the same name. Fields are read by name, so only the first would be compared. */
export function refuseTwinFields(fields: Both<readonly Named[]>, column: string): void {
  const subject = (side: SideName): string => `A struct in the ${side}'s column \`${column}\``;
  for (const side of SIDES) {
    const repeated = fields[side].find((field) => fields[side].find(sameName(field)) !== field);
    if (!repeated) continue;
    const message = `${subject(side)} has the field \`${repeated.name}\` twice, apart from case.`;
    fail("unknownColumn", message, undefined, "Use a transform that casts it to a struct with distinct names.");
  }
  refuseConfusedTwins(fields, { subject });
}
