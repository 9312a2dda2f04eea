import { present } from "../../base/support/collections.js";
import { commitAfterFailure, unitForBatch } from "../../compiler/plan/during-run.js";
import type { PlanUnit } from "../../compiler/plan/plan.js";
import type { Plan } from "../../compiler/plan/plan-report.js";
import type { SignalPlan } from "../../compiler/plan/signal-plan.js";
import type { Row } from "../../engines/engine.js";
import type { Session } from "../../engines/session.js";
import { type UnitHooks, type UnitOutcome, UnitRunner } from "./unit-runner.js";

/** Carries out the part of a plan that makes gold, once for each batch of containers. */
export class Execution {
  readonly plan: SignalPlan;
  /** This run's rows of the run log, oldest first. */
  log: Row[] = [];
  private needsFinalising: boolean;
  private pendingContainers: number | undefined;
  private ids: Row[] = [];

  constructor(
    private readonly session: Session,
    { signals }: Plan,
    readonly runner = new UnitRunner(),
  ) {
    this.plan = present(signals);
    this.needsFinalising = this.plan.lowering.layout.dryRunId !== undefined;
  }

  get outcomes(): ReadonlyMap<string, UnitOutcome> {
    return this.runner.outcomes;
  }

  /** If the last batch was full, more containers may be waiting. */
  get hasBatchesLeft(): boolean {
    const { mode } = this.plan.lowering;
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

  async commitWhatWasStaged(): Promise<void> {
    if (this.session.signal?.aborted) return;
    await this.runUnits(commitAfterFailure(this.plan, (id) => this.runner.hasSucceeded(id)));
  }

  allSucceeded(): boolean {
    return [...this.outcomes.values()].every(({ status }) => status === "succeeded");
  }

  private async runUnits(units: readonly PlanUnit[]): Promise<void> {
    for (const unit of units) {
      const batch = { number: this.runner.batch, pendingContainers: this.pendingContainers, ids: this.ids };
      await this.runner.run([unitForBatch(unit, batch)], this.session, this.hooksOf(unit));
    }
  }

  private hooksOf({ role }: PlanUnit): UnitHooks {
    const readWork = async (session: Session): Promise<void> => {
      const { idsToRead, pendingContainers } = this.plan;
      this.ids = idsToRead ? await session.rows(idsToRead) : [];
      if (this.plan.lowering.mode.kind !== "incremental") return;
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
      const rows = await this.runner.withRetries(session, () => session.rows(this.plan.log));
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
}
