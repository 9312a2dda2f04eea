import { remember } from "../../base/support/collections.js";
import type { Analysis } from "../../language/analysis/analyse.js";
import type { Term } from "../../language/ir/term.js";
import { hasType, TYPE } from "../../language/ir/value-type.js";
import { coversTime } from "../../language/library/views.js";
import { type Finding, foundAt } from "../../language/lint/finding.js";

/** After these, the report decides where samples start and end, and not the logger. */
const RESAMPLING = [
  "resample",
  "tumbling_mean",
  "tumbling_min",
  "tumbling_max",
  "moving_mean",
  "rate",
  "running_integral",
  "sparse",
];

const ADVICE = new Map([
  ["cumtrapz", "Use `running_integral(x, 1s)`, or resample x first."],
  ["sum", "Use `integral(x)`, which weighs by time, or resample x first."],
]);

/** `diff`, `previous` and `count` depend on the sampling too, but they get no warning, since that is their purpose. */
export function samplingDependence({ applications }: Analysis): Finding[] {
  const known = new Map<string, boolean>();
  const isResampled = (term: Term): boolean =>
    remember(known, term.key, () => {
      if (RESAMPLING.includes(term.operator)) return true;
      const signals = (term.operator === "where" ? term.args.slice(0, 1) : term.args).filter(coversTime);
      return signals.length > 0 && signals.every(isResampled);
    });
  return applications.flatMap((application) => {
    const { name, args } = application;
    const [advice, [x]] = [ADVICE.get(name), args];
    if (!advice || !x || !hasType(x, TYPE.signal) || isResampled(x) || (name === "sum" && addsUpSteps(x))) return [];
    const message = `The result of \`${name}\` depends on how often the logger took samples.`;
    return [foundAt(application, "dependsOnSampling", message, advice)];
  });
}

/** Differences add up to the same change however finely it was sampled. */
function addsUpSteps(term: Term): boolean {
  const reached = new Set([term]);
  for (const { operator, args } of reached) {
    if (["diff", "previous", "gps_distance"].includes(operator)) return true;
    for (const arg of args) reached.add(arg);
  }
  return false;
}
