import { fail } from "../../base/diagnostics/diagnostic.js";
import { at } from "../../base/support/collections.js";
import { asNumber } from "../ir/formula.js";
import { type Canonical, canonicalNumbers, storedHash } from "../ir/hash.js";
import { labelsIfCoded } from "../ir/labels.js";
import type { SummaryKey } from "../ir/summary.js";
import type { Term } from "../ir/term.js";
import { ignoringBounds } from "../ir/track.js";
import { describeType, hasType, TYPE } from "../ir/value-type.js";
import { STRETCHES } from "../library/builtin.js";
import { ONLY_OUTERMOST } from "../library/library.js";
import { binEdgesIn } from "../library/lists.js";
import { readAsKey } from "../library/sources.js";

/** Reads one entry of `by`. Gives the key, and the form in which it enters the summary's hash. */
export function keyOf(name: string, term: Term): [SummaryKey, Canonical] {
  if (term.needsPooling) fail("wrongType", "A key cannot be a figure of a whole group.", undefined, ONLY_OUTERMOST);
  if (term.operator === "bin") {
    const x = at(term.args, 0);
    const closed = term.options.get("closed")?.constant === "right" ? "right" : "left";
    const bins = { edges: binEdgesIn(at(term.args, 1)), closed } as const;
    if (hasType(x, TYPE.signal)) {
      const form = [x.hash, closed, canonicalNumbers(bins.edges)];
      return [{ name, varies: true, column: "bin", value: ignoringBounds(x.formula), ...bins }, form];
    }
    // Gold stores the container's value itself, so other edges cost no samples.
    return [{ name, varies: false, column: "bin", value: x.formula, hash: hashOf(x), bins }, x.hash];
  }
  if (hasType(term, ...STRETCHES)) {
    const value = ignoringBounds(asNumber(term.formula));
    return [{ name, varies: true, column: "boolean", value, edges: [0, 1, 2], closed: "left" }, term.hash];
  }
  const labels = labelsIfCoded(term);
  if (hasType(term, TYPE.textSignal)) {
    const bins = { edges: [-Infinity, Infinity], closed: "left", isExact: true } as const;
    return [{ name, varies: true, column: "text", labels, value: ignoringBounds(term.formula), ...bins }, term.hash];
  }
  return [
    { name, varies: false, labels, column: columnOf(term), value: asNumber(readAsKey(term)), hash: hashOf(term) },
    term.hash,
  ];
}

const hashOf = ({ hash }: Term): bigint => storedHash("key", hash);

function columnOf(term: Term): SummaryKey["column"] {
  if (hasType(term, TYPE.attribute)) return term.operator === "metric" ? "metric" : "text";
  if (hasType(term, TYPE.text)) return "text";
  if (hasType(term, TYPE.boolean)) return "boolean";
  if (hasType(term, TYPE.number)) return "number";
  const message = `A key must be a per-container value, a condition, a text signal or a \`bin(…)\`, but this is ${describeType(term.type)}.`;
  return fail(
    "wrongType",
    message,
    undefined,
    hasType(term, TYPE.signal) ? "Write `bin(x, 0..100 by 10)`." : undefined,
  );
}
