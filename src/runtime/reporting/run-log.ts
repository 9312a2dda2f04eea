import { groupBy, unique, uniqueBy } from "../../base/support/collections.js";
import { factsOf } from "../../compiler/storage/entities.js";
import { isInternal } from "../../compiler/storage/entity.js";
import { KINDS } from "../../compiler/storage/kinds/index.js";
import type { LogEntry } from "../../compiler/storage/run-log.js";
import { summaryTableName } from "../../compiler/storage/summaries/table.js";
import type { Row } from "../../engines/engine.js";
import { definitionKey } from "../../language/definitions/kinds.js";
import type { Definition } from "../../language/ir/report.js";
import { selectorKey, type Track } from "../../language/ir/track.js";
import type { StepReport } from "../../run-report/model.js";

const total = (rows: readonly Row[]): number => rows.reduce((sum, { amount }) => sum + Number(amount), 0);

/** Reads the figures in a run's log. Counts are added up over the batches. For any other entry, the last row is used. */
export class RunLog {
  private readonly rows: Map<string, Row[]>;

  constructor(log: readonly Row[]) {
    this.rows = groupBy(log, ({ entry, subject }) => `${entry} ${subject ?? ""}`);
  }

  /** The rows with this entry and subject, oldest first. */
  readonly read = (entry: LogEntry, subject: string | bigint = ""): Row[] => this.rows.get(`${entry} ${subject}`) ?? [];

  /** False if the run stopped before it counted anything. */
  get hasCounts(): boolean {
    return [...this.rows.keys()].some((key) => /^(work|samples|committed|coverage) /.test(key));
  }

  get containers(): number | null {
    return this.lastAmount("containers");
  }

  get samples(): number | null {
    return this.hasCounts ? total(this.counts("samples")) : null;
  }

  samplesOf(definition: Definition): number {
    return total(this.counts("samples", definitionKey(definition)));
  }

  rowsOf(definition: Definition, name: string): number {
    return total(this.counts("rows", definitionKey(definition)).filter(({ detail }) => detail === name));
  }

  workOf(definition: Definition): { reasons: string[]; containers: number } {
    const rows = this.counts("work", definitionKey(definition));
    return { reasons: unique(rows.map(({ detail }) => String(detail))).sort(), containers: total(rows) };
  }

  containersWith(channel: Track): number | null {
    return this.lastAmount("channel", selectorKey(channel));
  }

  /** Null for a definition that has only internal tables, since their rows are not counted. */
  rowsWrittenFor(definition: Definition): number | null {
    if (definition.kind === "summary") return this.rowsOf(definition, summaryTableName(definition));
    const table = factsOf(definition);
    return isInternal(table) ? null : this.rowsOf(definition, table.name);
  }

  /** What this kind of definition adds to the metadata of its step. */
  metadataOf(definition: Definition): Partial<StepReport["metadata"]> {
    return KINDS[definition.kind].runLog.stepMetadata?.(definition, this.read) ?? {};
  }

  last(entry: LogEntry, subject?: string | bigint): Row | undefined {
    return this.read(entry, subject).at(-1);
  }

  private lastAmount(entry: LogEntry, subject?: string): number | null {
    const row = this.last(entry, subject);
    return row ? Number(row.amount) : null;
  }

  /** An insert is repeated if its reply was lost, so a batch may be in the log twice. This keeps one row for each. */
  private counts(entry: LogEntry, subject?: bigint): Row[] {
    return uniqueBy(this.read(entry, subject), ({ detail, other_amount: batch }) => `${batch} ${detail}`);
  }
}
