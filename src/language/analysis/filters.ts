import type { CastType } from "../../base/config/schema.js";
import type { Settings } from "../../base/config/settings.js";
import { fail } from "../../base/diagnostics/diagnostic.js";
import { at, groupBy } from "../../base/support/collections.js";
import { isPlainDecimal } from "../../base/support/decimal.js";
import { parseIsoTime } from "../../base/support/time.js";
import { apply, constant, type Formula, input, inputsOf } from "../ir/formula.js";
import { type Attribute, attribute } from "../ir/track.js";
import { isSameType, TYPE } from "../ir/value-type.js";
import { MOST_SEPARATE_CHOICES, searchList } from "../library/lists.js";
import type { Context } from "./context.js";
import type { Placed } from "./scope.js";

export function buildFilter(context: Context, { declaration, scope }: Placed<"containers">): Formula {
  const { type, formula } = context.evaluator.evaluate(declaration.value, scope);
  if (isSameType(type, TYPE.boolean) && inputsOf(formula).every(({ kind }) => kind === "attribute"))
    return refuseRoundedNumbers(formula);
  const fix = 'Compare tags and metrics, as in `tag.project == "X" and metric.start_dt >= @2025-01-01`.';
  return fail(
    "wrongType",
    "`containers where` takes a comparison of tags and metrics alone.",
    declaration.value.span,
    fix,
  );
}

type Comparator = "==" | "!=" | ">" | ">=" | "<" | "<=";
type Value = string | number | boolean;

/** The config's filters. Each is a list of alternatives, and an alternative is a list of tests that must all hold. */
export function configFilters({ tag_filters, metric_filters }: Settings["filters"]): Formula[] {
  const tags = (tag_filters ?? []).map((all) =>
    all.map((filter) => compare("tag", filter.tag_name, filter.comparator, filter.value, filter.cast_type ?? "string")),
  );
  const metrics = (metric_filters ?? []).map((all) =>
    all.map(({ column_name, comparator, value, value_type }) =>
      compare("metric", column_name, comparator, value, value_type ?? typeOfValue(value, comparator)),
    ),
  );
  return [tags, metrics]
    .map((alternatives) => alternatives.filter((all) => all.length > 0))
    .filter((alternatives) => alternatives.length > 0)
    .map((alternatives) => apply("or", ...withListsJoined(alternatives).map((all) => apply("and", ...all))));
}

/** The config has no `in`, so it lists wanted values as alternatives. Many for one tag or metric become one list. */
function withListsJoined(alternatives: readonly Formula[][]): Formula[][] {
  const equalityOf = ([test, other]: readonly Formula[]): { stored: Formula; value: unknown } | undefined => {
    const [stored, wanted] = !other && test?.kind === "apply" && test.operator === "==" ? test.args : [];
    return stored && wanted?.kind === "constant" && !Number.isNaN(wanted.value)
      ? { stored, value: wanted.value }
      : undefined;
  };
  return [...groupBy(alternatives, (all) => equalityOf(all)?.stored.key).values()].flatMap((group) => {
    const equalities = group.flatMap((all) => equalityOf(all) ?? []);
    if (equalities.length <= MOST_SEPARATE_CHOICES) return group;
    const { stored } = at(equalities, 0);
    return [
      [
        apply(
          "in_list",
          stored,
          searchList(
            stored,
            equalities.map(({ value }) => value),
          ),
        ),
      ],
    ];
  });
}

function typeOfValue(value: Value, comparator: Comparator): CastType {
  // As text, 80 would be above "500".
  const isOrderedNumber = comparator !== "==" && comparator !== "!=" && isPlainDecimal(String(value));
  if (typeof value === "number" || isOrderedNumber) return "double";
  return typeof value === "string" && parseIsoTime(value) !== undefined ? "timestamp" : "string";
}

function compare(
  source: Attribute["source"],
  name: string,
  comparator: Comparator,
  value: Value,
  type: CastType,
): Formula {
  const as = ({ string: "text", int: "integer", double: "number", timestamp: "time" } as const)[type];
  const stored = input(attribute({ source, name, as }));
  const wanted = constant(as === "text" ? String(value) : Number(as === "time" ? parseIsoTime(String(value)) : value));
  if (comparator === "<" || comparator === "<=") return apply(comparator === "<" ? ">" : ">=", wanted, stored);
  return refuseRoundedNumbers(apply(comparator, stored, wanted));
}

/** Numbers are doubles, so a very long id would also equal its neighbours. This refuses a filter on one. */
function refuseRoundedNumbers(filter: Formula): Formula {
  const seen = new Set<string>();
  const visit = (formula: Formula): void => {
    if (formula.kind !== "apply" || seen.has(formula.key)) return;
    seen.add(formula.key);
    const isLong = (value: unknown): boolean => typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
    const isRounded = (arg: Formula): boolean =>
      arg.kind === "list" ? arg.items.some(isLong) : arg.kind === "constant" && isLong(arg.value);
    if (["==", "!=", "in", "in_list"].includes(formula.operator) && formula.args.some(isRounded)) {
      fail(
        "invalidValue",
        "A filter has a number with too many digits to be compared exactly.",
        undefined,
        "Put it in quotes.",
      );
    }
    formula.args.forEach(visit);
  };
  visit(filter);
  return filter;
}
