import { toDecimal, toFraction } from "../../base/support/decimal.js";
import { type Bounds, pairsRows } from "../../language/ir/reconciliation.js";
import * as S from "../../sql/build.js";
import type { Expr, Query, Relation } from "../../sql/tree.js";
import { coded, raising } from "../storage/raise.js";
import type { Compared, ComparisonBuilder } from "./comparison-builder.js";
import { countWhere, type Finding, samples, total } from "./findings.js";
import { asDecimal, show } from "./form.js";
import { type SampleLayout, sampleEntries, sampleLayout } from "./sample-layout.js";
import { isOutside } from "./tolerance.js";

const COUNTS = { in_source: total("in_source"), in_target: total("in_target") };
const isRepeated = S.or(S.gt("in_source", 1), S.gt("in_target", 1));
const idsOf = (columns: readonly Compared[]): string[] => columns.map(({ id }) => id);
const namesOf = (columns: readonly Compared[]): string[] => columns.map(({ name }) => name);

/** The hash skips a NULL, so each value follows a mark of whether it is one. */
const fingerprint = (columns: readonly Compared[]): Expr =>
  S.call("fingerprint", ...columns.flatMap(({ id }) => [S.isNull(id), id]));

export interface RowFindings {
  /** A query of one row. */
  readonly totals: Query;
  readonly values: Finding;
  readonly samples: readonly Query[];
}

/** Cancels identical rows, pairs what is left, and counts the faults. */
export class RowComparison {
  private readonly keys: readonly Compared[];
  private readonly others: readonly Compared[];
  /** Whether hashes of the rows are compared first, so that only the rows that may differ are shuffled whole. */
  readonly sifts: boolean;

  constructor(
    private readonly comparison: ComparisonBuilder,
    private readonly columns: readonly Compared[],
  ) {
    this.keys = columns.filter(({ isKey }) => isKey);
    this.others = columns.filter(({ isKey }) => !isKey);
    // The hash does not see where one array ends and the next begins.
    this.sifts = comparison.mayFingerprint && columns.every(({ form }) => form.kind !== "nested");
  }

  /** The few columns that the first scan needs of each row. */
  get outline(): S.Columns {
    if (!this.sifts) return idsOf(this.keys);
    return [{ key_print: this.keyPrint, row_print: this.keys.length > 0 ? fingerprint(this.columns) : undefined }];
  }

  /** The layout of a sample of two rows that share a key. */
  get pairLayout(): SampleLayout {
    return sampleLayout(namesOf(this.keys), namesOf(this.others));
  }

  private get keyPrint(): Expr {
    return fingerprint(this.keys.length > 0 ? this.keys : this.columns);
  }

  lower(rows: Query, outline: Relation): RowFindings {
    const { distinct, census } = this.sifts ? this.sifted(rows, outline) : this.unsifted(rows, outline);
    const left = S.select([...idsOf(this.columns), { row_surplus: S.subtract("in_source", "in_target") }], {
      from: distinct,
      where: S.ne("in_source", "in_target"),
    });
    const hasPairs = pairsRows(this.comparison.step);
    const outcomes = hasPairs
      ? this.comparison.stage("Pair the rows that are left, and compare them", "outcomes", this.paired(left))
      : S.select(["*", { is_pair: false }], { from: left });
    return this.counted(outcomes, census, hasPairs ? this.others : []);
  }

  private distinctRows(clauses: S.Clauses): Query {
    return S.select([...idsOf(this.columns), COUNTS], { ...clauses, groupBy: idsOf(this.columns) });
  }

  private perKey(from: Relation): Query {
    return S.select([COUNTS], { from, groupBy: idsOf(this.keys) });
  }

  private unsifted(rows: Query, outline: Relation): { distinct: Relation; census: Query } {
    const differing = this.distinctRows({ from: rows, having: S.ne(COUNTS.in_source, COUNTS.in_target) });
    const repeated_keys = this.keys.length > 0 ? countWhere(isRepeated) : S.nothing("bigint");
    return {
      distinct: this.comparison.stage("Cancel identical rows", "rows", differing),
      census: S.select([COUNTS, { repeated_keys }], { from: this.perKey(outline) }),
    };
  }

