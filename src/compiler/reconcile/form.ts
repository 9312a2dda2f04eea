import type { Both } from "../../language/ir/reconciliation.js";
import * as S from "../../sql/build.js";
import type { Expr } from "../../sql/tree.js";

/** The number of microseconds that stands for the time `infinity`. */
export const END_OF_TIME = 2n ** 63n - 1n;
/** The last year that is supported, both AD and BC. Microseconds in 64 bits reach only a little further. */
export const LAST_YEAR = 290_000;

/** The common representation to which both sides' values are converted, so that `=` can compare them. */
export type Form =
  | { readonly kind: "text" | "boolean" | "binary" | "nested" }
  | { readonly kind: "exact"; readonly whole: number; readonly scale: number }
  | { readonly kind: "float"; readonly bits: 32 | 64 }
  /**
   * Numbers as text, used when no type of the engine can hold the values of both sides. Arithmetic on them uses
   * decimals with `scale` places, or doubles if `scale` is undefined.
   */
  | { readonly kind: "spelled"; readonly scale: number | undefined; readonly hasPlaceholders?: boolean }
  /** Microseconds since the epoch, or nanoseconds. */
  | { readonly kind: "time"; readonly digits: 6 | 9; readonly isDate: boolean };

export type Conversion = (value: Expr) => Expr;

export interface Comparable {
  readonly form: Form;
  readonly convert: Both<Conversion>;
  /** The types have nothing in common, so the values are compared as they print. */
  readonly isForced?: boolean;
}

export const asDecimal = (value: S.In, whole: number, scale: number): Expr =>
  S.cast(value, { precision: Math.max(whole + scale, 1), scale });

/** For aggregates, a placeholder such as `N/A` among numbers is NULL. */
export function withoutPlaceholders(value: Expr, form: Form): Expr {
  const hasDigit = S.call("matches", value, S.text("[0-9]"));
  return form.kind === "spelled" && form.hasPlaceholders ? S.when(hasDigit, value) : value;
}

export function numberText(value: Expr, scale: number): Expr {
  return scale === 0 ? S.cast(value, "string") : S.call("number_text", S.call("decimal_text", value, scale));
}

/** Prints a value for people to read. Different values always give different texts. */
export function show(value: Expr, form: Form): Expr {
  switch (form.kind) {
    case "text":
    case "spelled":
      return value;
    case "exact":
      return numberText(value, form.scale);
    case "binary":
      return S.call("hex", value);
    case "nested":
      return S.call("json_text", value);
    case "time":
      return showTime(value, form);
    default:
      return S.cast(value, "string");
  }
}

function showTime(ticks: Expr, { digits, isDate }: Form & { kind: "time" }): Expr {
  const spare = S.remainder(S.add(S.remainder(ticks, 1000), 1000), 1000);
  // DuckDB divides decimals as doubles.
  const thousandth = asDecimal(S.text("0.001"), 0, 3);
  const micros = digits === 6 ? ticks : S.cast(S.multiply(S.subtract(ticks, spare), thousandth), "bigint");
  const clock = S.call("clock_text", micros);
  const withSpare = S.when(
    S.eq(spare, 0),
    clock,
    S.concat(clock, S.text(" + "), S.cast(spare, "string"), S.text(" ns")),
  );
  const finite = isDate ? S.call("remove_matches", clock, S.text(" 00:00:00")) : digits === 6 ? clock : withSpare;
  return S.cases(
    [
      [S.eq(micros, END_OF_TIME), S.text("infinity")],
      [S.eq(micros, -END_OF_TIME), S.text("-infinity")],
    ],
    finite,
  );
}
