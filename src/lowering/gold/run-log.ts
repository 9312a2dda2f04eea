import { CATALOGUE, type DiagnosticKind } from "../../diagnostics/catalogue.js";
import { type Check, definitionKey, definitionsOf } from "../../ir/report.js";
import * as S from "../../sql/build.js";
import type { Expr, Query, Relation, Statement } from "../../sql/tree.js";
import { toDecimal, toFraction } from "../../support/decimal.js";
import type { Lowering } from "../context.js";
import { channelKeyNames } from "../silver/channels.js";
import { channelsToRead } from "../silver/samples.js";
import { definitionsIn, keyOfRow, stagedSchema } from "./columns.js";
import { type Entity, FACTS, RUN_LOG } from "./entities.js";
import { coded, raising } from "./raise.js";

export type LogEntry =
  "error" | "warning" | "containers" | "samples" | "work" | "rows" | "coverage" | "check" | "committed";

type Fields = Partial<Record<Exclude<keyof typeof RUN_LOG, "run_id" | "logged_at" | "entry">, S.In>>;

export function logRows(entry: LogEntry | Expr, fields: Fields, clauses: S.Clauses = {}): Query {
  const given: Record<string, S.In | undefined> = {
    run_id: S.RUN_ID,
    logged_at: S.call("now"),
    entry: typeof entry === "string" ? S.text(entry) : entry,
    ...fields,
  };
  return S.select([S.mapRecord(RUN_LOG, (type, name) => S.cast(given[name] ?? S.NULL, type))], clauses);
}

export interface Finding {
  readonly kind: DiagnosticKind;
  readonly applies: S.In;
  readonly message: readonly (string | Expr)[];
}

/** A log row for each finding that applies to a row of `from`, which is read once. */
export function logFindings(findings: readonly Finding[], from: Relation, subject?: S.In): Query {
  const kinds = findings.map(({ kind }, index) => ({
    finding_number: index,
    finding_entry: S.text(CATALOGUE[kind].severity),
    finding_code: S.text(CATALOGUE[kind].code),
  }));
  const pick = (resultOf: (finding: Finding) => S.In): Expr =>
    S.cases(findings.map((finding, index) => [S.eq("finding_number", index), resultOf(finding)]));
  const fields = { subject, detail: "finding_code", log_message: pick(({ kind, message }) => coded(kind, ...message)) };
  return logRows(S.expr("finding_entry"), fields, {
    from: [from, "x"],
    joins: [S.crossJoin(S.values(kinds), "k")],
    where: pick(({ applies }) => applies),
  });
}

export const ownLog = ({ layout }: Lowering, where?: S.In): Query =>
  S.selectAll(layout.log, S.and(S.eq("run_id", S.RUN_ID), where));

const isEntry = (entry: LogEntry): Expr => S.eq("entry", S.text(entry));

export const raiseLoggedErrors = (lowering: Lowering): Statement =>
  raising("log_message", { from: ownLog(lowering, isEntry("error")) });

export function raiseVerdict(lowering: Lowering): Statement {
  const failedCheck = S.call("min", S.when(S.and(isEntry("check"), S.eq("detail", S.text("failed"))), "subject"));
  const problem = S.cases([
    [
      S.eq(S.call("count", S.when(isEntry("committed"), 1)), 0),
      coded("runIncomplete", "The run did not get to its end."),
    ],
    [S.isNotNull(failedCheck), coded("checkFailed", failedCheck, " failed.")],
  ]);
  return raising(problem, { from: ownLog(lowering) });
}

/** What this run or batch did, and the verdicts over all selected containers. */
export function measurements(lowering: Lowering): Query[] {
  const { layout, schedule } = lowering;
  const rowsIn = (entity: Entity): Query => {
    const key = keyOfRow(entity, "n");
    return logRows(
      "rows",
      { subject: key, detail: S.text(entity.name), amount: S.call("count", "*") },
      { from: [layout.staged(entity), "n"], groupBy: [key] },
    );
  };
  const written = Object.values(FACTS).filter((entity) => definitionsIn(lowering, entity).length > 0);
  const work = { subject: "definition_key", detail: "reason", amount: S.call("count", "*") };
  return [
    logRows("work", work, { from: layout.scratch("work"), groupBy: ["definition_key", "reason"] }),
    ...written.filter((entity) => entity !== FACTS.totals).map(rowsIn),
    ...(schedule.scan.channels.length > 0 ? [samplesRead(lowering)] : []),
    ...(written.includes(FACTS.totals) ? verdicts(lowering) : []),
  ];
}

