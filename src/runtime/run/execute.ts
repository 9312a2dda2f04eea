import { computesSignals, type Plan, type PlannedStatement, type PlanUnit } from "../../compiler/plan/plan.js";
import type { Lowering } from "../../compiler/signals/context.js";
import { pruned } from "../../compiler/signals/silver/pruning.js";
import type { Entity } from "../../compiler/storage/entities.js";
import { inBatch } from "../../compiler/storage/run-log.js";
import type { Row } from "../../engines/engine.js";
import type { Session } from "../../engines/session.js";
import { selectAll } from "../../sql/build.js";
import type { Statement } from "../../sql/tree.js";
import { type UnitHooks, type UnitOutcome, UnitRunner } from "./unit-runner.js";

/** Runs the plan of a report's signals. Beyond the plan's own SQL it only prunes, repeats batches and skips what has no work. */
export class Execution {
  /** This run's rows of the run log, oldest first. */
  log: Row[] = [];
  private needsFinalising: boolean;
  private pendingContainers: number | undefined;
  private ids: Row[] = [];

  constructor(
    private readonly session: Session,
    readonly plan: Plan,
    readonly lowering: Lowering,
    readonly runner = new UnitRunner(),
  ) {
    this.needsFinalising = lowering.layout.dryRunId !== undefined;
  }

  get outcomes(): ReadonlyMap<string, UnitOutcome> {
    return this.runner.outcomes;
  }

  /** A full batch may be followed by another. */
  get hasBatchesLeft(): boolean {
    const { mode } = this.lowering;
    return mode.kind === "incremental" && mode.batchSize !== undefined && this.pendingContainers === mode.batchSize;
  }

  /** `beforeFinalising` may read the scratch tables. */
  async run(beforeFinalising?: () => Promise<void>): Promise<void> {
    const body = this.plan.units.filter(({ phase }) => phase !== "finalise");
    this.runner.expect(this.plan.units);
    try {
      await this.runUnits(body);
      while (this.hasBatchesLeft && this.allSucceeded()) {
        this.runner.batch++;
        await this.runUnits(body.filter(({ repeats }) => repeats));
      }
      await beforeFinalising?.();
    } finally {
      await this.finalise();
    }
  }

  /** The plan commits all or nothing. If only some fact tables failed to be staged, the others need not wait. */
  async commitWhatWasStaged(units: (unstaged: readonly Entity[]) => readonly PlanUnit[]): Promise<void> {
    const failed = this.plan.units.filter(({ id, phase }) => phase === "stage" && !this.runner.hasSucceeded(id));
    const unstaged = failed.flatMap(({ entity }) => entity ?? []);
    const isUnsafe = failed.some(({ role }) => role === "work_list" || role === "inspection");
    if (unstaged.length > 0 && !isUnsafe && !this.session.signal?.aborted) await this.runUnits(units(unstaged));
  }

  allSucceeded(): boolean {
    return [...this.outcomes.values()].every(({ status }) => status === "succeeded");
  }

  private async runUnits(units: readonly PlanUnit[]): Promise<void> {
    for (const unit of units) await this.runner.run([this.forThisBatch(unit)], this.session, this.hooksOf(unit));
  }

  private hooksOf({ role }: PlanUnit): UnitHooks {
    const readWork = async (session: Session): Promise<void> => {
      const { idsToRead, pendingContainers } = this.plan;
      this.ids = idsToRead ? await session.rows(idsToRead) : [];
      if (this.lowering.mode.kind !== "incremental") return;
      const [row] = await session.rows(pendingContainers);
      this.pendingContainers = Number(row?.containers);
    };
    return {
      beforeStatement: (statement) => {
        this.needsFinalising ||= statement.role === "lease";
      },
      afterStatements: role === "work_list" ? readWork : undefined,
    };
  }

  private async finalise(): Promise<void> {
    this.runner.batch = 1;
    if (this.runner.engineIsLost) return;
    const session = this.session.uninterruptible();
    let unreadLog: unknown;
    try {
      const rows = await this.runner.probe(session, () => session.rows(this.plan.log));
      this.log = rows.sort((a, b) => Number(a.logged_at) - Number(b.logged_at));
    } catch (error) {
      // A guard that failed may not have got as far as creating the log.
      if (this.plan.units.some(({ id }) => this.runner.hasSucceeded(id))) unreadLog = error;
    }
    const finalising = this.plan.units.filter(({ phase }) => this.needsFinalising && phase === "finalise");
    await this.runner.run(finalising, session);
    for (const { id } of unreadLog ? finalising : [])
      Object.assign(this.outcomes.get(id) ?? {}, { status: "failed", error: unreadLog });
  }

  private forThisBatch(unit: PlanUnit): PlanUnit {
    const { batch } = this.runner;
    // With nothing to compute, scratch tables are still needed, but no sample has to be read for them.
    const isIdle = this.pendingContainers === 0 && computesSignals(unit.strategy);
    const adapt = ({ sql, role }: PlannedStatement): Statement => {
      if (isIdle && sql.kind === "createTableAs") return { ...sql, query: selectAll(sql.query, false) };
      if (this.ids.length > 0 && (computesSignals(unit.strategy) || unit.role === "inspection"))
        return pruned(sql, this.ids);
      return role === "counts" && batch > 1 && sql.kind === "insert"
        ? { ...sql, query: inBatch(sql.query, batch) }
        : sql;
    };
    return { ...unit, statements: unit.statements.map((statement) => ({ ...statement, sql: adapt(statement) })) };
  }
}
