import { groupBy } from "../../../base/support/collections.js";
import type { LeftOutLine, Range, Signal } from "./database.js";

/** A signal with what the file says of its part in multiplexing. */
export interface MarkedSignal {
  readonly signal: Signal;
  /** It is marked `M`. */
  readonly isMultiplexer: boolean;
  /** The 3 of the mark `m3`. */
  readonly selectedBy: number | undefined;
  /** From `SG_MUL_VAL_`, which overrules the mark. */
  readonly conditions: { readonly multiplexer: MarkedSignal; readonly ranges: readonly Range[] }[];
}

/**
 * Hangs each multiplexed signal of a message below its multiplexer, and returns the signals that every frame holds. One
 * whose multiplexer is unclear is left out, since it would be decoded from the bits of another signal.
 */
export function arrangeSignals(all: readonly MarkedSignal[], leftOut: LeftOutLine[]): Signal[] {
  const roots = all.filter(({ selectedBy, conditions }) => selectedBy === undefined && conditions.length === 0);
  const named = new Set(all.flatMap(({ conditions }) => conditions.map(({ multiplexer }) => multiplexer)));
  const [main, ...others] = roots.filter(({ isMultiplexer }) => isMultiplexer);
  const isMainClear =
    others.length === 0 && all.every((each) => !each.isMultiplexer || each === main || named.has(each));
  const multiplexerOf = ({ conditions, selectedBy }: MarkedSignal): MarkedSignal | undefined => {
    const [first] = conditions;
    if (!first) return isMainClear && selectedBy !== undefined ? main : undefined;
    return conditions.every(({ multiplexer }) => multiplexer === first.multiplexer) ? first.multiplexer : undefined;
  };

  const below = groupBy(all, multiplexerOf);
  // A set's iterator also visits what is added meanwhile. Signals that select each other are never reached.
  const reached = new Set(roots);
  for (const multiplexer of reached) {
    for (const each of below.get(multiplexer) ?? []) {
      const { signal, conditions, selectedBy = 0 } = each;
      const ranges: Range[] =
        conditions.length > 0 ? conditions.flatMap(({ ranges }) => ranges) : [[selectedBy, selectedBy]];
      multiplexer.signal.multiplexed.push({ signal, ranges });
      reached.add(each);
    }
  }
  for (const { signal } of all.filter((each) => !reached.has(each)))
    leftOut.push({ line: signal.line, reason: `it is unclear which multiplexer selects \`${signal.name}\`` });
  return roots.map(({ signal }) => signal);
}
