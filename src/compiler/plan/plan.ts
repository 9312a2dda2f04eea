import type { Expr, Query, Statement } from "../../sql/tree.js";
import type { Entity } from "../storage/entity.js";

export type Phase = "guard" | "stage" | "commit" | "finalise";
export type Strategy = "grouped_scan" | "runs_first" | "timeline" | "comparison" | "bookkeeping" | "facts" | "commit";

/** Whether units of this strategy read samples, or what was computed from them. */
export const computesSignals = (strategy: string): boolean =>
  ["grouped_scan", "runs_first", "timeline"].includes(strategy);

export interface PlannedStatement {
  readonly purpose: string;
  readonly sql: Statement;
  /** The statement changes nothing unless one of these returns a row, so a runner may skip it. */
  readonly onlyIf?: readonly Query[];
  /**
   * `lease`: from here on, `finalise` must run. `verdict`: tells a plain client what a runner reads from the log.
   * `counts`: logs what one batch did.
   */
  readonly role?: "lease" | "verdict" | "counts";
}

/** Statements that succeed or fail together, and can be repeated safely. */
export interface PlanUnit {
  readonly id: string;
  readonly phase: Phase;
  readonly strategy: Strategy;
  /** Why these steps run together. */
  readonly reason: string;
  readonly stepIds: readonly string[];
  readonly dependsOn: readonly string[];
  readonly statements: readonly PlannedStatement[];
  /** Runs once per batch. */
  readonly repeats: boolean;
  /** `work_list` decides what is computed. `inspection` must pass before anything is committed. `record` logs counts. */
  readonly role?: "work_list" | "inspection" | "record";
  /** The fact table whose rows it stages or commits, as its phase says. */
  readonly entity?: Entity;
  /** The gold tables that it brings up to date. */
  readonly tables?: readonly string[];
}

/** What a job's run is asked for, which only its SQL will know. */
export interface Asked {
  readonly isFull: Expr;
  /** Holds in a full run too. */
  readonly prunes: Expr;
  /** The `definition_key` of each definition to refresh. */
  readonly refreshed: Query;
}

/** What a run recomputes. */
export type Mode =
  /** Everything, replacing all gold. */
  | { readonly kind: "full" }
  /** The report holds only the definitions to recompute; the rest of gold is left alone. */
  | { readonly kind: "refresh" }
  /** What differs from the state table, and the `forced` steps. */
  | {
      readonly kind: "incremental";
      readonly prune: boolean;
      readonly forced: readonly string[];
      readonly batchSize?: number;
      /** In place of `prune` and `forced`, which are then false and empty. */
      readonly asked?: Asked;
    };

export interface Plan {
  /** In an order in which they can run. */
  readonly units: readonly PlanUnit[];
  /** After the work list is staged: one row with the number of `containers` whose samples must be read. */
  readonly pendingContainers: Query;
  /** After the work list is staged: the ids by which the statements can be `pruned`. */
  readonly idsToRead: Query | undefined;
  /** This run's rows of the run log. */
  readonly log: Query;
}

/** What has to be waited for by work that reads what these units store. */
export const finalisingIds = (units: readonly PlanUnit[]): string[] =>
  units.filter(({ phase }) => phase === "finalise").map(({ id }) => id);
