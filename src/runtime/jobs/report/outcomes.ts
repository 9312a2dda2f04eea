import { MdaError } from "../../../base/diagnostics/diagnostic.js";
import { at, groupBy } from "../../../base/support/collections.js";
import type { Rest } from "../../../engines/databricks/api/rest.js";
import {
  errorOfTask,
  hasEnded,
  type JobRun,
  type Progressing,
  type TaskRun,
} from "../../../engines/databricks/api/runs.js";
import { warehouseError } from "../../../engines/databricks/faults.js";
import type { Workspace } from "../../../engines/databricks/workspace.js";
import { EngineError } from "../../../engines/engine.js";
import type { UnitOutcome } from "../../run/unit-runner.js";

export type Ending = "succeeded" | "failed" | "skipped" | "cancelled" | "timed_out";

const ENDINGS = new Map<string | undefined, Ending>([
  ["TIMEDOUT", "timed_out"],
  ...["CANCELED", "USER_CANCELED", "UPSTREAM_CANCELED"].map((code) => [code, "cancelled"] as const),
  ...["SKIPPED", "UPSTREAM_FAILED", "EXCLUDED", "DISABLED"].map((code) => [code, "skipped"] as const),
]);

/** How a run or task has ended, or undefined while it is going. Only the word SUCCESS means success. */
export function endingOf(run: Progressing): Ending | undefined {
  if (!hasEnded(run)) return undefined;
  const code = run.status?.termination_details?.code;
  return ENDINGS.get(run.state?.result_state) ?? ENDINGS.get(code) ?? (code === "SUCCESS" ? "succeeded" : "failed");
}

/** What Databricks says of how a run or task has ended. */
export function reasonOf({ status }: Progressing): string {
  const { code = status?.state ?? "no state", message } = status?.termination_details ?? {};
  return message ? `${message} (${code})` : code;
}

/** The attempts of each task, by the task's key, earliest first. */
export const attemptsOf = ({ tasks }: JobRun): Map<string, TaskRun[]> =>
  groupBy(
    tasks.toSorted((a, b) => a.attempt_number - b.attempt_number),
    ({ task_key }) => task_key,
  );

/** The error of each attempt that failed, by the attempt's id. */
export async function readErrors(rest: Rest, { tasks }: JobRun): Promise<Map<string, string>> {
  const errors = new Map<string, string>();
  for (const task of tasks.filter((each) => endingOf(each) === "failed")) {
    const error = await errorOfTask(rest, task).catch((fault: unknown) => {
      // A task that never reached the warehouse has no output.
      if (fault instanceof MdaError && /HTTP 40[04]/.test(fault.message)) return undefined;
      throw fault;
    });
    if (error) errors.set(task.run_id, error);
  }
  return errors;
}

/** A task that has not ended has no outcome. */
export function outcomesOf(
  run: JobRun,
  errors: ReadonlyMap<string, string>,
  workspace: Workspace,
): Map<string, UnitOutcome> {
  const messageOf = (task: TaskRun): string => workspace.redact(errors.get(task.run_id) ?? reasonOf(task));
  const outcomes = new Map<string, UnitOutcome>();
  for (const [key, attempts] of attemptsOf(run)) {
    const last = at(attempts, -1);
    const ending = endingOf(last);
    if (!ending) continue;
    const status = ending === "cancelled" || ending === "timed_out" ? "stopped" : ending;
    const ran = status === "skipped" ? [] : attempts.filter(({ start_time }) => start_time);
    const dateOf = (time: number | undefined): Date | undefined => (time ? new Date(time) : undefined);
    outcomes.set(key, {
      status,
      startedAt: dateOf(ran[0]?.start_time),
      endedAt: dateOf(ran.at(-1)?.end_time),
      milliseconds: ran.reduce((sum, { start_time = 0, end_time = 0 }) => sum + Math.max(0, end_time - start_time), 0),
      queryId: null,
      retries: attempts.slice(0, -1).map(messageOf),
      error: status === "failed" ? errorOf(messageOf(last), workspace) : undefined,
    });
  }
  return outcomes;
}

function errorOf(message: string, workspace: Workspace): Error {
  const error = warehouseError(message, workspace);
  // Whatever the cause, the task is known to have ended.
  return error instanceof EngineError ? new EngineError(error.message, "failed") : error;
}
