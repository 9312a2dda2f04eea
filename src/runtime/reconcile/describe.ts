import type { Opened } from "../../compiler/reconcile/outside.js";
import { typesOf } from "../../compiler/reconcile/side.js";
import { EngineError, type Row } from "../../engines/engine.js";
import type { Session } from "../../engines/session.js";
import * as S from "../../sql/build.js";
import { Printer } from "../../sql/printer.js";
import type { Table } from "../../sql/tree.js";

export interface Described {
  readonly name: string;
  readonly type: string;
}

export async function rowsOf(session: Session, { relation, setup }: Opened): Promise<Row[]> {
  for (const statement of setup) await session.run(statement);
  return session.rows(S.selectAll(relation));
}

/** A relation's columns, with the engine's whole name for each type. `view` is a name that may be used for that. */
export async function describe(
  session: Session,
  { relation, setup }: Opened,
  view: string,
  needsLength: (name: string) => boolean,
): Promise<Described[]> {
  const { dialect } = session.engine;
  const printer = new Printer(dialect);
  const ask = async (sql: string): Promise<string[][]> => {
    session.signal?.throwIfAborted();
    const rows: Row[] = [];
    for await (const batch of session.engine.stream(sql, session.signal)) rows.push(...batch);
    return rows.map((row) => Object.values(row).map(String));
  };
  for (const statement of setup) await session.run(statement);
  const columns = (await ask(printer.describe(relation))).map(([name = "", type = ""]) => ({ name, type }));

  // Spark's DESCRIBE shortens the type of a struct with many fields.
  for (const column of columns.filter(({ type }) => /\.\.\. \d+ more fields?/.test(type))) {
    const [row] = await session.rows(typesOf(S.selectAll(relation, false), { whole_type: column.name }));
    column.type = String(row?.whole_type);
  }

  const texts = columns.filter(({ name, type }) => dialect.hidesTextLengths && type === "string" && needsLength(name));
  const isAmbiguous = new Set(columns.map(({ name }) => name.toLowerCase())).size < columns.length;
  if (texts.length === 0 || isAmbiguous) return columns;
  const readLengths = async (table: Table): Promise<Described[]> => {
    for (const column of texts) {
      const facts = await ask(printer.describeColumn(table, column.name));
      column.type = facts.find(([fact]) => fact === "data_type")?.[1] ?? column.type;
    }
    return columns;
  };
  if (relation.kind === "table") {
    try {
      return await readLengths(relation);
    } catch (error) {
      // Spark selects from a path such as parquet.`/data`, but describes its columns only through a view.
      if (!(error instanceof EngineError && (error.kind === "missing" || error.kind === "failed"))) throw error;
    }
  }
  const named = S.table(`${view}_described`);
  await session.run({ kind: "createView", view: named, of: S.selectAll(relation) });
  return readLengths(named);
}
