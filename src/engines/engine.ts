import type { Dialect } from "../sql/dialects.js";

export type Cell = string | number | bigint | boolean | Date | null | Cell[] | Map<string, Cell>;
export type Row = Record<string, Cell>;

/** A connection. It runs one statement at a time, in one session. */
export interface Engine {
  readonly dialect: Dialect;
  /** Where the engine is. This is shown to users, so it must hold no credentials. */
  readonly address: string;
  /** The backend's id of the latest statement. */
  readonly lastQueryId: string | null;
  /** The backend's id of this connection's session, if it has one. */
  readonly sessionId?: string;
  /** A page on which the backend shows this connection's statements. */
  readonly historyUrl?: string;
  /** Whether a remote engine has replied to anything yet. */
  readonly hasAnswered?: boolean;
  /**
   * If `sql` is the statement whose reply was lost, waits for its end. Returns true if it has succeeded, and so need
   * not be sent again. If this is not called, the next `stream` first makes sure that the statement has stopped.
   */
  waitForLostStatement?(sql: string, signal?: AbortSignal): Promise<boolean>;
  /** Aborting `signal` stops the statement on the engine. */
  stream(sql: string, signal?: AbortSignal): AsyncIterable<Row[]>;
  close(): Promise<void>;
}

export class EngineError extends Error {
  constructor(
    message: string,
    /** `missing`: no such table or file. `lost`: the engine cannot be reached. `transient`: it may work next time. */
    readonly kind: "missing" | "lost" | "transient" | "failed",
  ) {
    super(message);
  }
}
