import * as S from "../../../sql/build.js";
import type { Expr } from "../../../sql/tree.js";

/** Only in these years do both engines write a date with four digits, and count days by the same calendar. */
const [EARLIEST, LATEST] = [Date.UTC(1600, 0, 1) * 1000, Date.UTC(9999, 11, 1) * 1000];

export function localDay(micros: Expr, zone: Expr): Expr {
  const isInRange = S.and(S.ge(micros, S.double(EARLIEST)), S.lt(micros, S.double(LATEST)));
  return S.cast(S.call("local_day", S.cast(S.when(isInRange, micros), "bigint"), zone), "double");
}

const dateOf = (day: Expr): Expr => S.call("date_of_day", S.cast(day, "int"));

export const dateText = (day: Expr, characters: S.In): Expr =>
  S.call("substr", S.cast(dateOf(day), "string"), 1, S.cast(characters, "int"));

/** A week belongs to the year of its Thursday. Day 0 was a Thursday. */
export function weekText(day: Expr): Expr {
  const thursday = S.multiply(S.call("floor", S.divide(S.add(day, 3), S.double(7))), 7);
  const number = S.cast(S.call("weekofyear", dateOf(day)), "string");
  return S.concat(dateText(thursday, 4), S.text("-W"), S.call("lpad", number, 2, S.text("0")));
}
