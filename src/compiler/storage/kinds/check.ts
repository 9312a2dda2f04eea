import { diagnostic } from "../../../base/diagnostics/diagnostic.js";
import { uniqueBy } from "../../../base/support/collections.js";
import { toDecimal, toFraction } from "../../../base/support/decimal.js";
import { definitionKey, sourcesOf } from "../../../language/definitions/kinds.js";
import type { Check } from "../../../language/ir/report.js";
import type { CheckValidation } from "../../../run-report/model.js";
import { lackOfData, WORST_CONTAINERS } from "../../../run-report/wording.js";
import * as S from "../../../sql/build.js";
import type { Expr, Query } from "../../../sql/tree.js";
import type { Lowering } from "../../signals/context.js";
import { logRows } from "../run-log.js";
import { COVERAGE, COVERAGE_SUMS, currentCoverage, logCoverage } from "./coverage.js";
import type { Descriptor, ReadLog, ResultRow, SqlRow, Verdict } from "./descriptor.js";
import { metricsWriter } from "./fact-rows.js";

const ticksPerSecond = ({ settings }: Lowering): number => settings.source.ticksPerSecond;

export const CHECK = {
  facts: { totals: metricsWriter(COVERAGE, ["valid_amount", "invalid_amount"], ticksPerSecond) },
  dimension: null,
  parsedSources: sourcesOf,
  runLog: { queries: [logCoverage, logVerdicts], stepMetadata: null, verdict: readVerdict },
  // The page shows a check's verdict, which it takes from the run report.
  drawing: null,
  testReading: null,
  rowTypes: null,
} satisfies Descriptor<Check>;

/** The SQL decides the verdicts, so that a script or a job fails without mda being there. */
function logVerdicts(lowering: Lowering, checks: readonly Check[]): Query[] {
  // The seconds are turned back into whole ticks, so that a share exactly at the threshold passes.
  const ticks = (seconds: string): Expr =>
    S.cast(S.call("floor", S.add(S.multiply(seconds, S.double(ticksPerSecond(lowering))), S.double(0.5))), "decimal");
  const [valid, invalid] = [ticks("valid_amount"), ticks("invalid_amount")];
  const passes = (good: Expr, bad: Expr): Expr =>
    S.and(S.gt(S.add(good, bad), 0), S.ge(S.multiply(good, "share_in"), S.multiply(S.add(good, bad), "share_of")));
  const failures = S.call("count", S.when(S.not(passes(valid, invalid)), 1));
  const passed = S.when("per_container", S.eq(failures, 0), passes(S.call("sum", valid), S.call("sum", invalid)));
  const verdict = {
    subject: "step_id",
    detail: S.when(passed, S.text("passed"), "on_failure"),
    ...COVERAGE_SUMS,
    log_message: S.call("min", S.when(S.and(S.eq("worst_rank", 1), S.gt("bad_share", 0)), "container_id")),
  };
  const worst = {
    subject: "step_id",
    detail: "container_id",
    amount: "worst_rank",
    other_amount: S.add("valid_amount", "invalid_amount"),
  };
  const from = rankedContainers(lowering, checks);
  return [
    logRows("check", verdict, { from, groupBy: ["step_id", "share_of", "share_in", "per_container", "on_failure"] }),
    logRows("worst", worst, { from, where: S.and(S.le("worst_rank", WORST_CONTAINERS), S.gt("bad_share", 0)) }),
  ];
}

/** Each check's containers, ranked by the share of their time for which it is false. */
function rankedContainers(lowering: Lowering, checks: readonly Check[]): Query {
  const seconds = S.add("valid_amount", "invalid_amount");
  // A container without data is the worst if every container must pass. Otherwise it does not count.
  const badShare = S.when(S.gt(seconds, 0), S.divide("invalid_amount", seconds), S.when("per_container", 2, -1));
  const worstFirst = S.window(["t.definition_key"], [S.subtract(0, badShare), "t.container_id"]);
  const rank = { bad_share: badShare, worst_rank: S.over(worstFirst, "row_number") };
  return S.select(["t.*", "step_id", "share_of", "share_in", "per_container", "on_failure", rank], {
    from: [currentCoverage(lowering), "t"],
    joins: [S.join(S.values(checks.map(constantsOf)), "d", S.matching("d", "t", "definition_key"))],
  });
}

/** The threshold is the exact fraction `share_of / share_in`. */
function constantsOf(check: Check): SqlRow {
  const [numerator, denominator] = toFraction(toDecimal(check.threshold));
  return {
    definition_key: definitionKey(check),
    step_id: S.text(check.stepId),
    share_of: numerator,
    share_in: denominator * 100n,
    per_container: check.perContainer,
    on_failure: S.text(check.severity === "error" ? "failed" : "warned"),
  };
}

function readVerdict(check: Check, log: ReadLog): Verdict | undefined {
  const row = log("check", check.stepId).at(-1);
  if (!row) return undefined;
  const [valid, invalid] = [Number(row.amount), Number(row.other_amount)];
  const evaluated = valid + invalid;
  const worst = worstContainers(row, log);
  const withoutData = worst.filter(({ hasData }) => !hasData).map(({ id }) => id);
  const validation: CheckValidation = {
    kind: "check",
    name: check.name,
    passed: row.detail === "passed",
    severity: check.severity,
    pass_rate: evaluated > 0 ? valid / evaluated : null,
    threshold: check.threshold / 100,
    per_container: check.perContainer,
    evaluated_seconds: evaluated,
    valid_seconds: valid,
    invalid_seconds: invalid,
    worst_containers: worst.map(({ id }) => id),
    ...(withoutData.length > 0 && { containers_without_data: withoutData }),
  };
  if (validation.passed) return { validation, diagnostics: [] };
  const kind = check.severity === "error" ? "checkFailed" : "checkWarned";
  return { validation, diagnostics: [diagnostic(kind, failureMessage(check, validation), check.span)] };
}

/** Every batch logs its own list. This is the list that was logged together with the verdict. */
function worstContainers(verdict: ResultRow, log: ReadLog): { id: string; hasData: boolean }[] {
  const rows = log("worst", String(verdict.subject)).filter(
    ({ logged_at }) => Number(logged_at) === Number(verdict.logged_at),
  );
  return uniqueBy(rows, ({ detail }) => String(detail))
    .sort((a, b) => Number(a.amount) - Number(b.amount))
    .map(({ detail, other_amount: seconds }) => ({ id: String(detail), hasData: seconds !== 0 }));
}

function failureMessage({ name, threshold, perContainer }: Check, validation: CheckValidation): string {
  const { invalid_seconds: invalid, evaluated_seconds: evaluated } = validation;
  const withoutData = validation.containers_without_data ?? [];
  const falseFor = `it is false for ${Number(invalid.toPrecision(6))} of ${Number(evaluated.toPrecision(6))} s`;
  const causes = [withoutData.length > 0 && `it has ${lackOfData(withoutData)}`, invalid > 0 && falseFor];
  const finding = evaluated > 0 ? causes.filter(Boolean).join(", and ") || falseFor : "it has no data";
  const withData = validation.worst_containers.filter((id) => !withoutData.includes(id));
  const opening = withoutData.length > 0 ? "Of the others, the" : "The";
  const worst = ` ${opening} worst container${withData.length > 1 ? "s are" : " is"} ${withData.join(", ")}.`;
  const demand = `${threshold}%${perContainer ? " in every container" : ""}`;
  return `The check \`${name}\` needs ${demand}, but ${finding}.${withData.length > 0 ? worst : ""}`;
}
