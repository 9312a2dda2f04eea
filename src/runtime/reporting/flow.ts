import { groupBy, unique, uniqueBy } from "../../base/support/collections.js";
import { storedOperators } from "../../compiler/signals/inlining.js";
import { rowsOf } from "../../compiler/signals/optimizer/operators.js";
import { type Entity, FACTS } from "../../compiler/storage/entities.js";
import { hasRowsIn } from "../../compiler/storage/entity.js";
import { summaryTableName } from "../../compiler/storage/summaries/table.js";
import { sourcesOf } from "../../language/definitions/kinds.js";
import { type Definition, type Signal, stepsOf } from "../../language/ir/report.js";
import { describeSelector, type Track } from "../../language/ir/track.js";
import type { Artifact, RunReport } from "../../run-report/model.js";
import type { Observed } from "./observed.js";

// How data flowed: from silver through the steps, and into tables.

export function artifactsOf(observed: Observed): Artifact[] {
  const { units, reconciled } = observed.record;
  const table = (producer: string, consumer: string, strategy: Artifact["strategy"]): Artifact => ({
    producer,
    consumer,
    strategy,
    materialized: true,
    reused: false,
  });
  const committed = units.filter((unit) => unit.phase === "commit" && observed.isDone(unit));
  const layout = observed.record.prepared?.lowering.layout;
  return [
    ...handOvers(observed),
    ...committed.flatMap(({ id, tables = [] }) =>
      tables.flatMap((name) => (layout ? table(id, layout.gold(name).name.join("."), "gold_table") : [])),
    ),
    ...reconciled.tables
      .filter(({ unitId }) => observed.record.outcomes.get(unitId)?.status === "succeeded")
      .map(({ unitId, name }) => table(unitId, name, "result_table")),
  ];
}

/** The track that other steps read when they name this step, if there is one. */
function trackOf(step: Signal | Definition): Track | undefined {
  if (!("kind" in step)) return step.term.formula.kind === "input" ? step.term.formula.track : undefined;
  switch (step.kind) {
    case "event":
      return step.instances;
    case "histogram":
    case "histogram2d":
    case "stats":
    case "values":
    case "channel":
    case "summary":
    case "check":
    case "instance_check":
      return undefined;
  }
}

/** A step hands its result over in a scratch table if a timeline level stores it. All else counts as inlined. */
function handOvers(observed: Observed): Artifact[] {
  const { project, prepared, units } = observed.record;
  const stored = prepared && storedOperators(prepared.lowering, units);
  const schedule = prepared?.lowering.schedule;
  const steps = new Map(stepsOf(project.report).map((step) => [step.stepId, step]));
  const signals = new Map(project.report.signals.map((signal) => [signal.stepId, signal]));
  const edges = [...steps.values()]
    .filter(({ stepId }) => observed.unitsOf(stepId).some((unit) => observed.isDone(unit)))
    .flatMap((consumer) => {
      const needed = "kind" in consumer && new Set(schedule?.tracksFor(consumer).map(({ key }) => key));
      return unique(consumer.uses)
        .filter((producer) => producer !== consumer.stepId)
        .map((producer) => {
          const step = signals.get(producer) ?? steps.get(producer);
          const track = step && trackOf(step);
          const provider =
            track && (!needed || needed.has(track.key)) ? schedule?.providerOf(rowsOf(track)) : undefined;
          return {
            producer,
            consumer: consumer.stepId,
            materialized: provider?.kind === "timeline_level" && stored?.has(provider) === true,
          };
        });
    });
  const consumers = groupBy(edges, ({ producer }) => producer);
  return edges.map(({ producer, consumer, materialized }) => ({
    producer,
    consumer,
    strategy: materialized ? "scratch_table" : "inlined",
    materialized,
    reused: (consumers.get(producer)?.length ?? 0) > 1,
  }));
}

function nameOfSource(track: Track): string[] {
  if (track.kind === "attribute") return [`${track.attribute.source}.${track.attribute.name}`];
  return track.kind === "channel" ? [describeSelector(track.selector)] : [];
}

export function lineageOf(observed: Observed): RunReport["lineage"] {
  const { project, prepared, reconciled } = observed.record;
  const tablesOf = (definition: Definition): string[] =>
    [
      ...Object.values<Entity>(FACTS).flatMap((entity) => (hasRowsIn(definition, entity) ? entity.name : [])),
      ...(definition.kind === "summary" ? [summaryTableName(definition)] : []),
    ].flatMap((name) => prepared?.lowering.layout.gold(name).name.join(".") ?? []);
  const around = (stepId: string, sources: readonly string[], sinks: readonly string[]): RunReport["lineage"] => [
    ...sources.filter((from) => from !== stepId).map((from) => ({ from, to: stepId })),
    ...sinks.map((to) => ({ from: stepId, to })),
  ];
  const ofSignals = stepsOf(project.report).flatMap((step) => {
    if ("kind" in step)
      return around(step.stepId, [...sourcesOf(step).flatMap(nameOfSource), ...step.uses], tablesOf(step));
    const track = trackOf(step);
    return around(step.stepId, [...(track ? nameOfSource(track) : []), ...step.uses], []);
  });
  const ofReconciliations = reconciled.results.flatMap(({ step: { stepId }, observations, validation }) => {
    const units = observed.unitsOf(stepId).map(({ id }) => id);
    return around(
      stepId,
      validation ? [validation.source, validation.target] : observations.map(({ table }) => table),
      reconciled.tables.filter(({ unitId }) => units.includes(unitId)).map(({ name }) => name),
    );
  });
  return uniqueBy([...ofSignals, ...ofReconciliations], (edge) => JSON.stringify(edge));
}