  private sifted(rows: Query, outline: Relation): { distinct: Relation; census: Query } {
    const { comparison, keys } = this;
    const hasKeys = keys.length > 0;
    const prints = S.select(
      ["key_print", COUNTS, { print_difference: hasKeys ? S.call("bit_xor", "row_print") : undefined }],
      {
        from: outline,
        groupBy: ["key_print"],
      },
    );
    const isSuspect = S.or(
      S.ne("in_source", "in_target"),
      ...(hasKeys ? [isRepeated, S.ne("print_difference", 0)] : []),
    );
    // The keys that agree add up to one row, without a fingerprint.
    const marked = S.select([{ suspect_print: S.when(isSuspect, "key_print") }, "in_source", "in_target"], {
      from: prints,
    });
    const sieve = comparison.stage(
      "Find the keys whose rows may differ",
      "sieve",
      S.select(["suspect_print", COUNTS], { from: marked, groupBy: ["suspect_print"] }),
    );
    const suspects = S.select(["suspect_print"], { from: sieve });
    const distinct = comparison.stage(
      "Read those keys' rows again, and cancel identical ones",
      "rows",
      this.distinctRows({
        from: [rows, "r"],
        joins: [S.semiJoin(suspects, "s", S.eq(this.keyPrint, "suspect_print"))],
      }),
    );
    const expected = S.select([COUNTS], { from: sieve, where: S.isNotNull("suspect_print") });
    const message = `A side of ${comparison.step.name} gave other rows when it was read again. It is being written to, or its SQL is not deterministic.`;
    comparison.add(
      "Stop if a side has changed between its two scans",
      raising(coded("sideChanged", message), { from: S.except(expected, S.select([COUNTS], { from: distinct })) }),
    );
    const repeated = S.select(
      [{ repeated_keys: hasKeys ? countWhere(isRepeated) : S.nothing("bigint") }],
      hasKeys ? { from: this.perKey(distinct) } : {},
    );
    return {
      distinct,
      census: S.select(["*"], {
        from: [S.select([COUNTS], { from: sieve }), "a"],
        joins: [S.crossJoin(repeated, "b")],
      }),
    };
  }

  /** A pair is its source row, with the target's values beside it. */
  private paired(left: Query): Query {
    const key = S.window(idsOf(this.keys));
    const targetFirst = S.window(idsOf(this.keys), ["row_surplus"]);
    const isPair = S.and(
      S.eq(S.over(key, "sum", S.call("abs", "row_surplus")), 2),
      S.eq(S.over(key, "sum", "row_surplus"), 0),
    );
    const beside = this.others.map(({ id }) => [targetOf(id), S.over(targetFirst, "lag", id)]);
    const faults = this.others.map(({ id, name, form, tolerance }) => {
      const pair = [S.expr(id), S.expr(targetOf(id))] as const;
      const differs = tolerance ? isOutside(pair, form, tolerance, `\`${name}\``) : S.not(S.same(...pair));
      return [faultOf(id), S.when("is_pair", differs, false)];
    });
    return S.select(["*", Object.fromEntries(faults)], {
      from: S.select(["*", { is_pair: isPair }, Object.fromEntries(beside)], { from: left }),
      where: S.or(S.not("is_pair"), S.gt("row_surplus", 0)),
    });
  }

