import { at, present } from "../../base/support/collections.js";
import { DATE_ORDERS, type DateOrder, type Day, isAmbiguous, ordersOf, parseStamp } from "../delimited/dates.js";
import { stampReader } from "../delimited/stamp-reader.js";
import type { LogTable } from "./log-table.js";
import { chooseOrder, failForOrder, startInName } from "./start.js";
import type { TimeCandidate } from "./time-column.js";

/** Reads on until a date such as 13/04/2024 settles the order. */
export async function orderOf({ source, header, options }: LogTable, column: TimeCandidate): Promise<DateOrder> {
  const text = at(column.cells, 0);
  const first = present(parseStamp(text));
  const firstDay = present(first.day);
  let orders = ordersOf(firstDay);
  if (orders.length === 1 || (orders.length === DATE_ORDERS.length && /\d{4}|\p{L}{3}/u.test(text)))
    return at(orders, 0);
  const stampOf = stampReader();
  let latest: Day | undefined;
  let doubt: { line: number; text: string } | undefined;
  for await (const records of source.rowsFrom(at(header.rows, 0).line, {
    onCut: () => "the pass over the rows reports it",
  })) {
    for (const { cells, line } of records) {
      const cell = cells[column.index]?.trim() ?? "";
      const day = stampOf(cell)?.day;
      if (day === latest) continue;
      latest = day;
      const left = orders.filter((order) => day?.[order] !== undefined);
      if (!day || left.length === 0) continue;
      orders = left;
      if (isAmbiguous(day, orders)) doubt ??= { line, text: cell };
    }
    if (orders.length === 1 || (first.isDotted && !options.dateOrder)) break;
  }
  const named = startInName(source.path)?.stamp.day;
  const asNamed = orders.filter(
    (order) => named && !isAmbiguous(named) && Object.values(named).includes(firstDay[order] ?? Number.NaN),
  );
  const order = chooseOrder(orders, first, options.dateOrder) ?? (asNamed.length === 1 ? asNamed[0] : undefined);
  return order ?? (doubt ? failForOrder(`${source.path}:${doubt.line}`, doubt.text, orders) : at(orders, 0));
}
