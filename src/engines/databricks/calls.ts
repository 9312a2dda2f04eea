import { setTimeout as sleep } from "node:timers/promises";
import { EngineError } from "../engine.js";
import { driverError, isLost, refusalError, refusalIn } from "./faults.js";
import { SILENCE_MS } from "./transport.js";
import type { Workspace } from "./workspace.js";

/** How long to wait, in milliseconds. */
export interface Timeouts {
  /** For a warehouse that is starting or overloaded. */
  readonly busy: number;
  /** For any call, once the user has asked to stop. */
  readonly stopping: number;
}

export const TIMEOUTS: Timeouts = { busy: 15 * 60_000, stopping: 10_000 };

/**
 * How often a call is repeated after its reply was lost. A long statement is polled thousands of times, and now and
 * then an idle connection is closed just as it is used.
 */
const MOST_LOST_REPLIES = 2;

/**
 * When a call may be repeated. `freely` includes a call whose reply was lost, and which may thus have had its effect.
 * `if turned away` is only for a call that the warehouse did not accept.
 */
type Repeat = "freely" | "if turned away" | "never";

/** Makes the driver's calls with a fresh token and a deadline, and repeats those that may be repeated. */
export class DriverCalls {
  authorization = "";
  hasSession = false;
  isStopping = false;
  private busySince: number | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly timeouts: Timeouts,
  ) {}

  async make<T>(call: () => Promise<T>, signal: AbortSignal | undefined, repeat: Repeat = "freely"): Promise<T> {
    const { workspace } = this;
    for (let hasRenewed = false, losses = 0; ; ) {
      this.authorization = await workspace.authorization(signal);
      try {
        return await this.withDeadline(call(), signal);
      } catch (error) {
        if (error instanceof EngineError) throw error;
        const refusal = await refusalIn(error);
        const status = refusal?.status ?? 0;
        hasRenewed = [401, 403].includes(status) && !hasRenewed && workspace.invalidate();
        const isBusy = [429, 503].includes(status);
        if (hasRenewed || (isBusy && (await this.wait(signal, refusal?.retryAfterMs)))) {
          if (repeat === "never") throw new EngineError(`The result broke off with HTTP ${status}.`, "transient");
          continue;
        }
        const failure = refusal ? refusalError(refusal, workspace, this.hasSession) : driverError(error, workspace);
        if (repeat !== "freely" || isBusy || !isLost(failure) || signal?.aborted || ++losses > MOST_LOST_REPLIES)
          throw failure;
      }
    }
  }

  /** Waits before the next try. Returns false without waiting if the warehouse has been busy for too long. */
  async wait(signal: AbortSignal | undefined, asked?: number): Promise<boolean> {
    this.busySince ??= Date.now();
    const waited = Date.now() - this.busySince;
    const delay = Math.max(asked ?? 0, Math.min(50 + waited / 2, 10_000));
    if (waited + delay > (this.isStopping ? this.timeouts.stopping : this.timeouts.busy)) return false;
    await sleep(delay, undefined, { signal });
    return true;
  }

  /** The warehouse has done some work, so the next wait starts afresh. */
  noteProgress(): void {
    this.busySince = undefined;
  }

  /** Gives a call a deadline. The driver's calls cannot be aborted, and never end if the reply is not Thrift. */
  private async withDeadline<T>(call: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
    const timers: NodeJS.Timeout[] = [];
    let shortenDeadline = (): void => {};
    const deadline = new Promise<never>((_, reject) => {
      const giveUp = (): void => reject(new EngineError("it does not answer", "lost"));
      shortenDeadline = () => timers.push(setTimeout(giveUp, this.timeouts.stopping));
      timers.push(setTimeout(giveUp, SILENCE_MS));
    });
    if (this.isStopping) shortenDeadline();
    signal?.addEventListener("abort", shortenDeadline);
    try {
      return await Promise.race([call, deadline]);
    } finally {
      for (const timer of timers) clearTimeout(timer);
      signal?.removeEventListener("abort", shortenDeadline);
    }
  }
}
