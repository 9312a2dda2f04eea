import { fail } from "../../base/diagnostics/diagnostic.js";
import { groupBy, present } from "../../base/support/collections.js";
import {
  type AggregateRule,
  bothSides,
  describeRule,
  type SideName,
  sameName,
} from "../../language/ir/reconciliation.js";
import * as S from "../../sql/build.js";
import { MOST_DIGITS } from "../../sql/data-type.js";
import type { Expr, Query, Relation } from "../../sql/tree.js";
import { coded } from "../storage/raise.js";
import type { Compared, ComparisonBuilder } from "./comparison-builder.js";
import { countWhere, finding, samples, total } from "./findings.js";
import { asDecimal, type Form, show, withoutPlaceholders } from "./form.js";
import { type SampleLayout, sampleEntries, sampleLayout } from "./sample-layout.js";
import { isFiniteNumber, isOutside } from "./tolerance.js";

const RELATIVE_TOLERANCE = 1e-9;
/** How much the order of its terms can change a sum of doubles, relative to the size of the terms. */
const ROUNDING = 2 ** -50;
const DOUBLE: Form = { kind: "float", bits: 64 };

interface Result {
  readonly form: Form;
  readonly value: Expr;
  /** How far a floating-point result may move with the order of the rows. It counts only where terms cancel. */
  readonly noise?: Expr;
}

interface Numbered {
  readonly rule: AggregateRule;
  readonly number: number;
}

/** Rules with one grouping share one query. */
export function groupingsOf(rules: readonly AggregateRule[]): Numbered[][] {
  const keyOf = ({ rule }: Numbered): string => JSON.stringify(rule.by.map(({ name }) => name.toLowerCase()).sort());
  return [
    ...groupBy(
      rules.map((rule, number) => ({ rule, number })),
      keyOf,
    ).values(),
  ];
}

/** The layout of a rule's samples. The order of `groups` changes no name. */
export function ruleLayout(rule: AggregateRule, groups: readonly { readonly name: string }[] = rule.by): SampleLayout {
  return sampleLayout(
    groups.map(({ name }) => name.toLowerCase()),
    [`${rule.aggregate}_${rule.column?.name ?? "rows"}`.toLowerCase()],
  );
}

/** Stages one grouping's results. It gives their findings, and a query of both sides' numbers of rows. */
export function lowerGrouping(
  comparison: ComparisonBuilder,
  rules: readonly Numbered[],
  rows: Relation,
  index: number,
): { findings: Query[]; census: Query } {
  const columnOf = (name: { name: string }): Compared => present(comparison.columns.find(sameName(name)));
  const groups = present(rules[0]).rule.by.map(columnOf);
  const groupIds = groups.map(({ id }) => id);
  const outputs = rules.map(({ rule, number }) => {
    const results = bothSides((side) => resultOf(rule, rule.column && columnOf(rule.column), side));
    const [base, compare, noise] = [`a${number}`, `b${number}`, `n${number}`];
    const { source, target } = results;
    const { form } = source;
    const pair = [S.expr(base), S.expr(compare)] as const;
    const agree = form.kind === "float" ? agreeRoughly(...pair, source.noise && S.expr(noise)) : S.same(...pair);
    const outside = rule.tolerance && isOutside(pair, form, rule.tolerance, describeRule(rule));
    return {
      number,
      columns: {
        [base]: source.value,
        [compare]: target.value,
        [noise]: source.noise && target.noise && S.add(source.noise, target.noise),
      },
      differs: S.and(S.not(agree), outside),
      entries: sampleEntries(
        ruleLayout(rule, groups),
        groups.map((group) => show(S.expr(group.id), group.form)),
        [{ source: show(pair[0], form), target: show(pair[1], form), differs: S.isNotNull("group_fault") }],
      ),
    };
  });
  const counts = { in_source: total("in_source"), in_target: total("in_target") };
  const staged = comparison.stage(
    `Aggregate both sides${groups.length > 0 ? ` by ${groups.map(({ name }) => name).join(", ")}` : ""}`,
    `groups_${index + 1}`,
    S.select([...groupIds, counts, ...outputs.map(({ columns }) => columns)], { from: rows, groupBy: groupIds }),
  );

  const byRule = (pick: (output: (typeof outputs)[number]) => Expr): Expr =>
    S.cases(outputs.map((output) => [S.eq("rule_index", output.number), pick(output)]));
  // Without groups, each side has one result, even if it has no rows.
  const absences = groups.length === 0 ? [] : (["source", "target"] as const);
  const fault = S.cases([
    ...absences.map((side): [Expr, Expr] => [S.eq(`in_${side}`, 0), S.text(`missing_in_${side}`)]),
    [byRule(({ differs }) => differs), S.text("mismatch")],
  ]);
  const numbers = S.values(outputs.map(({ number }) => ({ rule_index: number })));
  // Each rule gets a row of findings, even if there are no groups at all.
  const judged = S.select(["*", { group_fault: S.when(S.isNotNull("in_source"), fault) }], {
    from: [numbers, "n"],
    joins: [S.leftJoin(staged, "g", true)],
  });
  const faults = (kind: string): Expr => countWhere(S.eq("group_fault", S.text(kind)));
  const verdicts = finding(
    {
      entry: S.text("rule"),
      rule_number: "rule_index",
      has_passed: S.eq(S.call("count", "group_fault"), 0),
      missing_in_source: faults("missing_in_source"),
      missing_in_target: faults("missing_in_target"),
      mismatch_count: faults("mismatch"),
      group_count: S.call("count", "in_source"),
    },
    { from: judged, groupBy: ["rule_index"] },
  );
  const sampled = samples({
    from: judged,
    where: S.isNotNull("group_fault"),
    kind: S.expr("group_fault"),
    rule: "rule_index",
    order: groupIds,
    entries: { keys: byRule((output) => output.entries.keys), values: byRule((output) => output.entries.values) },
    limit: comparison.step.samples,
  });
  return { findings: [verdicts, ...sampled], census: S.select([counts], { from: staged }) };
}

