import { plural } from "../base/support/text.js";
import type { RunReport, StepReport, Validation } from "./model.js";

// What the text summary and the page both say.

export const count = (value: number | null): string => value?.toLocaleString("en-US") ?? "";
export const spaced = (word: string): string => word.replaceAll("_", " ");

/** Never rounded to 100%, which a failed check must not show. */
export function percent(share: number, digits = 6): string {
  const rounded = Number((share * 100).toPrecision(digits));
  return rounded === 100 && share < 1 ? `over ${100 - 10 ** (2 - digits)}%` : `${rounded}%`;
}

export function duration(seconds: number | null): string {
  if (seconds === null) return "";
  if (seconds > 0 && seconds < 0.095) return `${Number((seconds * 1000).toPrecision(2))} ms`;
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  const minutes = Math.round(seconds / 60);
  return `${count(Math.floor(minutes / 60))} h ${minutes % 60} min`;
}

/** Such as `incremental run on spark`. A run that failed before its mode was settled names none. */
export function kindOfRun({ metadata, state_transitions }: RunReport): string {
  const mode = metadata.dry_run ? "dry" : state_transitions[0]?.effective_mode;
  return `${mode ? `${mode} run ` : ""}on ${metadata.engine}`;
}

/** 0 unless it is a histogram with some weight outside. Negative weights have no share. */
export const shareOutsideBins = ({ metadata }: StepReport): number =>
  shareOutside(metadata.inside_bins, metadata.outside_bins);

export function shareOutside(inside: number | null | undefined, outside: number | null | undefined): number {
  return typeof inside === "number" && inside >= 0 && outside && outside > 0 ? outside / (inside + outside) : 0;
}

export function remark(step: StepReport): string {
  const outside = shareOutsideBins(step);
  const attempts = step.attempts > 1 && plural(step.attempts, "attempt");
  return [step.reason, outside > 0 && `${percent(outside, 2)} outside the bins`, attempts].filter(Boolean).join("; ");
}

/** Of a long report, first what went wrong, then what was stored. */
export function mostTelling(steps: readonly StepReport[], limit: number): readonly StepReport[] {
  const rank = (step: StepReport): number =>
    step.error_message ? 0 : step.implementation.strategy === "inlined" ? 2 : 1;
  return steps.length <= limit ? steps : steps.toSorted((a, b) => rank(a) - rank(b)).slice(0, limit);
}

export const verdictOf = ({ passed, severity }: Validation): "passed" | "failed" | "warned" =>
  passed ? "passed" : severity === "error" ? "failed" : "warned";

const MOST_NAMED = 10;

function listed(items: readonly string[]): string {
  const more = items.length - MOST_NAMED;
  return `${items.slice(0, MOST_NAMED).join(", ")}${more > 0 ? ` and ${count(more)} more` : ""}`;
}

type Metrics = (Validation & { kind: "reconciliation" })["metrics"];
type Differences = Partial<Record<"missing_in_source" | "missing_in_target" | "mismatch", number | null>> &
  Partial<Pick<Metrics, "threshold_mismatch" | "duplicate_keys">>;

/** The kinds of difference that were looked for, by what they are called. */
export function differencesOf(counts: Differences): [label: string, count: number][] {
  const all = {
    "missing in target": counts.missing_in_target,
    "missing in source": counts.missing_in_source,
    mismatched: counts.mismatch,
    "outside tolerance": counts.threshold_mismatch,
    "with a duplicate key": counts.duplicate_keys,
  };
  return Object.entries(all).flatMap(([label, found]) => (typeof found === "number" ? [[label, found]] : []));
}

const faultsIn = (counts: Differences): string[] =>
  differencesOf(counts).flatMap(([label, found]) => (found > 0 ? [`${count(found)} ${label}`] : []));

/** What lies behind a reconciliation's counts: the columns, the schema and the rules at fault. */
export function causesOf({ columns, schema, aggregates }: Metrics): string[] {
  const atFault = Object.entries(columns ?? {})
    .filter(([, pairs]) => pairs > 0)
    .sort(([, a], [, b]) => b - a);
  const misfits = (schema?.columns ?? [])
    .filter(({ compatible }) => !compatible)
    .map((each) => `schema: ${each.source_column ?? each.target_column}: ${each.reason ?? "incompatible"}`);
  const rules = (aggregates ?? [])
    .filter(({ passed }) => !passed)
    .map((rule) => `${rule.rule}: of ${plural(rule.groups, "group")}, ${faultsIn(rule).join(", ")}`);
  const capped = (lines: string[]): string[] =>
    lines.length > MOST_NAMED
      ? [...lines.slice(0, MOST_NAMED), `… and ${count(lines.length - MOST_NAMED)} more`]
      : lines;
  return [
    ...(atFault.length > 0 ? [`columns: ${listed(atFault.map(([name, pairs]) => `${name} (${count(pairs)})`))}`] : []),
    ...capped(misfits),
    ...capped(rules),
  ];
}

/** How many of a check's worst containers a run records. */
export const WORST_CONTAINERS = 5;

/** Only the worst containers are recorded, so a full list may be incomplete. */
export function lackOfData(containers: readonly string[]): string {
  const more = containers.length >= WORST_CONTAINERS ? " and perhaps more" : "";
  return `no data in container${containers.length > 1 ? "s" : ""} ${containers.join(", ")}${more}`;
}

/** The figures that a verdict rests on, in one line. */
export function evidenceOf(validation: Validation): string {
  if (validation.kind === "check") {
    const { pass_rate: rate, threshold, per_container, containers_without_data: withoutData } = validation;
    const found = rate === null ? "no data" : `true for ${percent(rate)} of the time`;
    const lack = rate !== null && withoutData ? `${lackOfData(withoutData)}; elsewhere ` : "";
    return `${lack}${found}, needs ${percent(threshold)}${per_container ? " in every container" : ""}`;
  }
  const { source_rows: source, target_rows: target, schema, aggregates } = validation.metrics;
  const holding = (aggregates ?? []).filter(({ passed }) => passed).length;
  const parts = [
    source !== null && target !== null && `${plural(source, "source row")}, ${plural(target, "target row")}`,
    faultsIn(validation.metrics).join(", "),
    schema && `schema ${schema.passed ? "compatible" : "incompatible"}`,
    aggregates?.length && `${holding} of ${plural(aggregates.length, "aggregate rule")} passed`,
  ];
  return parts.filter(Boolean).join("; ");
}