/** Two selectors may find the same channel, whose samples count once. */
function samplesRead(lowering: Lowering): Query {
  const keys = ["r.container_id", ...channelKeyNames(lowering).map((key) => `r.${key}`)];
  const perChannel = S.select(
    [{ sample_count: S.divide(S.call("sum", "c.pieces"), S.call("count_distinct", "c.node")) }],
    {
      from: [lowering.layout.scratch("cells"), "c"],
      joins: [S.join(channelsToRead(lowering), "r", S.matching("r", "c", "node", "container_id"))],
      groupBy: keys,
    },
  );
  return logRows("samples", { amount: S.call("coalesce", S.call("sum", "sample_count"), 0) }, { from: perChannel });
}

/** The totals of the selected containers: the staged ones, and the stored ones of those without work. */
function currentTotals(lowering: Lowering): Query {
  const { layout, mode } = lowering;
  const staged = S.selectAll(layout.staged(FACTS.totals));
  const stored = S.select(
    Object.keys(stagedSchema(lowering, FACTS.totals)).map((name) => `g.${name}`),
    {
      from: [layout.gold(FACTS.totals.name), "g"],
      joins: [S.antiJoin(layout.scratch("work"), "w", S.matching("w", "g", "container_id", "definition_key"))],
    },
  );
  if (mode.kind === "full") return staged;
  return S.select(["t.*"], {
    from: [mode.kind === "refresh" ? staged : S.unionAll([staged, stored]), "t"],
    joins: [S.semiJoin(layout.scratch("containers"), "c", S.matching("c", "t", "container_id"))],
  });
}

function verdicts(lowering: Lowering): Query[] {
  const totals = currentTotals(lowering);
  const sums = { amount: S.call("sum", "valid_amount"), other_amount: S.call("sum", "invalid_amount") };
  const coverage = logRows(
    "coverage",
    { subject: "definition_key", ...sums },
    { from: totals, groupBy: ["definition_key"] },
  );
  const checks = definitionsOf(lowering.report.definitions, "check");
  if (checks.length === 0) return [coverage];

  // Back in whole ticks, a share exactly at the threshold passes.
  const ticks = (seconds: string): Expr =>
    S.cast(
      S.call("floor", S.add(S.multiply(seconds, S.double(lowering.settings.source.ticksPerSecond)), S.double(0.5))),
      "decimal",
    );
  const [valid, invalid] = [ticks("valid_amount"), ticks("invalid_amount")];
  const passes = (good: Expr, bad: Expr): Expr =>
    S.and(S.gt(S.add(good, bad), 0), S.ge(S.multiply(good, "share_in"), S.multiply(S.add(good, bad), "share_of")));
  const failures = S.call("count", S.when(S.not(passes(valid, invalid)), 1));
  const passed = S.when("per_container", S.eq(failures, 0), passes(S.call("sum", valid), S.call("sum", invalid)));
  const badness = S.when(
    S.gt(S.add("valid_amount", "invalid_amount"), 0),
    S.divide("invalid_amount", S.add("valid_amount", "invalid_amount")),
    S.when("per_container", 2, -1),
  );
  const fields = {
    subject: "step_id",
    detail: S.when(passed, S.text("passed"), "on_failure"),
    ...sums,
    log_message: S.call("min", S.when(S.and(S.eq("worst_rank", 1), S.gt("bad_share", 0)), "container_id")),
  };
  const ranked = S.select(
    [
      "t.*",
      "step_id",
      "share_of",
      "share_in",
      "per_container",
      "on_failure",
      { bad_share: badness, worst_rank: S.over(S.window(["t.definition_key"], [S.subtract(0, badness)]), "rank") },
    ],
    {
      from: [totals, "t"],
      joins: [S.join(S.values(checks.map(checkRow)), "d", S.matching("d", "t", "definition_key"))],
    },
  );
  return [
    coverage,
    logRows("check", fields, {
      from: ranked,
      groupBy: ["step_id", "share_of", "share_in", "per_container", "on_failure"],
    }),
  ];
}

function checkRow(check: Check): Record<string, S.In> {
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
