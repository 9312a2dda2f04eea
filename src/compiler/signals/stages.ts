import { at, groupBy, present, unique } from "../../base/support/collections.js";
import type { Query } from "../../sql/tree.js";
import { stage, type UnitDraft, type Units } from "../plan/units.js";
import { definitionsIn } from "../storage/columns.js";
import { FACTS } from "../storage/entities.js";
import { stagedFacts } from "../storage/facts.js";
import { measurements } from "../storage/measurements.js";
import { recordingFindings } from "../storage/run-log.js";
import { sampleFindings } from "../storage/sample-findings.js";
import { stageSummaries } from "../storage/summaries/statements.js";
import { inputsToRead, storedInputs, workList } from "../storage/work-list.js";
import { queryOf } from "./compute/operator-query.js";
import type { Lowering } from "./context.js";
import { withResultsInlined } from "./inlining.js";
import { CHANNEL_SUMMARIES, type Operator } from "./optimizer/operators.js";
import { resultTable } from "./results.js";
import { resolvedChannels } from "./silver/channels.js";
import { selectedContainers } from "./silver/containers.js";
import { feedsCommit } from "./storing.js";

/**
 * Adds the plan units of the stage phase, which compute the new rows of each fact table. They follow the guard. The
 * result has the query of each table whose commit computes its rows itself, by the table's name.
 */
export function addStages(lowering: Lowering, units: Units): Map<string, Query> {
  const later = [...computingUnits(lowering), ...factUnits(lowering)];
  const drafts = [...workListUnits(lowering), ...later.map((draft) => ({ ...draft, after: ["work_list"] }))];
  const unstaged = new Map<string, Query>();
  for (const draft of withResultsInlined(lowering, drafts, measurements(lowering))) {
    const { entity, statements } = draft;
    const sql = statements[0]?.sql;
    if (entity && statements.length === 1 && sql?.kind === "createTableAs" && feedsCommit(lowering, sql.query)) {
      unstaged.set(entity.name, sql.query);
      const reason = `All that ${entity.name} needs is computed by now. Its commit puts the rows together.`;
      units.add({ ...draft, reason, statements: [], handsOn: sql.query });
    } else units.add(draft);
  }
  return unstaged;
}

function workListUnits(lowering: Lowering): UnitDraft[] {
  const { layout, mode } = lowering;
  const inputs = storedInputs(lowering);
  const sources: UnitDraft = {
    id: "sources",
    phase: "stage",
    strategy: "bookkeeping",
    reason: "Selectors are resolved on the small tables, and their ids then prune the samples.",
    after: ["guard"],
    once: true,
    statements: [
      stage("The selected containers", inputs.containers, selectedContainers(lowering)),
      stage(
        "The channel that each selector finds in each container",
        inputs.channels,
        resolvedChannels(lowering, inputs.containers),
      ),
    ],
  };
  const narrowing =
    mode.kind === "incremental"
      ? [stage("The channels that have to be read", layout.scratch("inputs"), inputsToRead(lowering))]
      : [];
  const work: UnitDraft = {
    id: "work_list",
    role: "work_list",
    phase: "stage",
    strategy: "bookkeeping",
    after: ["sources"],
    ...(mode.kind === "full"
      ? { reason: "A full run computes every definition for every container, so it needs no list.", statements: [] }
      : {
          reason: "Decides which definition is computed for which container.",
          statements: [stage("The work list", layout.scratch("work"), workList(lowering, inputs)), ...narrowing],
        }),
  };
  return [sources, work];
}

/** The operators' plan units. The samples are inspected as soon as they have been summarised. */
function computingUnits(lowering: Lowering): UnitDraft[] {
  const { schedule } = lowering;
  const groups = groupBy(schedule.operators, ({ planUnit }) => planUnit.id);
  const summarising = schedule.providerOf(CHANNEL_SUMMARIES)?.planUnit.id;
  return [
    // A report that reads only points has no scan to wait for.
    ...(summarising ? [] : inspectionUnit(lowering)),
    ...[...groups].flatMap(([id, operators]) => [
      ...operatorUnit(lowering, operators),
      ...(id === summarising ? inspectionUnit(lowering) : []),
    ]),
  ];
}

/** The list is empty if none of the operators has a query. */
function operatorUnit(lowering: Lowering, operators: readonly Operator[]): UnitDraft[] {
  const statements = operators.flatMap((operator) => {
    const query = queryOf(lowering, operator);
    return query ? [stage(operator.purpose, resultTable(lowering, operator), query)] : [];
  });
  if (statements.length === 0) return [];
  const byStepId = new Map(lowering.report.definitions.map((definition) => [definition.stepId, definition]));
  const definitions = unique(operators.flatMap(({ serves }) => serves)).map((stepId) => present(byStepId.get(stepId)));
  return [{ ...at(operators, 0).planUnit, phase: "stage", definitions, statements }];
}

function inspectionUnit(lowering: Lowering): UnitDraft[] {
  const query = sampleFindings(lowering);
  if (!query) return [];
  return [
    {
      id: "inspect_samples",
      role: "inspection",
      phase: "stage",
      strategy: "bookkeeping",
      reason: "Samples that contradict the time unit stop the run before gold changes.",
      statements: recordingFindings(lowering, "Record findings about the samples", query),
    },
  ];
}

function factUnits(lowering: Lowering): UnitDraft[] {
  return Object.values(FACTS).flatMap((entity): UnitDraft[] => {
    const definitions = definitionsIn(lowering, entity);
    if (definitions.length === 0) return [];
    return [
      {
        id: `stage_${entity.name}`,
        phase: "stage",
        strategy: "facts",
        entity,
        reason: `These steps write to ${entity.name}, which changes in one transaction.`,
        definitions,
        statements: [
          stage(`The new rows of ${entity.name}`, lowering.layout.staged(entity), stagedFacts(lowering, entity)),
          ...stageSummaries(lowering, definitions),
        ],
      },
    ];
  });
}
