import { MdaError } from "../base/diagnostics/diagnostic.js";
import { printDiagnostics } from "./terminal.js";

export const INTERRUPTED = 130;
/** Under npx one Ctrl-C arrives twice: from the terminal, and passed on by npm. */
const ECHO_MS = 500;

/** The first signal lets `cleanUp` begin; a later one ends the process at once. */
export function onFirstInterrupt(cleanUp: () => void): void {
  let first: number | undefined;
  const interrupt = (): void => {
    if (first === undefined) cleanUp();
    first ??= Date.now();
    if (Date.now() - first < ECHO_MS) return;
    // Unlike exit(), the signal's own action does not wait for a statement in the embedded engine.
    process.off("SIGINT", interrupt).kill(process.pid, "SIGINT");
  };
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  // A closed terminal may send SIGHUP several times, which must not cut the cleaning up short.
  process.on("SIGHUP", () => first === undefined && interrupt());
}

/**
 * Returns a handler for `catch`. After an interrupt it only shows the error, so that the interrupt decides the exit
 * status.
 */
export function showIfInterrupted(signal: AbortSignal): (error: unknown) => undefined {
  return (error) => {
    if (!signal.aborted || !(error instanceof MdaError)) throw error;
    printDiagnostics(error.diagnostics);
  };
}