  private counted(outcomes: Relation, census: Query, compared: readonly Compared[]): RowFindings {
    const { step } = this.comparison;
    const anyOf = (columns: readonly Compared[]): Expr => S.or(...columns.map(({ id }) => faultOf(id)));
    const kinds = {
      mismatch: compared.filter(({ tolerance }) => !tolerance),
      threshold_mismatch: compared.filter(({ tolerance }) => tolerance),
    };
    const alone = (surplus: Expr): Expr => total(S.when(S.and(S.not("is_pair"), S.gt(surplus, 0)), surplus));
    const counts = S.select(
      [
        {
          only_in_target: alone(S.subtract(0, "row_surplus")),
          only_in_source: alone(S.expr("row_surplus")),
          differing_pairs: countWhere(anyOf(kinds.mismatch)),
          outlying_pairs: countWhere(anyOf(kinds.threshold_mismatch)),
          pairs_at_fault: countWhere(anyOf(compared)),
          with_empty_text: countWhere(this.hasEmptyText(compared)),
        },
        Object.fromEntries(compared.map(({ id }) => [faultOf(id), countWhere(faultOf(id))])),
      ],
      { from: outcomes },
    );
    const names = compared.map(({ id, name }) => S.when(S.gt(faultOf(id), 0), S.text(name.toLowerCase())));
    const isTolerated = S.or(S.eq("pairs_at_fault", 0), ...step.mismatches.map(isWithin));
    const values: Finding = {
      has_passed: S.and(S.eq("only_in_source", 0), S.eq("only_in_target", 0), isTolerated),
      source_rows: "in_source",
      target_rows: "in_target",
      missing_in_source: "only_in_target",
      missing_in_target: "only_in_source",
      mismatch_count: "differing_pairs",
      threshold_count: "outlying_pairs",
      faulty_pairs: "pairs_at_fault",
      duplicate_keys: "repeated_keys",
      empty_texts: "with_empty_text",
      column_faults: compared.length > 0 ? S.array(compared.map(({ id }) => faultOf(id))) : undefined,
      mismatch_columns: compared.length > 0 ? S.call("comma_list", ...names) : undefined,
    };

    const shown = ({ id, form }: Compared): Expr => show(S.expr(id), form);
    const ofPair = compared.map(({ id, form }) => ({
      source: show(S.expr(id), form),
      target: show(S.expr(targetOf(id)), form),
      differs: faultOf(id),
    }));
    const common = { from: outcomes, limit: step.samples };
    const ofMissing = samples({
      ...common,
      where: S.not("is_pair"),
      kind: S.when(S.gt("row_surplus", 0), S.text("missing_in_target"), S.text("missing_in_source")),
      order: idsOf(this.columns),
      entries: sampleEntries(sampleLayout(namesOf(this.columns), []), this.columns.map(shown)),
    });
    const ofPairs = Object.entries(kinds).flatMap(([kind, columns]) =>
      columns.length === 0
        ? []
        : samples({
            ...common,
            where: anyOf(columns),
            kind: S.text(kind),
            order: idsOf(this.keys),
            entries: sampleEntries(this.pairLayout, this.keys.map(shown), ofPair),
            faultFlags: idsOf(columns).map(faultOf),
          }),
    );
    return {
      totals: S.select(["*"], { from: [counts, "o"], joins: [S.crossJoin(census, "c")] }),
      values,
      samples: [...ofMissing, ...ofPairs],
    };
  }

  /**
   * If one side's database stores empty text as NULL, this finds empty text on the other side that has no equal there.
   */
  private hasEmptyText(compared: readonly Compared[]): Expr {
    const side = this.comparison.sideWithoutEmptyText;
    const texts = side ? this.columns.filter(({ form }) => form.kind === "text") : [];
    return S.or(
      ...texts.map((column) => {
        const [own, beside] = [column.id, targetOf(column.id)];
        const isOthers = S.and(
          S.not("is_pair"),
          (side === "source" ? S.lt : S.gt)("row_surplus", 0),
          S.eq(own, S.text("")),
        );
        const [absent, empty] = side === "source" ? [own, beside] : [beside, own];
        return S.or(isOthers, compared.includes(column) && S.and("is_pair", S.isNull(absent), S.eq(empty, S.text(""))));
      }),
    );
  }
}

const targetOf = (id: string): string => id.replace("c", "t");
const faultOf = (id: string): string => id.replace("c", "d");

/** This is computed in whole numbers, so that a percentage is not rounded. */
function isWithin({ unit, lower, upper }: Bounds): Expr {
  const sides = (bound: string): [Expr, Expr] => {
    const [numerator, denominator] = toFraction(toDecimal(bound));
    const times = (value: S.In, factor: bigint): Expr =>
      factor < 10n ** 18n
        ? S.multiply(asDecimal(value, 18, 0), asDecimal(factor, 18, 0))
        : S.multiply(S.cast(value, "double"), S.double(Number(factor)));
    const isPercent = unit === "percent";
    return [
      times("pairs_at_fault", denominator * (isPercent ? 100n : 1n)),
      times(isPercent ? "in_source" : 1, numerator),
    ];
  };
  return S.and(
    lower === undefined ? undefined : S.ge(...sides(lower)),
    upper === undefined ? undefined : S.le(...sides(upper)),
  );
}
