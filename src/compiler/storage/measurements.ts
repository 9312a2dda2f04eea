import { toDecimal, toFraction } from "../../base/support/decimal.js";
import { definitionKey } from "../../language/definitions/kinds.js";
import { type Check, definitionsOf } from "../../language/ir/report.js";
import * as S from "../../sql/build.js";
import type { Expr, Join, Query } from "../../sql/tree.js";
import { channelCells } from "../signals/compute/read.js";
import type { Lowering } from "../signals/context.js";
import { channelKeyNames } from "../signals/silver/channels.js";
import { channelsToRead } from "../signals/silver/samples.js";
import { definitionsIn, keyOfRow, stagedSchema } from "./columns.js";
import { type Entity, FACTS } from "./entities.js";
import { selectorRows } from "./findings.js";
import { overflowFindings } from "./overflow-findings.js";
import { logRows } from "./run-log.js";
import { needs } from "./work-list.js";

const WORST_CONTAINERS = 5;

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
  // The work list of a partial commit also holds the definitions that are withheld.
  const isOwn = S.isIn("definition_key", lowering.report.definitions.map(definitionKey));
  return [
    logRows("work", work, { from: layout.scratch("work"), where: isOwn, groupBy: ["definition_key", "reason"] }),
    ...written.filter((entity) => entity !== FACTS.totals).map(rowsIn),
    ...(schedule.channels.length > 0 ? samplesRead(lowering) : []),
    ...(lowering.report.channels.length > 0 ? [channelsFound(lowering)] : []),
    ...(written.includes(FACTS.totals) ? verdicts(lowering) : []),
    ...overflowFindings(lowering),
  ];
}

function channelsFound(lowering: Lowering): Query {
  return logRows(
    "channel",
    { subject: "s.selector_key", amount: S.call("count", "r.container_id") },
    {
      from: [selectorRows(lowering), "s"],
      joins: [S.leftJoin(lowering.layout.scratch("channels"), "r", S.matching("r", "s", "node"))],
      groupBy: ["s.selector_key"],
    },
  );
}

/** In all, and for each definition. Two selectors may find the same channel, whose samples count once. */
function samplesRead(lowering: Lowering): Query[] {
  const { layout } = lowering;
  const perChannel = (owner: string[], ...joins: Join[]): Query =>
    S.select([...owner, { sample_count: S.divide(S.call("sum", "c.pieces"), S.call("count_distinct", "c.node")) }], {
      from: [channelCells(lowering), "c"],
      joins: [S.join(channelsToRead(lowering), "r", S.matching("r", "c", "node", "container_id")), ...joins],
      groupBy: [...owner, "r.container_id", ...channelKeyNames(lowering).map((key) => `r.${key}`)],
    });
  const amount = S.call("coalesce", S.call("sum", "sample_count"), 0);
  const computed = perChannel(
    ["n.definition_key"],
    S.join(needs(lowering), "n", S.matching("n", "c", "node")),
    S.semiJoin(
      layout.scratch("work"),
      "w",
      S.matching("w", "c", "container_id"),
      S.matching("w", "n", "definition_key"),
      S.isNull("w.copy_from"),
    ),
  );
  return [
    logRows("samples", { amount }, { from: perChannel([]) }),
    logRows("samples", { subject: "definition_key", amount }, { from: computed, groupBy: ["definition_key"] }),
  ];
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
  const worstFirst = S.window(["t.definition_key"], [S.subtract(0, badness), "t.container_id"]);
  const ranked = S.select(
    [
      "t.*",
      "step_id",
      "share_of",
      "share_in",
      "per_container",
      "on_failure",
      { bad_share: badness, worst_rank: S.over(worstFirst, "row_number") },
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
    logRows(
      "worst",
      {
        subject: "step_id",
        detail: "container_id",
        amount: "worst_rank",
        other_amount: S.add("valid_amount", "invalid_amount"),
      },
      { from: ranked, where: S.and(S.le("worst_rank", WORST_CONTAINERS), S.gt("bad_share", 0)) },
    ),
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
