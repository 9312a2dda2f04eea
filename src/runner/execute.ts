import { EngineError, type Row } from "../engines/engine.js";
import type { Session } from "../engines/session.js";
import type { Lowering } from "../lowering/context.js";
import { type Entity, FACTS } from "../lowering/gold/entities.js";
import type { Plan, PlannedStatement, Unit } from "../lowering/plan.js";
import { select, selectAll } from "../sql/build.js";
import type { Statement } from "../sql/tree.js";

export interface UnitOutcome {
  status: "succeeded" | "failed" | "skipped" | "stopped";
  readonly startedAt?: Date;
  endedAt?: Date;
  milliseconds: number;
  queryId: string | null;
  error?: unknown;
}

export type Progress = (unit: {
  readonly id: string;
  readonly number: number;
  readonly total: number;
  readonly batch: number;
}) => void;

/** Runs a plan's units. Beyond the plan's own SQL it only repeats batches and skips what has no work. */
export class Execution {
  readonly outcomes = new Map<string, UnitOutcome>();
  /** This run's rows of the run log, oldest first. */
  log: Row[] = [];
  engineIsLost = false;
  private needsFinalising: boolean;
  private pendingContainers: number | undefined;
  private batch = 1;

  constructor(
    private readonly session: Session,
    readonly plan: Plan,
    readonly lowering: Lowering,
    private readonly onProgress?: Progress,
  ) {
    this.needsFinalising = lowering.layout.dryRunId !== undefined;
  }

  /** `beforeFinalising` may read the scratch tables. */
  async run(beforeFinalising?: () => Promise<void>): Promise<void> {
    const { mode } = this.lowering;
    const body = this.plan.units.filter(({ phase }) => phase !== "finalise");
    const batchSize = mode.kind === "incremental" ? mode.batchSize : undefined;
    try {
      await this.runUnits(body);
      while (batchSize !== undefined && this.pendingContainers === batchSize && this.allSucceeded()) {
        this.batch++;
        await this.runUnits(body.filter(({ repeats }) => repeats));
      }
      await beforeFinalising?.();
    } finally {
      await this.finalise();
    }
  }

  /** The plan commits all or nothing. If only some fact tables failed to be staged, the others need not wait. */
  async commitWhatWasStaged(units: (unstaged: readonly Entity[]) => readonly Unit[]): Promise<void> {
    const hasFailed = (id: string): boolean => (this.outcomes.get(id)?.status ?? "succeeded") !== "succeeded";
    const unstaged = Object.values(FACTS).filter(({ name }) => hasFailed(`stage_${name}`));
    if (unstaged.length === 0 || ["work_list", "inspect_samples"].some(hasFailed) || this.session.signal?.aborted)
      return;
    await this.runUnits(units(unstaged));
  }

  allSucceeded(): boolean {
    return [...this.outcomes.values()].every(({ status }) => status === "succeeded");
  }

  private async runUnits(units: readonly Unit[]): Promise<void> {
    for (const unit of units) {
      const isBlocked = unit.dependsOn.some((id) => this.outcomes.get(id)?.status !== "succeeded");
      if (!isBlocked && !this.engineIsLost) await this.runUnit(unit, this.session);
      else
        this.outcomes.set(unit.id, {
          milliseconds: 0,
          queryId: null,
          ...this.outcomes.get(unit.id),
          status: "skipped",
        });
    }
  }

  private async finalise(): Promise<void> {
    const session = this.session.uninterruptible();
    const finalising = this.plan.units.filter(({ phase }) => phase === "finalise");
    if (this.engineIsLost) return;
    let unreadLog: unknown;
    try {
      const rows = await session.rows(this.plan.log);
      this.log = rows.sort((a, b) => Number(a.logged_at) - Number(b.logged_at));
    } catch (error) {
      // A guard that failed may not have got as far as creating the log.
      if (this.allSucceeded()) unreadLog = error;
    }
    for (const unit of this.needsFinalising ? finalising : []) {
      const outcome = await this.runUnit(unit, session);
      if (unreadLog) Object.assign(outcome, { status: "failed", error: unreadLog });
    }
  }

  private async runUnit(unit: Unit, session: Session): Promise<UnitOutcome> {
    const began = Date.now();
    const outcome: UnitOutcome = {
      startedAt: new Date(began),
      milliseconds: 0,
      queryId: null,
      ...this.outcomes.get(unit.id),
      status: "succeeded",
    };
    this.outcomes.set(unit.id, outcome);
    try {
      session.signal?.throwIfAborted();
      this.onProgress?.({
        id: unit.id,
        number: this.plan.units.indexOf(unit) + 1,
        total: this.plan.units.length,
        batch: this.batch,
      });
      for (const statement of unit.statements) {
        if (statement.role === "verdict" || !(await hasWork(statement, session))) continue;
        this.needsFinalising ||= statement.role === "lease";
        await session.run(this.withoutIdleReading(unit, statement.sql));
        outcome.queryId = session.engine.lastQueryId;
      }
      if (unit.id === "work_list" && this.lowering.mode.kind === "incremental") {
        const [row] = await session.rows(this.plan.pendingContainers);
        this.pendingContainers = Number(row?.containers);
      }
    } catch (error) {
      this.engineIsLost ||= error instanceof EngineError && error.kind === "lost";
      Object.assign(
        outcome,
        session.signal?.aborted
          ? { status: "stopped" }
          : { status: "failed", error, queryId: session.engine.lastQueryId },
      );
    }
    outcome.endedAt = new Date();
    outcome.milliseconds += Date.now() - began;
    return outcome;
  }

  /** With nothing to compute, scratch tables are still needed, but no sample has to be read for them. */
  private withoutIdleReading({ strategy }: Unit, sql: Statement): Statement {
    const isIdle = this.pendingContainers === 0 && (strategy === "grouped_scan" || strategy === "timeline");
    return isIdle && sql.kind === "createTableAs" ? { ...sql, query: selectAll(sql.query, false) } : sql;
  }
}

async function hasWork({ onlyIf }: PlannedStatement, session: Session): Promise<boolean> {
  for (const from of onlyIf ?? []) {
    if ((await session.rows(select([{ has_work: true }], { from, limit: 1 }))).length > 0) return true;
  }
  return onlyIf === undefined;
}
