import { Worker } from "node:worker_threads";
import { diagnostic, MdaError } from "../base/diagnostics/diagnostic.js";
import type { RunReport } from "../run-report/model.js";
import { DEFAULT_OUT, storeReport } from "../run-report/store.js";
import { checkTimeout, stoppable } from "../runtime/run/stopping.js";
import type { Progress } from "../runtime/run/unit-runner.js";
import type { StopReason, Task, WorkerMessage } from "./worker-messages.js";

/** How long a worker that was told to stop may compute without a break. */
const PATIENCE_MS = 1500;

interface Hooks {
  readonly signal: AbortSignal;
  readonly onProgress: Progress;
  readonly onStart?: (report: RunReport) => void;
}

/**
 * Carries out a command in a worker thread. A thread that is compiling hears neither signals nor timers, so this one
 * listens for it, and the compiler needs no checks of its own. The timeout counts from now.
 */
export function supervise(command: Task["command"], file: string, given: Task["options"] & Hooks): Promise<RunReport> {
  const { signal, onProgress, onStart, ...options } = given;
  checkTimeout(options.timeoutSeconds);
  return stoppable(given, (stop) => watch({ command, file, options }, { signal: stop, onProgress, onStart }));
}

/** A worker is asked to stop. If it is too busy to do so, and has nothing to clean up yet, it is ended by force. */
async function watch(task: Task, { signal, onProgress, onStart }: Hooks): Promise<RunReport> {
  const worker = new Worker(new URL("./worker.js", import.meta.url), { workerData: task });
  let started: RunReport | undefined;
  let isEngaged = false;
  let patience: NodeJS.Timeout | undefined;
  const stop = (): void => {
    worker.postMessage(signal.reason);
    patience = setTimeout(() => isEngaged || worker.terminate(), PATIENCE_MS);
  };
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);

  const report = await new Promise<RunReport | undefined>((resolve, reject) => {
    worker.on("error", reject).on("exit", () => resolve(undefined));
    worker.on("message", (message: WorkerMessage) => {
      if (message.kind === "started") {
        started = message.report;
        onStart?.(started);
      } else if (message.kind === "progress") onProgress(message.unit);
      else if (message.kind === "engaged") isEngaged = true;
      else if (message.kind === "stopping") patience?.refresh();
      else if (message.kind === "ended") resolve(message.report);
      else reject(new MdaError(message.diagnostics));
    });
  }).finally(() => {
    signal.removeEventListener("abort", stop);
    clearTimeout(patience);
  });
  if (report) return report;
  if (!signal.aborted) throw new Error("Internal error: the run's thread ended without a result");
  return reportOfStop(task, signal.reason, started);
}

/** Ends the report that the worker had stored. Without one, there is only an error to show. */
function reportOfStop({ options }: Task, reason: StopReason, started: RunReport | undefined): RunReport {
  const cause = reason === "cancelled" ? "was cancelled" : `took longer than ${options.timeoutSeconds} s`;
  const stopped = diagnostic("runStopped", `The run ${cause}. It was still compiling, and changed nothing.`);
  if (!started) throw new MdaError([stopped]);
  const now = new Date();
  const report: RunReport = {
    ...started,
    status: reason,
    ended_at: now.toISOString(),
    duration_seconds: Math.max(0, now.getTime() - Date.parse(started.started_at)) / 1000,
    summary: { ...started.summary, cancelled: started.steps.length },
    steps: started.steps.map((step) => ({ ...step, status: reason })),
    diagnostics: [...started.diagnostics, stopped],
  };
  storeReport(options.out ?? DEFAULT_OUT, report);
  return report;
}
