import { unique } from "../../base/support/collections.js";
import type { PlannedStatement } from "../../compiler/plan/plan.js";
import type { Session } from "../../engines/session.js";
import { select, unionAll } from "../../sql/build.js";
import type { Query } from "../../sql/tree.js";

/** Those of the queries that give a row. They are asked in one statement. */
export async function havingRows(session: Session, queries: readonly Query[]): Promise<Query[]> {
  if (queries.length === 0) return [];
  const numbered = unionAll(queries.map((from, index) => select([{ query_number: index }], { from })));
  const rows = await session.rows(select(["query_number"], { from: numbered, distinct: true }));
  return queries.filter((_, index) => rows.some(({ query_number }) => Number(query_number) === index));
}

/** Finds out which of some statements have work to do, for all of them at once when the first is asked about. */
export class Conditions {
  private needless: Promise<readonly PlannedStatement[]> | undefined;

  constructor(private readonly statements: readonly PlannedStatement[]) {}

  async hasWork(statement: PlannedStatement, session: Session): Promise<boolean> {
    return !statement.onlyIf || !(await this.ask(session)).includes(statement);
  }

  /** Asks before an answer is needed. After a fault, `hasWork` asks again. */
  async askAhead(session: Session): Promise<void> {
    await this.ask(session).catch(() => "it is reported if it comes again");
  }

  private ask(session: Session): Promise<readonly PlannedStatement[]> {
    this.needless ??= this.findNeedless(session).catch((error: unknown) => {
      this.needless = undefined;
      throw error;
    });
    return this.needless;
  }

  /** A statement's later queries are dearer, so each is asked only if those before it gave no row. */
  private async findNeedless(session: Session): Promise<readonly PlannedStatement[]> {
    let open = this.statements.filter(({ onlyIf }) => onlyIf);
    for (let round = 0; ; round++) {
      const queries = unique(open.flatMap(({ onlyIf }) => onlyIf?.[round] ?? []));
      if (queries.length === 0) return open;
      const met = await havingRows(session, queries);
      open = open.filter(({ onlyIf }) => !onlyIf?.some((query) => met.includes(query)));
    }
  }
}
