import * as S from "../sql/build.js";
import type { Statement, Table } from "../sql/tree.js";
import type { Lowering } from "./context.js";
import { definitionsIn, storedSchema, typesOf } from "./gold/columns.js";
import {
  type CommitOptions,
  commitDimension,
  commitFacts,
  commitMeasurements,
  forgetState,
  recordState,
} from "./gold/commit.js";
import { measurementRows } from "./gold/dimensions.js";
import {
  DIMENSIONS,
  ENTITIES,
  type Entity,
  FACTS,
  MEASUREMENTS,
  PUBLIC_TABLES,
  RUN_LOG,
  STATE,
} from "./gold/entities.js";
import { assumptionFindings, sourceFindings } from "./gold/findings.js";
import {
  assertLease,
  checkLease,
  createLease,
  finishRebuild,
  freeingLease,
  refuseForeignRows,
  takeLease,
} from "./gold/lease.js";
import { logRows, measurements, ownLog, raiseLoggedErrors, raiseVerdict } from "./gold/run-log.js";
import type { Plan, PlannedStatement, Unit } from "./plan.js";
import { selectedContainers } from "./silver/containers.js";
import { addStages } from "./stages.js";
import { Units } from "./units.js";

export interface PlanOptions extends Partial<CommitOptions> {
  /** Who the lease row says is running. */
  readonly holder?: string;
  /** The gold tables that exist though no run has claimed them, if that is known. */
  readonly unclaimedTables?: readonly string[];
}

/** The plan's four phases: guard, stage, commit, finalise. A dry run has no commit, and takes no lease. */
export function lower(lowering: Lowering, options: PlanOptions = {}): Plan {
  const { layout, report } = lowering;
  const commit = { rebuild: options.rebuild ?? false, measurementColumns: options.measurementColumns };
  const units = new Units(report);
  addStages(lowering, units);
  if (!layout.dryRunId) addCommits(lowering, units, commit);
  addRecord(lowering, units, commit);
  addFinalise(lowering, units);
  const pendingContainers = S.select([{ containers: S.call("count_distinct", "container_id") }], {
    from: layout.scratch("work"),
    where: S.isNull("copy_from"),
  });
  // The guard is built last, when every column that the plan relies on is known.
  return { units: [guard(lowering, options), ...units.all], pendingContainers, log: ownLog(lowering) };
}

const creating = (table: Table, schema: S.Schema): Statement => ({
  kind: "createTable",
  table,
  columns: Object.entries(schema),
});

function guard(lowering: Lowering, { holder, unclaimedTables, rebuild = false }: PlanOptions): Unit {
  const { layout, silver } = lowering;
  const isReal = !layout.dryRunId;
  const findings = sourceFindings(lowering);
  const recording = (purpose: string, query: typeof findings): PlannedStatement[] => [
    { purpose, sql: { kind: "insert", table: layout.log, query } },
    { purpose: "Stop if one is an error", sql: raiseLoggedErrors(lowering) },
  ];
  const statements: PlannedStatement[] = [
    { purpose: "Name this run", sql: { kind: "declareRunId" } },
    { purpose: "Create the schema", sql: { kind: "createSchema", name: layout.schema } },
    ...(isReal ? [createLease(layout), checkLease(lowering, rebuild)] : []),
    ...(unclaimedTables?.length ? [refuseForeignRows(lowering, unclaimedTables)] : []),
    { purpose: "Create the run log", sql: creating(layout.log, RUN_LOG) },
    ...(silver.snapshot.origin === "probed"
      ? []
      : recording("Record columns that are not as this script assumes", assumptionFindings(lowering))),
    ...recording("Record findings about containers and channels", findings),
    ...(isReal ? createGold(lowering) : []),
    // Plain SQL can look into a table only once it is sure to exist.
    ...(isReal && !unclaimedTables ? [refuseForeignRows(lowering, PUBLIC_TABLES)] : []),
    ...(isReal ? [takeLease(lowering, holder, rebuild), assertLease(layout)] : []),
  ];
  const reason = "Mistakes stop the run before gold changes, and only one run at a time gets further.";
  return {
    id: "guard",
    phase: "guard",
    strategy: "bookkeeping",
    reason,
    stepIds: [],
    dependsOn: [],
    statements,
    repeats: false,
  };
}

