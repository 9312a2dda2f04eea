import * as z from "zod";

const count = z.number().int().nonnegative();

const schemaFinding = z.strictObject({
  source_column: z.string().nullable(),
  source_type: z.string().nullable(),
  target_column: z.string().nullable(),
  target_type: z.string().nullable(),
  compatible: z.boolean(),
  reason: z.string().nullable().describe("Why the target's type does not hold every value of the source's."),
});

const aggregateResult = z.strictObject({
  rule: z.string().describe("Such as `sum(price) by region`."),
  passed: z.boolean(),
  groups: count,
  missing_in_source: count,
  missing_in_target: count,
  mismatch: count,
});

/** What a reconciliation counted. What its report type does not look at is null. */
const reconciliationMetrics = z.strictObject({
  source_rows: count.nullable(),
  target_rows: count.nullable(),
  missing_in_source: count.nullable().describe("Rows that only the target has."),
  missing_in_target: count.nullable().describe("Rows that only the source has."),
  mismatch: count.nullable().describe("Pairs that differ in a column without a tolerance."),
  threshold_mismatch: count.nullable().describe("Pairs with a column outside its tolerance."),
  duplicate_keys: count.nullable(),
  columns: z.record(z.string(), count).nullable().describe("The columns at fault, each with its number of pairs."),
  schema: z.strictObject({ passed: z.boolean(), columns: z.array(schemaFinding) }).nullable(),
  aggregates: z.array(aggregateResult).nullable(),
});

export const reconciliationValidation = z.strictObject({
  kind: z.literal("reconciliation"),
  name: z.string(),
  passed: z.boolean(),
  severity: z.literal("error"),
  pass_rate: z.number().nullable().describe("The share of the source's rows that the target has without a fault."),
  threshold: z.null(),
  report_type: z.enum(["all", "schema", "row", "data", "aggregates"]),
  source: z.string(),
  target: z.string(),
  metrics: reconciliationMetrics,
});

export type SchemaFinding = z.infer<typeof schemaFinding>;
export type ReconciliationMetrics = z.infer<typeof reconciliationMetrics>;
export type ReconciliationValidation = z.infer<typeof reconciliationValidation>;
