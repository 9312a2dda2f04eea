import * as S from "../../sql/build.js";
import type { Expr, Query, Relation } from "../../sql/tree.js";
import type { SampleEntries } from "./sample-layout.js";

/**
 * What a comparison leaves, in one shape for all: an `entry` of `totals`, one of `rule` for each aggregate rule, and one
 * with the `samples` of each kind of fault, of the rows or of a rule.
 */
export const FINDINGS = {
  entry: "string",
  rule_number: "int",
  has_passed: "boolean",
  source_rows: "bigint",
  target_rows: "bigint",
  missing_in_source: "bigint",
  missing_in_target: "bigint",
  mismatch_count: "bigint",
  threshold_count: "bigint",
  faulty_pairs: "bigint",
  duplicate_keys: "bigint",
  group_count: "bigint",
  /** For each compared column, the pairs in which it is at fault. */
  column_faults: "double[]",
  mismatch_columns: "string",
  /** Faults that may be nothing but Oracle's NULL for empty text. */
  empty_texts: "bigint",
  found_at: "timestamp",
  sample_rows: "map[]",
} as const satisfies S.Schema;

export type Finding = Partial<Record<keyof typeof FINDINGS, S.In>>;

export function finding(values: Finding, clauses?: S.Clauses): Query {
  const all: Finding = { ...values, found_at: S.call("now") };
  return S.select([S.mapRecord(FINDINGS, (type, name) => S.cast(all[name as keyof Finding] ?? S.NULL, type))], clauses);
}

export const total = (value: S.In): Expr => S.cast(S.call("coalesce", S.call("sum", value), 0), "bigint");
export const countWhere = (test: S.In): Expr => S.call("count", S.when(test, 1));

interface Sampling {
  readonly from: Relation;
  readonly where: S.In;
  readonly kind: Expr;
  readonly rule?: S.In;
  /** Tells any two rows of a kind apart. */
  readonly order: readonly string[];
  /** The `keys` are the same for all rows of a rule. */
  readonly entries: SampleEntries;
  readonly limit: number;
  /** For each compared column, the column that says whether a row is at fault in it. */
  readonly faultFlags?: readonly string[];
}

const SAMPLE_GROUPS = ["fault_kind", "fault_rule"];

/** The first rows of each kind of fault, among which is the first for each column that is at fault. */
export function samples({ from, where, kind, rule, order, entries, limit, faultFlags = [] }: Sampling): Query[] {
  if (limit === 0) return [];
  const faults = S.select(["*", { fault_kind: kind, fault_rule: S.cast(rule ?? -1, "int") }], { from, where });
  // Engines disagree on where NULL sorts.
  const orderBy = order.length > 0 ? order.flatMap((name) => [S.isNotNull(name), name]) : ["fault_kind"];
  const chosen =
    faultFlags.length > 1
      ? coveringEachColumn(faults, orderBy, limit, faultFlags)
      : S.selectAll(ranked(faults, "sample_rank", orderBy), S.le("sample_rank", limit));
  const shown = S.select(
    [...SAMPLE_GROUPS, "sample_rank", { sample_keys: entries.keys, sample_values: entries.values }],
    { from: chosen },
  );
  const sample_rows = S.call("ranked_maps", "sample_rank", "sample_keys", "sample_values");
  const rule_number = S.call("nullif", "fault_rule", -1);
  const clauses = { from: shown, groupBy: [...SAMPLE_GROUPS, "sample_keys"] };
  return [finding({ entry: "fault_kind", rule_number, sample_rows }, clauses)];
}

function ranked(rows: Query, rankName: string, orderBy: readonly S.In[], within: readonly S.In[] = []): Query {
  const rank = S.over(S.window([...SAMPLE_GROUPS, ...within], orderBy), "row_number");
  return S.select(["*", { [rankName]: rank }], { from: rows });
}

/** Each column's first fault is always taken, even beyond the limit. The first of the other rows fill what is left. */
function coveringEachColumn(faults: Query, orderBy: readonly S.In[], limit: number, flags: readonly string[]): Query {
  // Only the first rows of each combination of faults can be chosen. That leaves few rows for the costly windows below.
  const combination = S.call("comma_list", ...flags.map((flag) => S.when(flag, S.text(flag))));
  const candidates = S.selectAll(
    ranked(faults, "combination_rank", orderBy, [combination]),
    S.le("combination_rank", limit),
  );
  const firstRanks = flags.map((flag) => [
    `first_${flag}`,
    S.over(S.window(SAMPLE_GROUPS), "min", S.when(flag, "sample_rank")),
  ]);
  const withFirsts = S.select(["*", Object.fromEntries(firstRanks)], {
    from: ranked(candidates, "sample_rank", orderBy),
  });
  const isFirst = S.or(...flags.map((flag) => S.eq("sample_rank", `first_${flag}`)));
  const prioritised = S.select(["*", { sample_priority: S.when(isFirst, 0, 1) }], { from: withFirsts });
  return S.selectAll(
    ranked(prioritised, "choice_rank", ["sample_priority", "sample_rank"]),
    S.or(S.eq("sample_priority", 0), S.le("choice_rank", limit)),
  );
}
