import { type Column, columnOf } from "../sql/column.js";
import { Printer } from "../sql/printer.js";
import type { Query, Relation, Statement } from "../sql/tree.js";
import { type Engine, EngineError, type Row } from "./engine.js";
import { grantHint } from "./spark-errors.js";
import { statementsToClearLeftovers } from "./spark-leftovers.js";

/** Prints SQL trees in an engine's dialect, and runs them there. */
export class Session {
  private readonly printer: Printer;

  constructor(
    readonly engine: Engine,
    readonly runId = "",
    readonly signal?: AbortSignal,
  ) {
    this.printer = new Printer(engine.dialect, runId);
  }

  /** A session that ignores the abort signal, for cleaning up after this one has been aborted. */
  uninterruptible(): Session {
    return new Session(this.engine, this.runId);
  }

  async run(statement: Statement): Promise<void> {
    // The signal is checked before and after the parts, because they may be a transaction that must not be left open.
    this.signal?.throwIfAborted();
    const parts = this.printer.statement(statement);
    if (await this.engine.waitForLostStatement?.(parts.at(-1) ?? "", this.signal)) return;
    try {
      await this.send(parts);
    } catch (error) {
      if (statement.kind === "createSchema" && (await this.existsDespiteRefusal(statement.name, error))) return;
      const isScratch = statement.kind === "createTableAs" && statement.mode === "scratch";
      const clearing = isScratch && statementsToClearLeftovers(this.engine.dialect, statement.table, error);
      if (!clearing) throw error;
      await this.send([...clearing, ...parts]);
    }
    this.signal?.throwIfAborted();
  }

  /**
   * Whether a schema exists although creating it was refused. Unity Catalog can refuse even `IF NOT EXISTS` to a user
   * who may only write in that schema.
   */
  private async existsDespiteRefusal(schema: readonly string[], refusal: unknown): Promise<boolean> {
    if (!(refusal instanceof EngineError && grantHint(refusal.message))) return false;
    return this.send([this.printer.describeSchema(schema)]).then(
      () => true,
      () => false,
    );
  }

  private async send(statements: readonly string[]): Promise<void> {
    for (const sql of statements) await collect(this.engine.stream(sql, this.signal));
  }

  batches(query: Query): AsyncIterable<Row[]> {
    this.signal?.throwIfAborted();
    return this.engine.stream(this.printer.query(query), this.signal);
  }

  rows(query: Query): Promise<Row[]> {
    return collect(this.batches(query));
  }

  /** Returns the columns of a table, or undefined if there is no such table. */
  async describe(relation: Relation): Promise<Column[] | undefined> {
    this.signal?.throwIfAborted();
    try {
      const rows = await collect(this.engine.stream(this.printer.describe(relation), this.signal));
      return rows.map((row) => Object.values(row)).map(([name, type]) => columnOf(String(name), String(type)));
    } catch (error) {
      if (error instanceof EngineError && error.kind === "missing") return undefined;
      throw error;
    }
  }
}

export async function collect(batches: AsyncIterable<Row[]>): Promise<Row[]> {
  const all: Row[][] = [];
  for await (const batch of batches) all.push(batch);
  return all.flat();
}
