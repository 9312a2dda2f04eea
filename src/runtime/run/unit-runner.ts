import { setTimeout as sleep } from "node:timers/promises";
import type { PlannedStatement, PlanUnit } from "../../compiler/plan/plan.js";
import { EngineError } from "../../engines/engine.js";
import type { Session } from "../../engines/session.js";
import { select } from "../../sql/build.js";

/** What became of a unit, over all the batches in which it ran. */
export interface UnitOutcome {
  status: "succeeded" | "failed" | "skipped" | "stopped";
  readonly startedAt?: Date;
  endedAt?: Date;
  milliseconds: number;
  queryId: string | null;
  /** The message of each fault after which a statement was tried again. */
  readonly retries: string[];
  error?: unknown;
}

export type Progress = (unit: {
  readonly id: string;
  readonly number: number;
  readonly total: number;
  readonly batch: number;
  /** Above 1 while a transient fault is being retried. */
  readonly attempt: number;
}) => void;

/** For a caller that follows what a unit does. */
export interface UnitHooks {
  readonly beforeStatement?: (statement: PlannedStatement) => void;
  /** Reads from the engine as the unit's last act, and may be repeated. */
  readonly afterStatements?: (session: Session) => Promise<void>;
}

/** In milliseconds, before the second attempt, the third, and so on. */
const RETRY_DELAYS = [250, 1000, 2000, 4000, 8000];
/** An engine that has never answered is more likely mistyped than restarting. */
const RETRIES_BEFORE_CONTACT = 2;

/** Runs the units of one run, whatever they compute, and keeps what became of each. */
export class UnitRunner {
  readonly outcomes = new Map<string, UnitOutcome>();
  /** The faults that `withRetries` retried, which belong to no unit. */
  readonly probeRetries: string[] = [];
  /** Why the engine could not be reached even after retrying. From then on, nothing more is tried. */
  loss: EngineError | undefined;
  hasMadeContact = false;
  batch = 1;
  private readonly expected = new Set<string>();

  constructor(
    private readonly onProgress?: Progress,
    private readonly retryDelays: readonly number[] = RETRY_DELAYS,
  ) {}

  get engineIsLost(): boolean {
    return this.loss !== undefined;
  }

  /** Announces units that a later call will run, so that progress shows the right total. */
  expect(units: readonly PlanUnit[]): void {
    for (const { id } of units) this.expected.add(id);
  }

  hasSucceeded(id: string): boolean {
    return this.outcomes.get(id)?.status === "succeeded";
  }

  /**
   * Runs the units in order. One is skipped unless its dependencies succeeded. A finalising unit always runs, and
   * cannot be stopped.
   */
  async run(units: readonly PlanUnit[], session: Session, hooks: UnitHooks = {}): Promise<void> {
    this.expect(units);
    for (const unit of units) {
      const isFinalising = unit.phase === "finalise";
      const isReady = isFinalising || unit.dependsOn.every((id) => this.hasSucceeded(id));
      if (!isReady || this.engineIsLost) this.note(unit, { status: "skipped" });
      else if (!isFinalising && session.signal?.aborted) this.note(unit, { status: "stopped" });
      else await this.runUnit(unit, isFinalising ? session.uninterruptible() : session, hooks);
    }
  }

  /** Runs an action that changes nothing, and retries it as a unit's statement would be. The last error is thrown. */
  withRetries<T>(session: Session, action: () => Promise<T>): Promise<T> {
    return this.retrying(session, action, (message) => this.probeRetries.push(message));
  }

  private async runUnit(
    unit: PlanUnit,
    session: Session,
    { beforeStatement, afterStatements }: UnitHooks,
  ): Promise<void> {
    const began = new Date();
    const outcome = this.note(unit, { status: "succeeded", startedAt: this.outcomes.get(unit.id)?.startedAt ?? began });
    const tell = (attempt: number): void => {
      const number = [...this.expected].indexOf(unit.id) + 1;
      this.onProgress?.({ id: unit.id, number, total: this.expected.size, batch: this.batch, attempt });
    };
    // Only the statement at fault is repeated: those before it are known to have ended.
    const attempt = <T>(action: () => Promise<T>): Promise<T> =>
      this.retrying(session, action, (message) => tell(outcome.retries.push(message) + 1));
    const earlierQueryId = session.engine.lastQueryId;
    try {
      tell(1);
      for (const statement of unit.statements) {
        if (statement.role === "verdict" || !(await attempt(() => hasWork(statement, session)))) continue;
        beforeStatement?.(statement);
        await attempt(() => session.run(statement.sql));
        outcome.queryId = session.engine.lastQueryId;
      }
      if (afterStatements) await attempt(() => afterStatements(session));
    } catch (error) {
      Object.assign(outcome, session.signal?.aborted ? { status: "stopped" } : { status: "failed", error });
      if (session.engine.lastQueryId !== earlierQueryId) outcome.queryId = session.engine.lastQueryId;
    }
    outcome.endedAt = new Date();
    outcome.milliseconds += Math.max(0, outcome.endedAt.getTime() - began.getTime());
  }

  private note({ id }: PlanUnit, changes: Pick<UnitOutcome, "status" | "startedAt">): UnitOutcome {
    const outcome = { milliseconds: 0, queryId: null, retries: [], ...this.outcomes.get(id), ...changes };
    this.outcomes.set(id, outcome);
    return outcome;
  }

  private async retrying<T>(session: Session, action: () => Promise<T>, onRetry: (fault: string) => void): Promise<T> {
    for (let retries = 0; ; retries++) {
      try {
        const result = await action();
        this.hasMadeContact = true;
        return result;
      } catch (error) {
        if (!(error instanceof EngineError) || session.signal?.aborted) throw error;
        const isLost = error.kind === "lost";
        this.hasMadeContact ||= !isLost || Boolean(session.engine.hasAnswered);
        const mayRetry = this.hasMadeContact ? isLost || error.kind === "transient" : retries < RETRIES_BEFORE_CONTACT;
        const delay = mayRetry && !this.engineIsLost ? this.retryDelays[retries] : undefined;
        if (delay === undefined) {
          if (isLost) this.loss ??= error;
          throw error;
        }
        onRetry(error.message);
        await sleep(delay, undefined, { signal: session.signal });
      }
    }
  }
}

async function hasWork({ onlyIf }: PlannedStatement, session: Session): Promise<boolean> {
  for (const from of onlyIf ?? []) {
    if ((await session.rows(select([{ has_work: true }], { from, limit: 1 }))).length > 0) return true;
  }
  return onlyIf === undefined;
}
