import { groupBy, remember, uniqueBy } from "../../../../base/support/collections.js";
import { apply, type Formula, input, requiredInputs } from "../../../../language/ir/formula.js";
import { runs } from "../../../../language/ir/track.js";
import { needsAnInput, userCallsOf } from "../formula-facts.js";
import type { Rule } from "../graph-draft.js";
import { type Consumer, isHistogram } from "../operators.js";
import { combinesSamples, usesOf } from "../uses.js";

/**
 * A state is a formula of several channels that chooses among constants, such as a gear found from the ratio of two
 * speeds. It changes far less often than its channels. So if several consumers read one, its stretches are computed
 * once, and they read those.
 */
export const sharedStates: Rule = (graph, { sharedStates: isOn = true }) => {
  if (!isOn) return;
  const readings = [...graph.openTracks, ...graph.openHistograms].flatMap((consumer) =>
    statesNeededBy(consumer).map((state) => ({ consumer, state })),
  );
  const shared = [...groupBy(readings, ({ state }) => state.key).values()].filter(({ length }) => length > 1).flat();
  graph.addTracksFor(shared.map(({ consumer, state }) => ({ consumer, track: runs(state) })));
  for (const [consumer, own] of groupBy(shared, (reading) => reading.consumer)) {
    const keys = new Set(own.map(({ state }) => state.key));
    graph.rewrite(withFormulas(consumer, (formula) => withStretchesOf(keys, formula)));
  }
};

/** The states without which the consumer has no data. A consumer that sees the bounds of samples has none. */
function statesNeededBy(consumer: Consumer): Formula[] {
  const formulas = usesOf(consumer).map(({ value }) => value);
  if (userCallsOf(formulas).length > 0) return [];
  const isItself = (state: Formula): boolean => !isHistogram(consumer) && consumer.key === runs(state).key;
  const isNeeded = (state: Formula): boolean =>
    formulas.some((formula) => requiredInputs(withStretchesOf(new Set([state.key]), formula)).has(runs(state).key));
  return statesIn(formulas).filter((state) => !isItself(state) && isNeeded(state));
}

/** The outermost states within these formulas. */
function statesIn(roots: readonly Formula[]): Formula[] {
  const states: Formula[] = [];
  const formulas = new Set(roots);
  for (const formula of formulas) {
    if (formula.kind !== "apply") continue;
    if (choosesAmongNumbers(formula) && combinesSamples(formula) && needsAnInput(formula)) states.push(formula);
    else for (const arg of formula.args) formulas.add(arg);
  }
  return uniqueBy(states, ({ key }) => key);
}

function choosesAmongNumbers(formula: Formula): boolean {
  if (formula.kind === "constant") return formula.type === "number";
  return formula.kind === "apply" && formula.operator === "if" && formula.args.slice(1).every(choosesAmongNumbers);
}

/** The formula, reading the stretches of each of the states that have these keys. */
function withStretchesOf(keys: ReadonlySet<string>, root: Formula): Formula {
  const cache = new Map<string, Formula>();
  const visit = (formula: Formula): Formula => {
    if (keys.has(formula.key)) return input(runs(formula));
    if (formula.kind !== "apply") return formula;
    return remember(cache, formula.key, () => apply(formula.operator, ...formula.args.map(visit)));
  };
  return visit(root);
}

function withFormulas(consumer: Consumer, change: (formula: Formula) => Formula): Consumer {
  if (!isHistogram(consumer)) return "of" in consumer ? { ...consumer, of: change(consumer.of) } : consumer;
  const { axes, weight } = consumer;
  return {
    ...consumer,
    axes: axes.map((axis) => ({ ...axis, value: change(axis.value) })),
    weight: { ...weight, value: change(weight.value) },
  };
}
