import { present } from "../../base/support/collections.js";
import { DATE_ORDERS, type DateOrder, isAmbiguous, momentOf, parseStamp } from "./dates.js";
import {
  type DecimalMark,
  formOf,
  hasLeadingZeros,
  isMissing,
  markOf,
  type NumberForm,
  plainNumber,
} from "./numbers.js";
import type { Role } from "./silver-columns.js";

/** How a column's text becomes a value. */
export interface ColumnType {
  /** The text that DuckDB is to cast. */
  normalise(cell: string): string | null;
  cast(column: string): string;
}

const TRUTH = /^(?:(true|t|yes|wahr)|false|f|no|falsch)$/i;
const NOT_FINITE = /^[-+]?(?:nan|inf|infinity)$/i;
const LARGEST_INTEGER = 2n ** 63n - 1n;

const typed = (type: string, normalise: (text: string) => string): ColumnType => ({
  normalise: (cell) => (isMissing(cell.trim()) ? null : normalise(cell.trim())),
  cast: (column) => `CAST(${column} AS ${type})`,
});

/** Looks at all cells of a silver column, and then says which type holds each of them exactly. */
export class ColumnSurvey {
  readonly forms = new Set<NumberForm>();
  /** The first cell that is no number. */
  odd: { line: number; text: string } | undefined;
  private can = { number: true, integer: true, truth: true };
  private orders: readonly DateOrder[];
  private hasDoubtfulDay = false;
  private isDotted = false;
  private isEmpty = true;

  constructor(readonly role: Role) {
    this.orders = role === "time" ? DATE_ORDERS : [];
  }

  see(cell: string, line: number): void {
    const { role, can } = this;
    const text = cell.trim();
    if (role === "text" || text === "" || (role !== "id" && isMissing(text))) return;
    this.isEmpty = false;
    can.truth &&= TRUTH.test(text) || (role === "flag" && /^[01]$/.test(text));
    if (can.number) this.seeNumber(text, line);
    if (this.orders.length > 0) {
      const stamp = formOf(text) ? undefined : parseStamp(text);
      this.orders = this.orders.filter((order) => stamp?.day?.[order] !== undefined);
      this.hasDoubtfulDay ||= stamp?.day !== undefined && isAmbiguous(stamp.day);
      this.isDotted ||= stamp?.isDotted ?? false;
    }
  }

  private seeNumber(text: string, line: number): void {
    const { role, can } = this;
    const form = formOf(text);
    const isLabel = role === "id" || role === "other";
    const isDigits = /^[-+]?\d+$/.test(text);
    const isTooLong =
      isDigits && text.length > 18 && (BigInt(text) > LARGEST_INTEGER || BigInt(text) < -LARGEST_INTEGER);
    // As a number, a serial number would lose its leading zeros or its last digits.
    const isLossy = isLabel && (hasLeadingZeros(text) || isTooLong || (role === "id" && !/^-?\d+(\.0+)?$/.test(text)));
    if (isLossy || (!form && !NOT_FINITE.test(text))) {
      can.number = false;
      this.odd = { line, text };
    }
    if (form) this.forms.add(form);
    can.integer &&= form !== undefined && !isTooLong && !/e/i.test(text);
    if (form === "." || form === ",") can.integer &&= !text.includes(form);
  }

  /** Returns undefined if the column stays text. `inFile` has the forms of the numbers in all of the file's columns. */
  typeIn(inFile: ReadonlySet<NumberForm>, delimiter: string): ColumnType | undefined {
    const { role, can, forms, orders } = this;
    if (role === "text" || (this.isEmpty && role === "other")) return undefined;
    if (role === "flag" && can.truth)
      return typed("BOOLEAN", (text) => String(text === "1" || Boolean(TRUTH.exec(text)?.[1])));
    if (can.number) {
      const isDoubtful = forms.has("doubtful.") || forms.has("doubtful,");
      const mark = isDoubtful ? markOf(forms, inFile, delimiter) : ".";
      return mark && this.numberType(mark);
    }
    if (role === "number" && can.truth) return typed("DOUBLE", (text) => (TRUTH.exec(text)?.[1] ? "1" : "0"));
    const isSettled = orders.length === 1 || !this.hasDoubtfulDay || (this.isDotted && orders[0] === "dmy");
    const [order] = isSettled ? orders : [];
    if (!order) return undefined;
    const micros = (text: string): string => String(momentOf(present(parseStamp(text)), order));
    return { ...typed("BIGINT", micros), cast: (column) => `make_timestamptz(CAST(${column} AS BIGINT))` };
  }

  private numberType(mark: DecimalMark): ColumnType {
    const { forms, can, role } = this;
    const isWhole = can.integer && !forms.has(`doubtful${mark}`);
    return typed(isWhole || role === "id" ? "BIGINT" : "DOUBLE", (text) => {
      const form = formOf(text);
      return form ? plainNumber(text, form === "." || form === "," ? form : mark) : text;
    });
  }
}
