export type DecimalMark = "." | ",";

/** How a cell is written: `doubtful` is `1.234` or `1,234`, where the mark may also set off thousands. */
export type NumberForm = "whole" | DecimalMark | `doubtful${DecimalMark}`;

const FORMS: readonly (readonly [RegExp, NumberForm])[] = [
  [/^[-+−]?\d+(?:e[-+]?\d+)?$/i, "whole"],
  [/^[-+−]?[1-9]\d{0,2}\.\d{3}$/, "doubtful."],
  [/^[-+−]?[1-9]\d{0,2},\d{3}$/, "doubtful,"],
  [/^[-+−]?(?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?$/i, "."],
  [/^[-+−]?\d*,\d+(?:e[-+]?\d+)?$/i, ","],
  [/^[-+−]?[1-9]\d{0,2}(?:[ '’\u00a0\u202f]\d{3})+$/, "whole"],
  [/^[-+−]?[1-9]\d{0,2}([, '’\u00a0\u202f])\d{3}(?:\1\d{3})*(?:\.\d+)?$/, "."],
  [/^[-+−]?[1-9]\d{0,2}([. '’\u00a0\u202f])\d{3}(?:\1\d{3})*(?:,\d+)?$/, ","],
];

export const POWERS_OF_TEN = Float64Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

/** Undefined if the trimmed text is no number. */
export function formOf(text: string): NumberForm | undefined {
  for (const [pattern, form] of FORMS) if (pattern.test(text)) return form;
  return undefined;
}

export const isNumber = (cell: string): boolean => formOf(cell.trim()) !== undefined;

/** Finds codes such as 007. They are kept as text, so that their zeros stay. */
export const hasLeadingZeros = (text: string): boolean => /^[-+]?0\d/.test(text);

/** Rewrites a number that `formOf` accepts in the spelling that JavaScript and SQL read. */
export function plainNumber(text: string, mark: DecimalMark): string {
  const bare = text.replace(mark === "." ? /[, '’\u00a0\u202f]/g : /[. '’\u00a0\u202f]/g, "");
  return bare.replace(",", ".").replace("−", "-");
}

const MISSING = /^(?:-{1,3}|[–—?]|#?n\/?a|n\.a\.|#nv|null|\\n|none|nil)?$/i;

/** What people and programs write where they have no value. */
export const isMissing = (text: string): boolean => MISSING.test(text);

/** What programs write for a result that is no number. */
export const isNoNumber = (text: string): boolean =>
  /^(?:[-+−]?(?:nan|inf|infinity|∞|1\.#[a-z]+\d*)|#+|#[\p{L}/\d]+[!?])$/iu.test(text);

/**
 * The decimal mark of a column with doubtful numbers, from the forms in it and in its whole file. Undefined if they do
 * not tell.
 */
export function markOf(
  column: ReadonlySet<NumberForm>,
  file: ReadonlySet<NumberForm>,
  delimiter: string,
): DecimalMark | undefined {
  const only = (forms: ReadonlySet<NumberForm>): DecimalMark | undefined =>
    forms.has(".") === forms.has(",") ? undefined : forms.has(".") ? "." : ",";
  if (column.has(".") || column.has(",")) return only(column);
  if (column.has("doubtful.") && column.has("doubtful,")) return only(file);
  const written = column.has("doubtful,") ? "," : ".";
  if (file.has(".") || file.has(",")) return only(file) === written ? written : undefined;
  return delimiter === "," && written === "." ? written : undefined;
}
