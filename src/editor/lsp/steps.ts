import type { Span } from "../../base/diagnostics/source.js";
import { groupBy, unique } from "../../base/support/collections.js";
import type { PlanUnit } from "../../compiler/plan/plan.js";
import { planReport } from "../../compiler/plan/plan-report.js";
import { savedSnapshot } from "../../compiler/snapshot/saved-snapshot.js";
import { assumedSnapshot } from "../../compiler/snapshot/snapshot.js";
import type { Analysis } from "../../language/analysis/analyse.js";
import { kindOf, tracksOf } from "../../language/definitions/kinds.js";
import { type Definition, type Step, stepsOf } from "../../language/ir/report.js";
import { closureOf } from "../../language/ir/track.js";
import type { Dialect } from "../../sql/dialects.js";

/** The steps that a declaration makes: one, or one for each pass of its loops. */
export function stepsNamedAt({ report }: Analysis, name: Span): Step[] {
  return [...stepsOf(report), ...report.reconciliations].filter(({ span }) => span === name);
}

/** A stored step itself. A signal is computed wherever it is used, so for one, the definitions that use it. */
export function definitionsFor({ report }: Analysis, { stepId }: Step): Definition[] {
  const own = report.definitions.filter((each) => each.stepId === stepId);
  const uses = stepsOf(report).flatMap((user) => user.uses.map((used) => ({ used, user: user.stepId })));
  const users = groupBy(uses, ({ used }) => used);
  const reached = new Set([stepId]);
  if (stepId.startsWith("signal:"))
    for (const id of reached) for (const { user } of users.get(id) ?? []) reached.add(user);
  return unique([...own, ...report.definitions.filter((each) => reached.has(each.stepId))]);
}

/** The plan of these definitions alone. A unit's name does not depend on what else the report holds. */
export function unitsOf(analysis: Analysis, wanted: readonly Definition[], dialect: Dialect): readonly PlanUnit[] {
  const { settings } = analysis.input;
  const definitions = unique(wanted.flatMap((each) => [kindOf(each).event(each) ?? each, each]));
  const read = new Set(closureOf(definitions.flatMap(tracksOf)).map(({ key }) => key));
  const channels = analysis.report.channels.filter(({ track }) => read.has(track.key));
  const report = { ...analysis.report, definitions, channels, reconciliations: [] };
  const snapshot = savedSnapshot(settings, dialect) ?? assumedSnapshot(settings.source.location, dialect);
  const target = { kind: "script", dialect, isIncremental: false } as const;
  return planReport({ report, settings, warnings: [] }, { silver: snapshot, sides: [] }, target).units;
}
