import { filledCount } from "../../delimited/records.js";
import { type Table, titlesOf } from "../../delimited/table-header.js";
import { type Diagnostic, diagnostic, fail } from "../../diagnostics/diagnostic.js";
import { type Both, checksSchema, describeSide, type Reconciliation, SIDES } from "../../ir/reconciliation.js";
import { namedColumns } from "../../lowering/reconcile/columns.js";
import type { CsvFile } from "./csv.js";
import { hasWordAboveValues, isValue } from "./csv-header.js";

const SAY_WHERE = 'Say in which line the names stand, as in `file("…", header: 1)`.';
const ADD_OR_SAY = `If a file has no header, put a line of names at its top. ${SAY_WHERE}`;

const differ = (a: unknown, b: unknown): boolean => JSON.stringify(a) !== JSON.stringify(b);

/** Lines that are taken for a header or for titles are not compared, so a wrong guess could hide a difference. */
export function checkUncomparedLines(step: Reconciliation, files: Partial<Both<CsvFile>>): Diagnostic[] {
  const { source, target } = files;
  const isNamed = namedColumns(step).some(({ name }) => !isValue(name));
  const hasHeader = Object.values(files).some((file) => file.isHeaderStated || hasWordAboveValues(file.table));
  const titles = (file: CsvFile): string[][] => file.guessedTitles.map(({ cells }) => cells.filter(Boolean));
  const titlesDiffer = source && target && differ(titles(source), titles(target));
  if (source && target) {
    if (titlesDiffer && titlesMayBeRows(step, { source, target }, hasHeader || isNamed)) {
      const message = `The files of \`${step.name}\` differ above the lines that look like their headers.`;
      fail("unreadableSide", message, step.span, SAY_WHERE);
    }
    if (!hasHeader && headersHideDifference(step, { source: source.table, target: target.table }, isNamed)) {
      const message = `The files of \`${step.name}\` differ in the lines that are taken for their headers, and those may be rows.`;
      fail("unreadableSide", message, step.span, ADD_OR_SAY);
    }
  }
  return SIDES.flatMap((side) => {
    const file = files[side];
    if (!file) return [];
    const { header } = file.table;
    const taken = `Line ${header.line} of ${describeSide(step.sides[side])} is taken for its header`;
    const { span } = step.sides[side];
    if (file.guessedTitles.length > 0) {
      const remark = titlesDiffer ? " The files differ there." : "";
      return diagnostic("partlyCompared", `${taken}, and what is above it is not compared.${remark}`, span, SAY_WHERE);
    }
    // A comparison of columns with a side that is no CSV file would show that these are no names.
    const isUnchecked = (source && target) || step.report === "aggregates";
    if (hasHeader || isNamed || !isUnchecked || !header.cells.some(isValue)) return [];
    return diagnostic("partlyCompared", `${taken}, though it looks like a row.`, span, ADD_OR_SAY);
  });
}

function titlesMayBeRows(step: Reconciliation, files: Both<CsvFile>, isHeaderCertain: boolean): boolean {
  const all = Object.values(files);
  if (!isHeaderCertain) return true;
  if (step.keys.length === 0 && all.every((file) => file.guessedTitles.length > 0)) return true;
  const [source, target] = all.map(({ table, isHeaderStated }) =>
    (isHeaderStated ? [] : titlesOf(table))
      .filter((title) => filledCount(title) > 1 && filledCount(title) >= filledCount(table.header))
      .map(({ cells }) => cells),
  );
  return differ(source, target);
}

/** Names match in any case, in any order and without their outer spaces. The cells of a row would not. */
function headersHideDifference(step: Reconciliation, tables: Both<Table>, isNamed: boolean): boolean {
  const [source = [], target = []] = SIDES.map((side) => tables[side].header.cells.filter(Boolean));
  const hasValues = [...source, ...target].some(isValue);
  if (isNamed && !hasValues) return false;
  if (!isNamed && hasValues) return differ(source, target);
  // Without a schema report, not even a name that one side lacks is always a fault.
  if (!isNamed && !checksSchema(step)) return differ([...source].sort(), [...target].sort());
  const folded = (cell: string): string => cell.trim().toLowerCase();
  return source.some((cell) => !target.includes(cell) && target.map(folded).includes(folded(cell)));
}
