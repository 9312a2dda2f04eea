import { uniqueBy } from "../../base/support/collections.js";
import { type Both, bothSides, sameName } from "../../language/ir/reconciliation.js";
import * as S from "../../sql/build.js";
import { type DataType, integer, isExact, isTime, type TypeOf } from "../../sql/data-type.js";
import type { Expr } from "../../sql/tree.js";
import { type Comparable, type Conversion, show } from "./form.js";
import { comparableNumbers, type Numeric, textAndNumber } from "./numbers.js";
import { comparableTimes } from "./times.js";
import { refuseTwinFields } from "./twins.js";

export interface Reading {
  readonly column: string;
  readonly timeZone: string;
  readonly trim: boolean;
  /** How deeply the value is nested in arrays, maps and structs. */
  readonly depth?: number;
}

const isNumeric = (type: DataType): type is Numeric => isExact(type) || type.kind === "float";
const isTextual = ({ kind }: DataType): boolean => kind === "text" || kind === "other";
const unchanged: Conversion = (value) => value;

/**
 * Finds a common form for two types, and converts both sides to it. In that form, `=` is true exactly for equal values.
 */
export function comparable(types: Both<DataType>, reading: Reading): Comparable {
  const { source, target } = types;
  if (source.kind === "null" || target.kind === "null") return withUntyped(types, reading);
  if (isNumeric(source) && isNumeric(target)) return comparableNumbers({ source, target });
  if (isTime(source) && isTime(target)) return comparableTimes({ source, target }, reading.timeZone, reading.column);
  if (isTextual(source) && isTextual(target)) return comparableTexts(types, reading.trim);
  if (source.kind === target.kind && (source.kind === "boolean" || source.kind === "binary")) {
    return { form: { kind: source.kind }, convert: bothSides(() => unchanged) };
  }
  if ([source, target].every((type) => type.kind === "boolean" || isNumeric(type))) return withTruthAsNumber(types);
  const inner = { ...reading, trim: false, depth: (reading.depth ?? 0) + 1 };
  if (source.kind === "array" && target.kind === "array") return comparableArrays({ source, target }, inner);
  if (source.kind === "map" && target.kind === "map") return comparableMaps({ source, target }, inner);
  if (source.kind === "struct" && target.kind === "struct") return comparableStructs({ source, target }, inner);
  return asPrinted(types, reading);
}

/** A column of nothing but NULL has no type, and takes the other side's. */
function withUntyped(types: Both<DataType>, reading: Reading): Comparable {
  const known = Object.values(types).find(({ kind }) => kind !== "null");
  if (!known) return { form: { kind: "text" }, convert: bothSides(() => (): Expr => S.nothing("string")) };
  const { form, convert } = comparable(
    bothSides(() => known),
    reading,
  );
  return { form, convert: bothSides((side) => (types[side].kind === "null" ? (): Expr => S.NULL : convert[side])) };
}

function comparableTexts(types: Both<DataType>, trim: boolean): Comparable {
  // A copy of a CHAR(n) may have kept or lost its padding, so trailing spaces are ignored on both sides.
  const isPadded = Object.values(types).some((type) => type.kind === "text" && type.padded);
  const convert = bothSides((side) => (value: Expr): Expr => {
    const type = types[side];
    const text = type.kind !== "other" ? value : type.isDocument ? S.call("json_text", value) : S.cast(value, "string");
    const exact = type.kind === "text" && type.collated ? S.call("exact_text", text) : text;
    return trim ? S.call("trim_spaces", exact) : isPadded ? S.call("trim_padding", exact) : exact;
  });
  return { form: { kind: "text" }, convert };
}

function withTruthAsNumber(types: Both<DataType>): Comparable {
  const isTruth = bothSides((side) => types[side].kind === "boolean");
  const { form, convert } = comparableNumbers(
    bothSides((side) => (isTruth[side] ? integer(8) : types[side]) as Numeric),
  );
  return { form, convert: bothSides((side) => (value) => convert[side](isTruth[side] ? S.cast(value, "int") : value)) };
}

function asPrinted(types: Both<DataType>, reading: Reading): Comparable {
  const number = Object.values(types).find(isNumeric);
  const spelled = number && textAndNumber(number);
  const convert = bothSides((side) => (value: Expr): Expr => {
    if (spelled && types[side] === number) return spelled.number(value);
    const own = comparable(
      bothSides(() => types[side]),
      reading,
    );
    const printed = show(own.convert[side](value), own.form);
    return spelled ? spelled.text(printed) : printed;
  });
  return { form: { kind: "text" }, convert, isForced: true };
}

/** Like `comparable`, for an element or a field. A time becomes text there, so that people can read the sample rows. */
function part(types: Both<DataType>, reading: Reading): Comparable {
  const whole = comparable(types, reading);
  if (whole.form.kind !== "time") return whole;
  return {
    form: { kind: "text" },
    convert: bothSides((side) => (value) => show(whole.convert[side](value), whole.form)),
  };
}

function comparableArrays(types: Both<TypeOf<"array">>, reading: Reading): Comparable {
  const { convert, isForced } = part(
    bothSides((side) => types[side].element),
    reading,
  );
  const item = `e${reading.depth}`;
  const each = bothSides(
    (side) =>
      (value: Expr): Expr =>
        S.each(value, item, convert[side](S.expr(item))),
  );
  return { form: { kind: "nested" }, convert: each, isForced };
}

/** Compares maps as sorted arrays of their entries, because the order of the entries does not matter. */
function comparableMaps(types: Both<TypeOf<"map">>, reading: Reading): Comparable {
  const entries = bothSides((side): TypeOf<"array"> => {
    const { key, value } = types[side];
    const fields = Object.entries({ key, value }).map(([name, type]) => ({ name, type }));
    return { kind: "array", element: { kind: "struct", fields } };
  });
  const { form, convert, isForced } = comparableArrays(entries, reading);
  const sorted = bothSides(
    (side) =>
      (value: Expr): Expr =>
        S.call("sorted", convert[side](S.call("map_entries", value))),
  );
  return { form, convert: sorted, isForced };
}

/** Fields match by name, and one that a side lacks is NULL there. */
function comparableStructs(types: Both<TypeOf<"struct">>, reading: Reading): Comparable {
  refuseTwinFields(
    bothSides((side) => types[side].fields),
    reading.column,
  );
  const names = uniqueBy([...types.source.fields, ...types.target.fields], ({ name }) => name.toLowerCase());
  const parts = names.map((wanted, index) => {
    const fields = bothSides((side) => types[side].fields.find(sameName(wanted)));
    const inner = part(
      bothSides((side) => fields[side]?.type ?? { kind: "null" }),
      reading,
    );
    // A scratch table does not accept every field name, so an unusual name is replaced by the field's position.
    return { name: /^[a-z]\w*$/i.test(wanted.name) ? wanted.name : `_${index}`, fields, ...inner };
  });
  const convert = bothSides((side) => (value: Expr): Expr => {
    const fields = parts.map(({ name, fields: own, convert: inner }): [string, Expr] => {
      const field = own[side];
      return [name, field ? inner[side](S.field(value, field.name)) : S.NULL];
    });
    return S.when(S.isNotNull(value), { kind: "struct", fields });
  });
  return { form: { kind: "nested" }, convert, isForced: parts.some(({ isForced }) => isForced) };
}
