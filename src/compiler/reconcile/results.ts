import { basename } from "node:path";
import type { AggregateRule, Reconciliation, Side } from "../../language/ir/reconciliation.js";
import type { SchemaFinding } from "../../run-report/reconciliation.js";
import * as S from "../../sql/build.js";
import type { ComposedType, Expr, Query, Statement, Table } from "../../sql/tree.js";
import type { PlannedStatement } from "../plan/plan.js";
import type { Comparison } from "./comparison.js";
import { finding } from "./findings.js";
import { vendorOf } from "./outside.js";
import type { ReconcileTarget } from "./reconcile-target.js";

const fields = (all: Record<string, ComposedType>): ComposedType => ({ fields: all });
const TABLE_NAME = fields({ catalog: "string", schema: "string", table_name: "string" });
const RUN_METRICS = fields({ status: "boolean", run_by_user: "string", exception_message: "string" });
const MISSING = { missing_in_source: "bigint", missing_in_target: "bigint" } as const;

/**
 * The result tables, in Lakebridge's layout. They are written in this order, with `main` last, so that a row in `main`
 * proves that the reconciliation's rows in the other tables are complete.
 */
export const RESULT_TABLES = {
  details: {
    recon_table_id: "bigint",
    recon_type: "string",
    status: "boolean",
    data: "map[]",
    inserted_ts: "timestamp",
  },
  metrics: {
    recon_table_id: "bigint",
    recon_metrics: fields({
      row_comparison: fields(MISSING),
      column_comparison: fields({
        absolute_mismatch: "bigint",
        threshold_mismatch: "bigint",
        mismatch_columns: "string",
      }),
      schema_comparison: "boolean",
    }),
    run_metrics: RUN_METRICS,
    inserted_ts: "timestamp",
  },
  aggregate_rules: { rule_id: "bigint", rule_type: "string", rule_info: "map", inserted_ts: "timestamp" },
  aggregate_details: {
    recon_table_id: "bigint",
    rule_id: "bigint",
    recon_type: "string",
    data: "map[]",
    inserted_ts: "timestamp",
  },
  aggregate_metrics: {
    recon_table_id: "bigint",
    rule_id: "bigint",
    recon_metrics: fields({ ...MISSING, mismatch: "bigint" }),
    run_metrics: RUN_METRICS,
    inserted_ts: "timestamp",
  },
  main: {
    recon_table_id: "bigint",
    recon_id: "string",
    source_type: "string",
    source_table: TABLE_NAME,
    target_table: TABLE_NAME,
    report_type: "string",
    operation_name: "string",
    start_ts: "timestamp",
    end_ts: "timestamp",
  },
} as const satisfies Record<string, Record<string, ComposedType>>;

export type ResultTable = keyof typeof RESULT_TABLES;
type Rows = { [Name in ResultTable]?: Query[] };

/** A reconciliation that has stored its findings, or that has ended in an error. */
export interface Outcome {
  readonly step: Reconciliation;
  readonly comparison?: Comparison;
  readonly error?: string;
  /** The error is recorded only if this table is empty. */
  readonly unlessFound?: Table;
  readonly startedAt?: Date;
}

/** The rows that these outcomes add to each table, in the order of writing. */
export function resultRows(outcomes: readonly Outcome[], reconcileTarget: ReconcileTarget): Map<ResultTable, Query> {
  const all = outcomes.map((outcome) => rowsOf(outcome, reconcileTarget));
  const tables = (Object.keys(RESULT_TABLES) as ResultTable[]).filter((name) => all.some((rows) => rows[name]));
  return new Map(tables.map((name) => [name, S.unionAll(all.flatMap((rows) => rows[name] ?? []))]));
}

/**
 * Appends the results. The rows' ids are derived from the run's id, so a statement that is repeated finds its rows
 * already there, and adds none.
 */
export function recordResults(
  outcomes: readonly Outcome[],
  reconcileTarget: ReconcileTarget,
): { tables: ResultTable[]; statements: PlannedStatement[] } {
  const added = resultRows(outcomes, reconcileTarget);
  const statements = [...added].flatMap(([name, rows]): PlannedStatement[] => {
    const table = reconcileTarget.results(name);
    const id = name === "aggregate_rules" ? "rule_id" : "recon_table_id";
    const query = S.select(["n.*"], {
      from: [rows, "n"],
      joins: [S.antiJoin(table, "o", S.matching("n", "o", id))],
    });
    const create: Statement = { kind: "createTable", table, columns: Object.entries(RESULT_TABLES[name]) };
    return [
      { purpose: `Create ${name}`, sql: create },
      { purpose: `Append to ${name}`, sql: { kind: "insert", table, query } },
    ];
  });
  return { tables: [...added.keys()], statements };
}

const idOf = (...parts: S.In[]): Expr =>
  S.call("hash64", S.concat(S.RUN_ID, ...parts.flatMap((part) => [S.text(" "), part])));

export const tableIdOf = ({ name }: Reconciliation, part: "rows" | "rules"): Expr => idOf(S.text(part), S.text(name));

export const ruleIdOf = ({ name }: Reconciliation, ruleNumber: S.In): Expr =>
  idOf(S.text("rule"), S.cast(ruleNumber, "string"), S.text(name));

