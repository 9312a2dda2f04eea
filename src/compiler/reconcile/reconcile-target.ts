import type { Settings } from "../../base/config/settings.js";
import { redactor } from "../../base/support/redactor.js";
import { digest } from "../../language/ir/hash.js";
import { type Both, bothSides, type Reconciliation } from "../../language/ir/reconciliation.js";
import { table } from "../../sql/build.js";
import type { Dialect } from "../../sql/dialects.js";
import type { Table } from "../../sql/tree.js";
import { SideReader } from "./side.js";

export interface ReconcileTargetOptions {
  /**
   * Reconciliations take no lease, so each run names its scratch tables apart. A script has no id while it is compiled,
   * and must not be run twice at once.
   */
  readonly runId?: string;
  /** A job's runs may overlap, so its SQL names their scratch tables apart. */
  readonly isJob?: boolean;
  /** The values of sensitive params. */
  readonly secrets?: readonly string[];
}

/** Where reconciliations run, and what their tables are called there. */
export class ReconcileTarget {
  readonly schema: readonly string[];
  readonly mayReadEnvironment: boolean;
  /** For names and messages that are stored or shown. */
  readonly redact: (text: string) => string;
  private readonly isJob: boolean;
  private readonly runMark: string;

  constructor(
    readonly settings: Settings,
    readonly dialect: Dialect,
    { runId, isJob = false, secrets = [] }: ReconcileTargetOptions = {},
  ) {
    const { catalog = settings.sink.catalog ?? dialect.defaultCatalog, schema = "reconcile" } = settings.results;
    this.schema = catalog && dialect.hasCatalogs ? [catalog, schema] : [schema];
    this.redact = redactor(secrets);
    this.isJob = isJob;
    this.mayReadEnvironment = runId !== undefined;
    // Where a run has the database to itself, fixed names let it overwrite what a killed run left.
    this.runMark = runId === undefined || dialect.locksDatabase ? "" : runId;
  }

  results(name: string): Table {
    return table(...this.schema, name);
  }

  scratch(step: Reconciliation, name: string): Table {
    const scratch = this.results(`mda_scratch_${this.markOf(step)}_${name}`);
    return this.isJob ? { ...scratch, endsWithRunId: true } : scratch;
  }

  readersOf(step: Reconciliation): Both<SideReader> {
    return bothSides((side) => new SideReader(step, side, this, `mda_view_${this.markOf(step)}_${side}`));
  }

  private markOf({ name }: Reconciliation): string {
    return digest(this.runMark, this.settings.name, name).slice(0, 12);
  }
}
