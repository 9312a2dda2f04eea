import { fail } from "../../../base/diagnostics/diagnostic.js";
import { parseIsoTime } from "../../../base/support/time.js";
import { timeText } from "../../../sql/user-sql.js";
import type { JdbcOptions } from "../../ir/reconciliation.js";
import { TYPE } from "../../ir/value-type.js";
import type { Expression } from "../../syntax/tree.js";
import type { Reader } from "./reader.js";

const TOGETHER = ["partitions", "column", "lower", "upper"];

export function readJdbc(reader: Reader, written: Expression | undefined): JdbcOptions {
  const options = reader.record(written, "`jdbc`", [...TOGETHER, "fetch_size"]);
  const fetchSize = reader.wholeNumber(options.expression("fetch_size"), "`fetch_size`", 1, 10_000_000);
  const [partitions, column, lower, upper] = TOGETHER.map((key) => options.expression(key));
  if (!(partitions || column || lower || upper)) return { partitioning: undefined, fetchSize };
  if (!(partitions && column && lower && upper)) {
    return fail("wrongProperty", "`partitions`, `column`, `lower` and `upper` go together.", written?.span);
  }
  const [from, to] = [readBound(reader, lower), readBound(reader, upper)];
  if (from.isTime !== to.isTime) fail("wrongType", "Both bounds must be numbers, or both times.", upper.span);
  if (from.order > to.order) fail("invalidValue", "The bounds are reversed: `lower` lies above `upper`.", lower.span);
  const count = reader.wholeNumber(partitions, "`partitions`", 1, 10_000) ?? 1;
  const { isTime } = from;
  const [first, last] = isTime
    ? inWholeSeconds(from.order, to.order, BigInt(count)).map(timeText)
    : [from.text, to.text];
  return {
    partitioning: { count, column: reader.column(column), lower: String(first), upper: String(last), isTime },
    fetchSize,
  };
}

/** Spark writes each cut as text, and Oracle's dates take no fraction of a second. */
function inWholeSeconds(lower: bigint, upper: bigint, count: bigint): bigint[] {
  const second = 1_000_000n;
  const first = lower - (lower % second);
  const stride = ((upper - first) / count / second || 1n) * second;
  return [first, first + stride * count];
}

function readBound(reader: Reader, written: Expression): { text: string; order: bigint; isTime: boolean } {
  const { type, constant } = reader.constant(written, "A bound", TYPE.number, TYPE.text, TYPE.time);
  const text = type.element === "time" ? timeText(constant as bigint) : String(constant);
  if (/^-?\d{1,19}$/.test(text)) return { text, order: BigInt(text), isTime: false };
  const time = parseIsoTime(text) ?? fail("invalidValue", "A bound is a whole number, a date or a time.", written.span);
  return { text: timeText(time), order: time, isTime: true };
}
