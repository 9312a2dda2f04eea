import { userCallsOf } from "../../compiler/signals/optimizer/formula-facts.js";
import { kindOf, tracksOf } from "../../language/definitions/kinds.js";
import type { Definition, Step } from "../../language/ir/report.js";
import { closureOf } from "../../language/ir/track.js";

const isDefinition = (step: Step): step is Definition => "layoutHash" in step;

/** The engine's functions that a definition calls with `sql(…)`, itself or through what it uses. */
function functionsCalledBy(definition: Definition): string[] {
  const own = kindOf(definition).formulas(definition);
  const ofTracks = closureOf(tracksOf(definition)).flatMap((track) => ("of" in track ? [track.of] : []));
  return userCallsOf([...own, ...ofTracks]);
}

/**
 * The steps that most likely made their plan unit fail. Our own SQL has been checked, so the suspects are the steps that
 * call a function which the error names, or else those that call any. Of these, only the ones that the others build on
 * are given.
 */
export function suspectsAmong(steps: readonly Step[], error: string): readonly Step[] {
  const definitions = steps.filter(isDefinition);
  const words = new Set(error.toLowerCase().split(/[^\w-]+/));
  const calls = definitions.map((step) => ({ step, functions: functionsCalledBy(step) }));
  const named = calls.filter(({ functions }) =>
    functions.some((name) => words.has(name.toLowerCase().split(".").at(-1) ?? "")),
  );
  const callers = (named.length > 0 ? named : calls.filter(({ functions }) => functions.length > 0)).map(
    ({ step }) => step,
  );
  if (callers.length === 0) return definitions.length > 0 ? definitions : steps;
  const ids = new Set(callers.map(({ stepId }) => stepId));
  return callers.filter(({ stepId, uses }) => !uses.some((used) => used !== stepId && ids.has(used)));
}