function createGold(lowering: Lowering): PlannedStatement[] {
  const { layout } = lowering;
  const noMeasurements = { ...measurementRows(lowering, selectedContainers(lowering)), where: S.expr(false) };
  return [
    ...ENTITIES.map((entity) => ({
      purpose: `Create ${entity.name}`,
      sql: creating(layout.gold(entity.name), storedSchema(lowering, entity)),
    })),
    {
      purpose: `Create ${MEASUREMENTS}`,
      sql: { kind: "createTableAs", mode: "if absent", table: layout.gold(MEASUREMENTS), query: noMeasurements },
    },
    { purpose: "Create the state table", sql: creating(layout.state, typesOf(lowering, STATE)) },
  ];
}

function addCommits(lowering: Lowering, units: Units, options: CommitOptions): void {
  const { layout, mode } = lowering;
  const common = { phase: "commit", strategy: "commit" } as const;
  units.add({
    ...common,
    id: "forget_state",
    reason: "No state entry may vouch for rows that are about to change.",
    after: units.ids.filter((id) => ["work_list", "inspect_samples"].includes(id)),
    statements: [assertLease(layout), forgetState(lowering, options)],
  });
  const dimensions: Partial<Record<string, Entity>> = DIMENSIONS;
  const statementsOf = ([role, entity]: [string, Entity]): PlannedStatement[] => {
    const dimension = dimensions[role];
    return [
      commitFacts(lowering, entity, options),
      ...(dimension ? [commitDimension(lowering, dimension, options)] : []),
    ];
  };
  const facts: [string, Entity][] = Object.entries(FACTS);
  const isUsed = ([, entity]: [string, Entity]): boolean => definitionsIn(lowering, entity).length > 0;
  for (const fact of facts.filter(isUsed)) {
    const [, entity] = fact;
    const reason = `${entity.name} changes in one transaction.`;
    units.add({
      ...common,
      id: `commit_${entity.name}`,
      reason,
      definitions: definitionsIn(lowering, entity),
      after: ["forget_state"],
      statements: statementsOf(fact),
    });
  }
  const unused = mode.kind === "refresh" ? [] : facts.filter((fact) => !isUsed(fact));
  units.add({
    ...common,
    id: "commit_other_tables",
    reason: "Describes the containers, and clears the tables that no definition writes any more.",
    after: ["forget_state"],
    statements: [...commitMeasurements(lowering, options), ...unused.flatMap(statementsOf)],
  });
}

function addRecord(lowering: Lowering, units: Units, { rebuild }: CommitOptions): void {
  const { layout } = lowering;
  const isReal = !layout.dryRunId;
  const query = S.unionAll([...measurements(lowering), ...(isReal ? [logRows("committed", {})] : [])]);
  units.add({
    id: "record",
    phase: isReal ? "commit" : "stage",
    strategy: "bookkeeping",
    reason: "State advances only when every table has been committed.",
    after: units.ids,
    statements: [
      ...(isReal ? [recordState(lowering)] : []),
      ...(rebuild ? [finishRebuild(lowering)] : []),
      { purpose: "Record counts and verdicts", sql: { kind: "insert", table: layout.log, query } },
    ],
  });
}

function addFinalise(lowering: Lowering, units: Units): void {
  const { layout } = lowering;
  const scratch = layout.dryRunId ? [...units.scratchTables, layout.log] : units.scratchTables;
  const drops = scratch.map((table): PlannedStatement => ({ purpose: "Drop scratch", sql: { kind: "drop", table } }));
  const closing: PlannedStatement[] = [
    { purpose: "Free the lease", sql: freeingLease(layout, S.RUN_ID) },
    { purpose: "Fail if the run or a check did", sql: raiseVerdict(lowering), role: "verdict" },
  ];
  units.add({
    id: "finalise",
    phase: "finalise",
    strategy: "bookkeeping",
    reason: "Runs whatever happened since the guard, so that nothing is left behind.",
    after: ["record"],
    once: true,
    statements: layout.dryRunId ? drops : [assertLease(layout), ...drops, ...closing],
  });
}