function agreeRoughly(a: Expr, b: Expr, noise: Expr | undefined): Expr {
  const size = S.call("greatest", S.call("abs", a), S.call("abs", b));
  const relative = S.multiply(S.cast(size, "double"), S.double(RELATIVE_TOLERANCE));
  const allowed = noise ? S.call("greatest", relative, S.when(isFiniteNumber(noise), noise, S.double(0))) : relative;
  const isClose = S.and(isFiniteNumber(a), isFiniteNumber(b), S.le(S.call("abs", S.subtract(a, b)), allowed));
  return S.or(S.same(a, b), S.call("coalesce", isClose, false));
}

function resultOf(rule: AggregateRule, column: Compared | undefined, side: SideName): Result {
  const ofSide = (value: S.In): Expr => S.when(S.eq(`in_${side}`, 1), value);
  const { aggregate } = rule;
  if (!column || aggregate === "count") {
    const counted = column ? withoutPlaceholders(S.expr(column.id), column.form) : 1;
    return { form: { kind: "exact", whole: 19, scale: 0 }, value: S.call("count", ofSide(counted)) };
  }
  const refusal = (fault: string): Expr =>
    S.call("raise", coded("unsuitableColumn", `${describeRule(rule)} ${fault}.`));
  const [tooLarge, overflows] = [refusal(`needs more than ${MOST_DIGITS} digits`), refusal("overflows a double")];
  const measure = measureOf(column, tooLarge);
  const { form } = measure;
  const value = ofSide(measure.value);
  if (aggregate === "min" || aggregate === "max") return { form, value: S.call(aggregate, value) };
  if (aggregate === "mode") return { form, value: S.call("smallest_mode", value) };
  if (form.kind !== "exact" && form.kind !== "float") {
    const fix = "Convert it with a transform, or for a CSV file with `types`.";
    return fail("unsuitableColumn", `${describeRule(rule)} needs numbers on both sides.`, rule.span, fix);
  }

  const double = S.cast(value, "double");
  const count = S.call("count", value);
  const finite = form.kind === "float" ? S.when(isFiniteNumber(double), double) : double;
  const isAllFinite = S.eq(S.call("count", finite), count);
  const rounding = (size: "sum" | "max"): Expr => S.multiply(S.call(size, S.call("abs", double)), S.double(ROUNDING));
  // Two results that overflow would both be infinite, and so agree.
  const checked = (result: Expr): Expr =>
    form.kind === "float" ? S.when(S.and(isAllFinite, S.not(isFiniteNumber(result))), overflows, result) : result;
  // DuckDB refuses the deviation of a value that is not finite.
  const spread = (name: "stddev_samp" | "var_samp"): Expr =>
    S.when(S.and(S.not(isAllFinite), S.gt(count, 1)), S.double(Number.NaN), checked(S.call(name, finite)));
  if (aggregate === "median") return { form: DOUBLE, value: S.call("median", double) };
  if (aggregate === "stddev") return { form: DOUBLE, value: spread("stddev_samp"), noise: rounding("max") };
  if (aggregate === "variance") {
    return {
      form: DOUBLE,
      value: spread("var_samp"),
      noise: S.multiply(rounding("max"), S.add(S.call("stddev_samp", finite), rounding("max"))),
    };
  }
  const sum = ((): Result => {
    if (form.kind === "float") return { form: DOUBLE, value: checked(S.call("sum", double)), noise: rounding("sum") };
    // Spark's sum of a BIGINT overflows, and outside ANSI mode that of a DECIMAL becomes NULL.
    const whole = MOST_DIGITS - form.scale;
    const exact = S.call("sum", asDecimal(value, whole, form.scale));
    return { form: { ...form, whole }, value: S.when(S.and(S.isNull(exact), S.gt(count, 0)), tooLarge, exact) };
  })();
  if (aggregate === "sum") return sum;
  const perRow = (amount: Expr): Expr =>
    S.divide(S.cast(amount, "double"), S.cast(S.call("nullif", count, 0), "double"));
  return { form: DOUBLE, value: perRow(sum.value), noise: sum.noise && perRow(sum.noise) };
}

/** Numbers that are compared as text become numbers again. */
function measureOf({ id, form }: Compared, tooLarge: Expr): Result {
  if (form.kind !== "spelled") return { form, value: S.expr(id) };
  const { scale } = form;
  if (scale === undefined) return { form: DOUBLE, value: S.cast(id, "double") };
  const number = withoutPlaceholders(S.expr(id), form);
  const decimal = S.tryCast(number, { precision: MOST_DIGITS, scale });
  const value = S.when(S.and(S.isNull(decimal), S.isNotNull(number)), tooLarge, decimal);
  return { form: { kind: "exact", whole: MOST_DIGITS - scale, scale }, value };
}
