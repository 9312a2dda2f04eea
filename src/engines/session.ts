import { type Column, columnOf } from "../sql/column.js";
import { Printer } from "../sql/printer.js";
import type { Query, Relation, Statement } from "../sql/tree.js";
import { type Engine, EngineError, type Row } from "./engine.js";
import { grantHint } from "./spark-errors.js";
import { clearingLeftovers } from "./spark-leftovers.js";

/** An engine that takes SQL trees. */
export class Session {
  private readonly printer: Printer;

  constructor(
    readonly engine: Engine,
    readonly runId = "",
    readonly signal?: AbortSignal,
  ) {
    this.printer = new Printer(engine.dialect, runId);
  }

  /** For cleaning up after this session has been aborted. */
  uninterruptible(): Session {
    return new Session(this.engine, this.runId);
  }

  async run(statement: Statement): Promise<void> {
    // A statement of several parts may be a transaction, which must not be left open.
    this.signal?.throwIfAborted();
    const parts = this.printer.statement(statement);
    if (await this.engine.awaitCutOff?.(parts.at(-1) ?? "", this.signal)) return;
    try {
      await this.send(parts);
    } catch (error) {
      if (statement.kind === "createSchema" && (await this.needsNoCreating(statement.name, error))) return;
      const isScratch = statement.kind === "createTableAs" && statement.mode === "scratch";
      const clearing = isScratch && clearingLeftovers(this.engine.dialect, statement.table, error);
      if (!clearing) throw error;
      await this.send([...clearing, ...parts]);
    }
    this.signal?.throwIfAborted();
  }

  /** Someone who may write in one schema seldom may create others, and can be refused even with IF NOT EXISTS. */
  private async needsNoCreating(schema: readonly string[], refusal: unknown): Promise<boolean> {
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

  /** Undefined if there is no such table. */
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
