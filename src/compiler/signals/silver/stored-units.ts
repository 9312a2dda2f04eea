import { MdaError } from "../../../base/diagnostics/diagnostic.js";
import { unique, uniqueBy } from "../../../base/support/collections.js";
import type { Conversion } from "../../../base/units/conversion.js";
import { conversionFrom, isKnownUnit, USUAL_NON_UNITS, usualSpellings } from "../../../base/units/stored.js";
import { identityOf } from "../../../base/units/unit.js";
import type { Report } from "../../../language/ir/report.js";
import type { Selector } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Expr, Join, Query } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import { asText, type Silver, selectsByTags } from "./tables.js";

// The units that silver stores beside its channels, and how `to` converts from them.

export const convertsUnits = ({ channels }: Report): boolean => channels.some(({ track }) => track.selector.conversion);

const nonEmpty = (text: Expr): Expr => S.call("nullif", text, S.text(""));

/**
 * Rows of `(container_id, key_1…, stored_unit)`, or undefined if silver has no place for units. Unless results depend on
 * them, a table that cannot give them is passed over.
 */
export function storedUnits(silver: Silver, isNeeded: boolean): Query | undefined {
  const none = S.nothing("string");
  const fromMetrics = (): Query | undefined => {
    const metrics = silver.open("channel_metrics", "g");
    const unit = isNeeded ? metrics.withGaps().findOrAssume("unit") : metrics.withGaps().find("unit");
    const units = unit && { own_unit: nonEmpty(asText(unit)), tagged_unit: none };
    return (
      units &&
      S.select([{ container_id: metrics.containerId, ...metrics.channelKeys, ...units }], { from: metrics.from })
    );
  };
  const fromTags = (): Query => {
    const tags = silver.open("channel_tags", "g");
    const units = { own_unit: none, tagged_unit: nonEmpty(tags.text("value")) };
    return S.select([{ container_id: tags.containerId, ...tags.channelKeys, ...units }], {
      from: tags.from,
      where: S.eq(tags.text("key"), S.text("unit")),
    });
  };
  const attempt = (read: () => Query | undefined): Query[] => {
    try {
      return [read()].filter((query) => query !== undefined);
    } catch (error) {
      if (isNeeded || !(error instanceof MdaError)) throw error;
      return [];
    }
  };
  const hasTags = selectsByTags(silver) || (silver.has("channel_tags") && silver.snapshot.origin !== "assumed");
  const sources = [
    ...(silver.has("channel_metrics") ? attempt(fromMetrics) : []),
    ...(hasTags ? attempt(fromTags) : []),
  ];
  if (sources.length === 0) return undefined;
  const identity = ["container_id", ...silver.channelKeyNames];
  const unit = S.call("coalesce", S.call("min", "own_unit"), S.call("min", "tagged_unit"));
  return S.select([...identity, { stored_unit: unit }], { from: [S.unionAll(sources), "u"], groupBy: identity });
}

type Target = NonNullable<Selector["conversion"]>;

/** SQL cannot parse a unit, so it looks the stored text up. A text that this list lacks is never assumed to be anything. */
function conversionsTo({ unit, assumed }: Target, spellings: readonly string[]): [stored: string, Conversion][] {
  return spellings.flatMap((stored): [string, Conversion][] => {
    const conversion = isKnownUnit(stored) ? conversionFrom(stored, unit) : assumed;
    return conversion ? [[stored, conversion]] : [];
  });
}

const FACTORS = ["unit_times", "unit_over", "unit_plus"] as const;

/**
 * Joins the resolved channels `r` with their conversions. The columns are the `stored_unit`, and the factors, which are NULL
 * if there are none. A selector without `to` has those that change nothing.
 */
export function unitConversions({ report, schedule, silver }: Lowering): {
  joins: (Join | undefined)[];
  columns: Record<string, Expr>;
} {
  const converted = report.channels.flatMap(({ track }) =>
    track.selector.conversion ? [{ track, target: track.selector.conversion }] : [],
  );
  const nameOf = ({ unit, assumed }: Target): string => JSON.stringify([identityOf(unit), assumed]);
  const targets = uniqueBy(
    converted.map(({ target }) => target),
    nameOf,
  );
  const numbers = new Map(targets.map((target, index) => [nameOf(target), index + 1]));
  const selectors = converted.map(({ track, target }) => ({
    node: schedule.numberOf(track),
    target_number: numbers.get(nameOf(target)),
    is_alias: track.selector.kind === "alias",
  }));
  const spellings = unique([...usualSpellings(), ...USUAL_NON_UNITS, ...(silver.snapshot.storedUnits ?? [])]);
  const factors = targets.flatMap((target, index) =>
    conversionsTo(target, unique([...spellings, target.unit.text])).map(([stored, { times, over, plus }]) => ({
      target_number: index + 1,
      stored_unit: S.text(stored),
      unit_times: S.double(times),
      unit_over: S.double(over),
      unit_plus: S.double(plus),
    })),
  );
  const stored = storedUnits(silver, true);
  const storedUnit = S.when("t.is_alias", "r.unit", stored ? "u.stored_unit" : S.nothing("string"));
  const factorOf = (name: string): Expr =>
    S.when(S.isNull("t.node"), S.double(name === "unit_plus" ? 0 : 1), `f.${name}`);
  return {
    joins: [
      S.leftJoin(
        S.typedValues({ node: "int", target_number: "int", is_alias: "boolean" }, selectors),
        "t",
        S.matching("t", "r", "node"),
      ),
      stored && S.leftJoin(stored, "u", S.matching("u", "r", "container_id", ...silver.channelKeyNames)),
      S.leftJoin(
        S.values(factors),
        "f",
        S.matching("f", "t", "target_number"),
        S.eq("f.stored_unit", S.shown(storedUnit, "")),
      ),
    ],
    columns: { stored_unit: storedUnit, ...Object.fromEntries(FACTORS.map((name) => [name, factorOf(name)])) },
  };
}

const DECIMALS = S.double(1e6);

/**
 * A value of the resolved channel `r`, converted. A result that differs from a number of at most 6 decimals only by rounding
 * becomes that number. Otherwise 100 km/h that was stored in m/s could fall on the wrong side of a bin's edge.
 */
export function inWantedUnit(value: Expr): Expr {
  const exact = S.add(S.divide(S.multiply(value, "r.unit_times"), "r.unit_over"), "r.unit_plus");
  const size = S.call("abs", exact);
  const rounded = S.divide(
    S.cast(S.call("floor", S.add(S.multiply(exact, DECIMALS), S.double(0.5))), "double"),
    DECIMALS,
  );
  const noise = S.multiply(S.add(size, S.call("abs", "r.unit_plus")), S.double(2 ** -50));
  return S.cases(
    [
      [S.and(S.eq("r.unit_times", "r.unit_over"), S.eq("r.unit_plus", S.double(0))), value],
      [S.not(S.lt(size, S.double(1e9))), exact],
      [S.le(S.call("abs", S.subtract(exact, rounded)), noise), rounded],
    ],
    exact,
  );
}
