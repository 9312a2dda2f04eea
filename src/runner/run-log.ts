import type { Row } from "../engines/engine.js";
import { type Definition, definitionKey } from "../ir/report.js";
import { FACTS } from "../lowering/gold/entities.js";
import type { LogEntry } from "../lowering/gold/run-log.js";
import { groupBy, unique } from "../support/collections.js";

const total = (rows: readonly Row[]): number => rows.reduce((sum, { amount }) => sum + Number(amount), 0);

/** The figures in a run's log. Counts add up over batches; of verdicts, the last holds. */
export class RunLog {
  private readonly rows: Map<string, Row[]>;

  constructor(log: readonly Row[]) {
    this.rows = groupBy(log, ({ entry, subject }) => `${entry} ${subject ?? ""}`);
  }

  /** False if the run stopped before it counted anything. */
  get hasCounts(): boolean {
    return [...this.rows.keys()].some((key) => /^(work|samples|committed|coverage) /.test(key));
  }

  get containers(): number | null {
    const rows = this.of("containers");
    return rows.length > 0 ? total(rows) : null;
  }

  get samples(): number | null {
    return this.hasCounts ? total(this.of("samples")) : null;
  }

  rowsOf(definition: Definition): number | null {
    if (!this.hasCounts || definition.kind === "check") return null;
    return total(
      this.of("rows", definitionKey(definition)).filter(({ detail }) => detail !== FACTS.channelMetrics.name),
    );
  }

  workOf(definition: Definition): { reasons: string[]; containers: number } | undefined {
    const rows = this.of("work", definitionKey(definition));
    return this.hasCounts
      ? { reasons: unique(rows.map(({ detail }) => String(detail))).sort(), containers: total(rows) }
      : undefined;
  }

  last(entry: LogEntry, subject: string | bigint): Row | undefined {
    return this.of(entry, subject).at(-1);
  }

  private of(entry: LogEntry, subject: string | bigint = ""): Row[] {
    return this.rows.get(`${entry} ${subject}`) ?? [];
  }
}
