import { type Both, bothSides } from "../../language/ir/reconciliation.js";
import * as S from "../../sql/build.js";
import type { TypeOf } from "../../sql/data-type.js";
import type { Expr } from "../../sql/tree.js";
import { coded } from "../storage/raise.js";
import { asDecimal, type Comparable, END_OF_TIME, LAST_YEAR } from "./form.js";

type Time = TypeOf<"date" | "timestamp">;

/** How DuckDB stores a date of `infinity`, in Parquet too. */
const INFINITE_DAY = 2 ** 31 - 1;
/** The last day since the epoch whose microseconds fit into 64 bits. */
const LAST_DAY = 106_751_990;

const isZoned = (type: Time): boolean => type.kind === "timestamp" && type.zoned;
const hasNanos = (type: Time): boolean => type.kind === "timestamp" && type.digits > 6;

/** Converts both sides to microseconds or nanoseconds since the epoch, which no session's time zone can change. */
export function comparableTimes(types: Both<Time>, timeZone: string, column: string): Comparable {
  const all = Object.values(types);
  const digits = all.some(hasNanos) ? 9 : 6;
  // If neither side has a zone, the clock readings are compared as they are, even in an hour that `timeZone` skips.
  const zone = all.some(isZoned) && timeZone !== "UTC" ? timeZone : undefined;
  const convert = bothSides((side) => (value: Expr): Expr => {
    const type = types[side];
    const micros = microsOf(value, type, zone, column);
    if (digits === 6) return micros;
    return asDecimal(S.add(S.multiply(asDecimal(micros, 19, 0), 1000), spareNanos(value, type)), 24, 0);
  });
  return { form: { kind: "time", digits, isDate: all.every(({ kind }) => kind === "date") }, convert };
}

function microsOf(value: Expr, type: Time, zone: string | undefined, column: string): Expr {
  const ofClock = (clock: Expr): Expr => {
    const inUtc = S.call("clock_micros", clock);
    if (!zone || isZoned(type)) return inUtc;
    // An infinite time stays the same in every zone.
    return S.when(S.lt(S.call("abs", inUtc), END_OF_TIME), S.call("zoned_micros", clock, S.text(zone)), inUtc);
  };
  const message = `The column ${column} holds a time that cannot be read, or that lies beyond the year ${LAST_YEAR}.`;
  const unreadable = S.call("raise", coded("unsuitableColumn", message));
  if (type.asText) {
    const beyond = S.cases(
      [
        [S.eq(value, S.text("infinity")), END_OF_TIME],
        [S.eq(value, S.text("-infinity")), -END_OF_TIME],
        [S.isNotNull(value), unreadable],
      ],
      S.nothing("bigint"),
    );
    return S.call("coalesce", ofClock(S.call("parse_clock", withSignedYear(value))), beyond);
  }
  if (isZoned(type)) return S.call(hasNanos(type) ? "nano_instant_micros" : "instant_micros", value);
  if (type.kind === "timestamp") return ofClock(hasNanos(type) ? S.call("without_nanos", value) : value);
  const day = S.call("day_number", value);
  return S.cases(
    [
      [S.eq(day, INFINITE_DAY), END_OF_TIME],
      [S.eq(day, -INFINITE_DAY), -END_OF_TIME],
      [S.gt(S.call("abs", day), LAST_DAY), unreadable],
    ],
    ofClock(value),
  );
}

/**
 * Rewrites a year BC as the engines expect it: 44 BC is the year -0043. A text with a UTC offset gives NULL, because
 * the engines would silently drop the offset.
 */
function withSignedYear(text: Expr): Expr {
  const yearsBeforeZero = S.subtract(S.cast(S.call("substr", text, 1, 4), "int"), 1);
  const fourDigits = S.call("substr", S.cast(S.add(yearsBeforeZero, 10_000), "string"), 2, 4);
  const signed = S.concat(S.text("-"), fourDigits, S.call("remove_matches", text, S.text("^[0-9]{4}| BC$")));
  return S.cases([
    [S.not(S.call("matches", text, S.text(" BC$|:[0-9.]+[-+]"))), text],
    [S.call("matches", text, S.text("^[-0-9]+( [0-9:.]+)? BC$")), signed],
  ]);
}

function spareNanos(value: Expr, type: Time): S.In {
  if (type.kind === "date" || !hasNanos(type)) return 0;
  if (!type.asText) return S.call("spare_nanos", value);
  const pastMicros = S.call("remove_matches", value, S.text("^[^.]*([.][0-9]{0,6})?| BC$"));
  return S.cast(S.call("substr", S.concat(pastMicros, S.text("000")), 1, 3), "int");
}
