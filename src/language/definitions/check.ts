import { fail } from "../../base/diagnostics/diagnostic.js";
import { flagProperty } from "../analysis/properties.js";
import type { Placed } from "../analysis/scope.js";
import { apply, input, inputsOf, orElse, when } from "../ir/formula.js";
import type { Check } from "../ir/report.js";
import { ALWAYS, reduce } from "../ir/track.js";
import { TYPE } from "../ir/value-type.js";
import { STRETCHES } from "../library/builtin.js";
import { overSpan } from "../library/views.js";
import type { DefinitionKind } from "./definition-kind.js";

const SEVERITIES = ["error", "warning"] as const;

/** `check name = condition` */
export const CHECK: DefinitionKind<Check, Placed<"check">> = {
  kind: "check",
  syntax: { keyword: "check", inputs: "none", eventWord: undefined },
  properties: {
    threshold: { description: "The share of its time with data for which it must be true. Default: 100%." },
    per_container: flagProperty("Whether it must pass in each container, rather than over all of them."),
    severity: { description: "`error` (the default) fails the run; `warning` does not.", words: SEVERITIES },
  },
  idFamily: 4n,
  stepPrefix: "check",
  analyse(context, placed, naming) {
    const term = context.evaluateAs(placed.declaration.value, placed.scope, [...STRETCHES, TYPE.boolean], "A check");
    const properties = context.propertiesOf(placed, CHECK.properties);
    const threshold = Number(properties.constant("threshold", TYPE.percentage)?.constant ?? 100);
    if (threshold < 0 || threshold > 100) {
      fail("invalidValue", "A threshold lies between 0% and 100%.", properties.spanOf("threshold"));
    }
    const ticksTrueAndFalse = context.memo.of(["check", term.key], () => {
      const holds = overSpan(term);
      return [holds, apply("not", holds)].map((truth) => orElse(input(reduce(when(truth, 1), ALWAYS, "ticks")), 0));
    });
    return {
      // Every run draws the verdict anew from the stored times, so the threshold is no part of the hash.
      ...context.identify(CHECK, naming, { expression: term.hash }),
      metrics: ticksTrueAndFalse,
      threshold,
      perContainer: properties.flag("per_container"),
      severity: properties.word("severity", SEVERITIES),
    };
  },
  tracks: ({ metrics }) => inputsOf(...metrics),
  formulas: ({ metrics }) => metrics,
  event: () => undefined,
  // One condition may be a warning at one threshold, and an error at another.
  settingsOutsideHash: ({ threshold, perContainer, severity }) => [threshold, perContainer, severity],
  resultUnit: () => null,
  test: undefined,
};