function rowsOf({ step, comparison, error, unlessFound, startedAt }: Outcome, reconcileTarget: ReconcileTarget): Rows {
  const findings =
    comparison?.findings ?? S.selectAll(failedFindings(step), unlessFound && S.not(S.exists(S.selectAll(unlessFound))));
  const row = <Name extends ResultTable>(
    name: Name,
    values: Partial<Record<keyof (typeof RESULT_TABLES)[Name], S.In>>,
    where: S.In,
  ): Query => {
    const given: Partial<Record<string, S.In>> = { inserted_ts: S.call("now"), ...values };
    const types: Record<string, ComposedType> = RESULT_TABLES[name];
    return S.select([S.mapRecord(types, (type, column) => S.cast(given[column] ?? S.NULL, type))], {
      from: findings,
      where,
    });
  };
  const [isTotals, isRule] = [S.eq("entry", S.text("totals")), S.eq("entry", S.text("rule"))];
  const isSample = S.isNotNull("sample_rows");
  const run_metrics = S.struct({
    status: "has_passed",
    run_by_user: S.call("current_user"),
    exception_message: S.text(reconcileTarget.redact(error ?? "")),
  });
  const missing = { missing_in_source: "missing_in_source", missing_in_target: "missing_in_target" };
  const { source, target } = step.sides;
  const main = (recon_table_id: Expr, operation: string, report: string): Query =>
    row(
      "main",
      {
        recon_table_id,
        recon_id: S.RUN_ID,
        source_type: S.text(
          vendorOf(source, reconcileTarget.settings)?.title ??
            (source.origin.kind === "file" ? "File" : reconcileTarget.dialect.title),
        ),
        source_table: tableName(source, reconcileTarget),
        target_table: tableName(target, reconcileTarget),
        report_type: S.text(report),
        operation_name: S.text(operation),
        start_ts: startedAt ? S.call("instant_of_micros", startedAt.getTime() * 1000) : "found_at",
        end_ts: "found_at",
      },
      isTotals,
    );

  const ofRows = (): Rows => {
    const recon_table_id = tableIdOf(step, "rows");
    const schema = comparison?.schema;
    const isCompatible = schema?.every(({ compatible }) => compatible);
    const recon_metrics = S.struct({
      row_comparison: S.when(S.isNotNull("missing_in_source"), S.struct(missing)),
      column_comparison: S.when(
        S.and(S.isNotNull("mismatch_count"), step.report !== "row"),
        S.struct({
          absolute_mismatch: "mismatch_count",
          threshold_mismatch: "threshold_count",
          mismatch_columns: S.shown("mismatch_columns", ""),
        }),
      ),
      schema_comparison: isCompatible ?? S.nothing("boolean"),
    });
    const details = [
      row(
        "details",
        { recon_table_id, recon_type: "entry", status: false, data: "sample_rows" },
        S.and(isSample, S.isNull("rule_number")),
      ),
      ...(schema?.length
        ? [
            row(
              "details",
              {
                recon_table_id,
                recon_type: S.text("schema"),
                status: isCompatible,
                data: S.array(schema.map(schemaEntries)),
              },
              isTotals,
            ),
          ]
        : []),
    ];
    return {
      details,
      metrics: [row("metrics", { recon_table_id, recon_metrics, run_metrics }, isTotals)],
      main: [main(recon_table_id, "reconcile", step.report)],
    };
  };

  const ofRules = (): Rows => {
    const recon_table_id = tableIdOf(step, "rules");
    const rule_id = ruleIdOf(step, "rule_number");
    const rule_info = S.cases(step.aggregates.map((rule, number) => [S.eq("rule_number", number), ruleInfo(rule)]));
    const recon_metrics = S.when(S.isNotNull("mismatch_count"), S.struct({ ...missing, mismatch: "mismatch_count" }));
    const ids = { recon_table_id, rule_id };
    return {
      aggregate_rules: [row("aggregate_rules", { rule_id, rule_type: S.text("AGGREGATE"), rule_info }, isRule)],
      aggregate_metrics: [row("aggregate_metrics", { ...ids, recon_metrics, run_metrics }, isRule)],
      aggregate_details: [
        row(
          "aggregate_details",
          { ...ids, recon_type: "entry", data: "sample_rows" },
          S.and(isSample, S.isNotNull("rule_number")),
        ),
      ],
      main: [main(recon_table_id, "aggregates-reconcile", "aggregate")],
    };
  };

  const [rows, rules] = [step.report === "aggregates" ? {} : ofRows(), step.aggregates.length > 0 ? ofRules() : {}];
  return { ...rows, ...rules, main: [...(rows.main ?? []), ...(rules.main ?? [])] };
}

function failedFindings({ aggregates }: Reconciliation): Query {
  return S.unionAll([
    finding({ entry: S.text("totals"), has_passed: false }),
    ...aggregates.map((_, rule_number) => finding({ entry: S.text("rule"), rule_number, has_passed: false })),
  ]);
}

function tableName({ origin }: Side, { redact }: ReconcileTarget): Expr {
  const parts =
    origin.kind === "table"
      ? origin.name.map(({ text }) => text)
      : [origin.kind === "file" ? basename(origin.path) : "query"];
  const [table, schema, catalog] = parts.map(redact).reverse();
  return S.struct({ catalog: S.text(catalog), schema: S.text(schema), table_name: S.text(table) });
}

const textMap = (record: Record<string, string | null>): Expr => ({
  kind: "map",
  keys: Object.keys(record).map(S.text),
  values: Object.values(record).map(S.text),
});

function schemaEntries(column: SchemaFinding): Expr {
  return textMap({
    source_column: column.source_column,
    source_datatype: column.source_type,
    databricks_column: column.target_column,
    databricks_datatype: column.target_type,
    is_valid: String(column.compatible),
    reason: column.reason,
  });
}

function ruleInfo({ aggregate, column, by }: AggregateRule): Expr {
  const groups = by.map(({ name }) => name.toLowerCase()).sort();
  return textMap({
    agg_type: aggregate,
    agg_column: column?.name.toLowerCase() ?? "*",
    group_by_columns: groups.length > 0 ? groups.join(", ") : null,
  });
}
