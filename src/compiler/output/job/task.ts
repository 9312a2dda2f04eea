import type { PlanUnit } from "../../plan/plan.js";

/** A unit as a job runs it. */
export interface Task extends PlanUnit {
  /** It runs once its dependencies have ended, however they did. */
  readonly runsAfterFailure?: boolean;
  /** It would make gold or state wrong if one of its dependencies had been left out. */
  readonly trustsUpstream?: boolean;
}
