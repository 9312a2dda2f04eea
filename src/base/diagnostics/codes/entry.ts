export type Severity = "error" | "warning";

export interface Entry {
  readonly code: string;
  readonly severity: Severity;
  /** The run could not start or go on (exit status 2), as opposed to wrong definitions or data (1). */
  readonly environmental: boolean;
}

export const error = (code: string): Entry => ({ code, severity: "error", environmental: false });
export const warning = (code: string): Entry => ({ code, severity: "warning", environmental: false });
export const blocker = (code: string): Entry => ({ code, severity: "error", environmental: true });
