import { didYouMean } from "../../base/support/text.js";
import { BUILTINS } from "../library/library.js";
import type { Scope } from "./scope.js";

/** What Impulse, Python and SQL call our functions. */
const OTHER_SPELLINGS = new Map([
  ["rolling_average", "`tumbling_mean` for back-to-back windows, as in Impulse, or `moving_mean` for sliding ones"],
  ["rolling_mean", "`tumbling_mean` for back-to-back windows, or `moving_mean` for sliding ones"],
  ["rolling_min", "`tumbling_min`"],
  ["rolling_max", "`tumbling_max`"],
  ["filter", "`min_duration`"],
  ["merge_intervals", "`merge_gaps`"],
  ["merge_overlaps", "`merge_gaps(c, 0s)`"],
  ["expand_left", "`expand(c, before: …)`"],
  ["expand_right", "`expand(c, after: …)`"],
  ["shrink_left", "`shrink(c, before: …)`"],
  ["shrink_right", "`shrink(c, after: …)`"],
  ["trapz", "`integral`, or `last_value(cumtrapz(x))` for the trapezoid sum"],
  ["avg", "`mean`"],
  ["stddev", "`std`"],
  ["log", "`ln` or `log10`"],
]);

export function functionHint(name: string, { module }: Scope): string | undefined {
  if (module.values.has(name)) return `\`${name}\` is a value: write it without brackets.`;
  const ours = OTHER_SPELLINGS.get(name);
  return ours ? `Use ${ours}.` : didYouMean(name, [...module.functions.keys(), ...BUILTINS.keys()]);
}

export function valueHint(name: string, { module, bindings }: Scope): string | undefined {
  if (module.functions.has(name) || BUILTINS.has(name)) return `\`${name}\` is a function: call it as \`${name}(…)\`.`;
  if (name === "tag" || name === "metric" || module.namespaces.has(name)) return `Name a member: \`${name}.name\`.`;
  const [alias] = [...module.namespaces].find(([, imported]) => imported.values.has(name)) ?? [];
  if (alias) return `Did you mean \`${alias}.${name}\`?`;
  return didYouMean(name, [...bindings.keys(), ...module.values.keys(), "container", "pi"]);
}
