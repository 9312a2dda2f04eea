import { largest } from "../../base/support/collections.js";
import type { ColumnFlaw } from "../../sql/column.js";
import { type DataType, digitsOf, isExact, isNested, MOST_DIGITS } from "../../sql/data-type.js";
import { parseEngineType } from "../../sql/engine-types.js";
import type { Bounds } from "./footers.js";

/** A column as one file has it. */
export interface TypedFile {
  readonly file: string;
  readonly type: string;
  readonly bounds: readonly Bounds[];
}

/** For a float of 32 or 64 bits: it keeps the integers under `below`, and the decimals of up to `digits` digits. */
const EXACT = { 32: { below: 2 ** 24, digits: 6 }, 64: { below: 2 ** 53, digits: 15 } };

/**
 * An engine reads a column in one type from all files, and even an empty file counts in choosing it. This finds the
 * values that the conversion would change.
 */
export function flawOfMixedTypes(column: string, files: readonly TypedFile[]): ColumnFlaw | undefined {
  const typed = files.map((each) => ({ ...each, parsed: parseEngineType(each.type) }));
  const exact = typed.flatMap(({ parsed, ...rest }) =>
    isExact(parsed) ? [{ ...rest, parsed, ...digitsOf(parsed) }] : [],
  );
  const flaw = (
    affected: TypedFile,
    cause: TypedFile,
    harm: string,
    sparesUse?: ColumnFlaw["sparesUse"],
  ): ColumnFlaw => ({
    message: `The column \`${column}\` is ${affected.type} in ${affected.file}, but ${cause.type} in ${cause.file}. Read as one type, ${harm}.`,
    fix: "Write the column in one type in all files.",
    sparesUse,
  });

  const [first, ...others] = typed.filter(({ type }) => !type.includes('"NULL"'));
  const different = first && others.find(({ parsed }) => outlineOf(parsed) !== outlineOf(first.parsed));
  if (first && different && isNested(first.parsed))
    return flaw(first, different, "its parts could be rounded or become NULL");
  const [zoned, local] = [true, false].map((hasZone) =>
    typed.find(({ parsed }) => parsed.kind === "timestamp" && parsed.zoned === hasZone),
  );
  if (zoned && local) return flaw(local, zoned, "its times would be taken for UTC", (use) => use !== "in a time zone");

  const bitsOf = (type: DataType): number => (type.kind === "float" ? type.bits : 0);
  const bits = largest(typed.map(({ parsed }) => bitsOf(parsed))) as 0 | 32 | 64;
  const float = bits === 0 ? undefined : typed.find(({ parsed }) => bitsOf(parsed) === bits);
  if (bits === 0 || !float) {
    const longest = largest(exact.map(({ whole }) => whole));
    const cut = exact.find(({ scale }) => scale > 0 && longest + scale > MOST_DIGITS);
    const cause = exact.find(({ whole }) => whole === longest);
    return cut && cause && flaw(cut, cause, "its values would lose decimal places");
  }

  const { below, digits } = EXACT[bits];
  const isSmall = (value: string | null): boolean => value !== null && Math.abs(Number(value)) < below;
  const rounded = exact.find(
    ({ whole, scale, bounds }) =>
      whole + scale > digits && bounds.some(({ values }) => scale > 0 || !values.every(isSmall)),
  );
  if (rounded) return flaw(rounded, float, "its values could be rounded", (use) => use === "double" && bits === 64);
  const printedAsFloat = exact.find(({ bounds }) => bounds.length > 0);
  const hasText = typed.some(({ parsed }) => parsed.kind === "text");
  return printedAsFloat && !hasText
    ? flaw(printedAsFloat, float, "the text of 7 would be 7.0", (use) => use !== "text")
    : undefined;
}

/** Gives the same text for types that differ only in the width of integers, or in the order of fields. */
function outlineOf(type: DataType): string {
  if (type.kind === "array") return `[${outlineOf(type.element)}]`;
  if (type.kind === "map") return `{${outlineOf(type.key)}: ${outlineOf(type.value)}}`;
  if (type.kind === "struct")
    return `(${type.fields.map((field) => `${field.name.toLowerCase()} ${outlineOf(field.type)}`).sort()})`;
  return type.kind === "integer" ? type.kind : JSON.stringify(type);
}
