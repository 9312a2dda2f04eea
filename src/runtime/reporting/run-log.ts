import { groupBy, unique, uniqueBy } from "../../base/support/collections.js";
import type { Entity } from "../../compiler/storage/entities.js";
import type { LogEntry } from "../../compiler/storage/run-log.js";
import type { Row } from "../../engines/engine.js";
import { definitionKey } from "../../language/definitions/kinds.js";
import type { Definition } from "../../language/ir/report.js";
import { selectorKey, type Track } from "../../language/ir/track.js";

const total = (rows: readonly Row[]): number => rows.reduce((sum, { amount }) => sum + Number(amount), 0);

/** The figures in a run's log. Counts add up over batches; of all else, the last holds. */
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
    return this.lastAmount("containers");
  }

  get samples(): number | null {
    return this.hasCounts ? total(this.counts("samples")) : null;
  }

  samplesOf(definition: Definition): number {
    return total(this.counts("samples", definitionKey(definition)));
  }

  rowsOf(definition: Definition, { name }: Entity): number {
    return total(this.counts("rows", definitionKey(definition)).filter(({ detail }) => detail === name));
  }

  workOf(definition: Definition): { reasons: string[]; containers: number } {
    const rows = this.counts("work", definitionKey(definition));
    return { reasons: unique(rows.map(({ detail }) => String(detail))).sort(), containers: total(rows) };
  }

  containersWith(channel: Track): number | null {
    return this.lastAmount("channel", selectorKey(channel));
  }

  /** Those that were logged together with this verdict. */
  worstContainers({ subject, logged_at }: Row): { id: string; hasData: boolean }[] {
    const rows = this.of("worst", String(subject)).filter((row) => Number(row.logged_at) === Number(logged_at));
    return uniqueBy(rows, ({ detail }) => String(detail))
      .sort((a, b) => Number(a.amount) - Number(b.amount))
      .map(({ detail, other_amount: seconds }) => ({ id: String(detail), hasData: seconds !== 0 }));
  }

  last(entry: LogEntry, subject?: string | bigint): Row | undefined {
    return this.of(entry, subject).at(-1);
  }

  private lastAmount(entry: LogEntry, subject?: string): number | null {
    const row = this.last(entry, subject);
    return row ? Number(row.amount) : null;
  }

  /** An insert whose reply was lost may have been repeated, so each batch counts once. */
  private counts(entry: LogEntry, subject?: bigint): Row[] {
    return uniqueBy(this.of(entry, subject), ({ detail, other_amount: batch }) => `${batch} ${detail}`);
  }

  private of(entry: LogEntry, subject: string | bigint = ""): Row[] {
    return this.rows.get(`${entry} ${subject}`) ?? [];
  }
}
