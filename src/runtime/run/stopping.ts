import { setMaxListeners } from "node:events";
import { fail } from "../../base/diagnostics/diagnostic.js";

interface Stopping {
  readonly timeoutSeconds?: number;
  readonly signal?: AbortSignal;
}

export function checkTimeout(seconds: number | undefined): void {
  if (seconds !== undefined && !(seconds > 0 && seconds < 2_000_000))
    fail("usage", "The timeout must be above 0 and below 23 days.");
}

/** The signal that `action` gets has the reason `cancelled` or `timed_out`. */
export async function stoppable<T>(
  { timeoutSeconds, signal }: Stopping,
  action: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  // Each statement that is running listens to it.
  setMaxListeners(0, stop.signal);
  const cancel = (): void => stop.abort(signal?.reason === "timed_out" ? "timed_out" : "cancelled");
  const timer =
    timeoutSeconds === undefined ? undefined : setTimeout(() => stop.abort("timed_out"), timeoutSeconds * 1000);
  signal?.addEventListener("abort", cancel);
  if (signal?.aborted) cancel();
  try {
    return await action(stop.signal);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
  }
}
