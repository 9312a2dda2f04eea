import { at, groupBy } from "../../../base/support/collections.js";
import * as S from "../../../sql/build.js";
import { kindOfType } from "../../../sql/column.js";
import type { Expr, Query, Statement } from "../../../sql/tree.js";
import { replaceAll } from "../../../sql/walk.js";
import type { Lowering } from "../context.js";
import type { SilverSource } from "./tables.js";

// A join alone lets Spark skip no file. So the runner reads the ids that the join will find, and writes them into the
// statements as literals. Scripts and jobs go without; Databricks prunes files by a join itself.

const MOST_RANGES = 12;
const MOST_TEXTS = 500;
/** With more ids than this, few files would be skipped. */
const MOST_READ = 20_000;

type Column = readonly [name: string, kind: "integer" | "text"];

function idColumns({ schedule }: Lowering, source: SilverSource): Column[] {
  const columns = schedule.optimisations.pruning === false ? [] : Object.entries(source.idKinds);
  return columns.filter((each): each is [string, Column[1]] => each[1] === "integer" || each[1] === "text");
}

/** The places in a join of `source` at which the ids may be named. */
export function pruningHints(lowering: Lowering, source: SilverSource): Expr[] {
  const ids: Record<string, Expr> = { container_id: source.containerId, ...source.channelKeys };
  return idColumns(lowering, source).map(([name, kind]) => ({
    kind: "hint",
    name: `${name} ${kind}`,
    operand: ids[name] ?? S.NULL,
  }));
}

/** Rows of `(hint_name, id_type, id_text)`: the distinct ids among `resolved`. */
export function idsToRead(lowering: Lowering, resolved: S.Clauses["from"]): Query | undefined {
  if (lowering.schedule.channels.length === 0) return undefined;
  const queries = idColumns(lowering, lowering.silver.open("channels", "s")).map(([name, kind]) => {
    const id = {
      hint_name: S.text(`${name} ${kind}`),
      id_type: S.call("typeof", name),
      id_text: S.cast(name, "string"),
    };
    return S.select([id], { from: resolved, distinct: true, where: S.isNotNull(name), limit: MOST_READ });
  });
  return queries.length > 0 ? S.unionAll(queries) : undefined;
}

/** `statement`, with the rows of `idsToRead` filled in. */
export function pruned(statement: Statement, rows: readonly Readonly<Record<string, unknown>>[]): Statement {
  const byName = groupBy(rows, ({ hint_name }) => hint_name);
  return replaceAll(statement, "hint", (hint) => {
    const own = byName.get(hint.name) ?? [];
    const kind = kindOfType(String(own[0]?.id_type));
    // Where the tables disagree on a type, the join casts, and `07` is 7.
    if (own.length >= MOST_READ || !hint.name.endsWith(` ${kind}`)) return hint;
    const ids = own.map(({ id_text }) => String(id_text));
    if (kind === "text") return ids.length <= MOST_TEXTS ? S.isIn(hint.operand, ids.map(S.text)) : hint;
    const within = ([low, high]: [bigint, bigint]): Expr =>
      low === high ? S.eq(hint.operand, low) : S.and(S.ge(hint.operand, low), S.le(hint.operand, high));
    return S.or(...rangesOf(ids.map(BigInt)).map(within));
  });
}

const compare = (a: bigint, b: bigint): number => Number(a > b) - Number(a < b);

/** A few ranges that hold all of `ids`, and leave out the widest gaps. */
export function rangesOf(ids: readonly bigint[]): [low: bigint, high: bigint][] {
  const sorted = ids.toSorted(compare);
  const gapBefore = (index: number): bigint => at(sorted, index) - at(sorted, index - 1);
  const cuts = [...sorted.keys()]
    .filter((index) => index > 0 && gapBefore(index) > 1n)
    .sort((a, b) => compare(gapBefore(b), gapBefore(a)))
    .slice(0, MOST_RANGES - 1)
    .sort((a, b) => a - b);
  return [0, ...cuts].map((first, index) => [at(sorted, first), at(sorted, (cuts[index] ?? sorted.length) - 1)]);
}
