import { RECONCILE_PROPERTIES } from "./reconcile/properties.js";

const axis = (prefix: string, which: string): Record<string, string> => ({
  [`${prefix}bins`]: `The rising edges of ${which} bins: \`0..100 by 10\` or \`[0, 50, inf]\`.`,
  [`${prefix}label`]: `What ${which} axis is called. Default: its signal's label.`,
  [`${prefix}bins_unit`]: `The unit of ${which} axis. Default: its signal's unit.`,
});

const RESULT = { values_unit: "The unit of the results. It converts nothing." };
const BINNING = {
  closed: "Which edge belongs to a bin: `left` (the default) or `right`.",
  weight: "What a bin gets: `duration` (the default), `integral(w)`, `increase(w)` or `sum(w)`.",
  ...RESULT,
};

/** The properties of each kind of declaration, as editors describe them. */
export const PROPERTIES = {
  param: { sensitive: "Whether the value is kept out of run reports and editors." },
  signal: {
    label: "What results call this signal. Default: its name.",
    unit: "Converts nothing, and warns if the channel's own unit differs.",
    persist: "Whether it is written to gold as a calculated channel.",
    identity: "A record that identifies the calculated channel.",
    attributes: "A record that is stored with the calculated channel.",
    optional: "Whether its channels may match nothing.",
  },
  event: { attributes: "A record that is stored with the event." },
  histogram: { ...axis("", "the"), ...BINNING },
  histogram2d: { ...axis("x_", "the first"), ...axis("y_", "the second"), ...BINNING },
  stats: {
    statistics: "The reducers to apply to each input: `[min, mean, p95, max]`.",
    measures: "Numbers for each instance, by name: `{ km: integral(speed) / 3600 }`.",
    ...RESULT,
  },
  values: RESULT,
  check: {
    threshold: "The share of its time with data for which it must be true. Default: 100%.",
    per_container: "Whether it must pass in each container, rather than over all of them.",
    severity: "`error` (the default) fails the run; `warning` does not.",
  },
  reconcile: RECONCILE_PROPERTIES,
} satisfies Record<string, Readonly<Record<string, string>>>;

export const propertyNames = (kind: keyof typeof PROPERTIES): string[] => Object.keys(PROPERTIES[kind]);
