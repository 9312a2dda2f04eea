import { definitionsOf } from "../../../language/ir/report.js";
import type { ColumnKind } from "../../../sql/column.js";
import type { SqlType } from "../../../sql/tree.js";
import type { Lowering } from "../../signals/context.js";
import { dimensionsOf } from "../../signals/silver/containers.js";
import { storedSchema } from "../../storage/columns.js";
import { ENTITIES, type Entity, MEASUREMENTS, PUBLIC_TABLES } from "../../storage/entities.js";
import { literal, union } from "./typescript-text.js";

export interface RowType {
  readonly entity: string;
  readonly columns: Readonly<Record<string, string>>;
}

type Inputs = Pick<Lowering, "report" | "settings" | "silver">;

const MAP = "Record<string, string>";
const SQL_TYPES: Readonly<Record<SqlType, string>> = {
  ...{ boolean: "boolean", int: "number", bigint: "bigint", decimal: "string", double: "number", string: "string" },
  ...{ timestamp: "Date", "string[]": "string[]", "double[]": "number[]", map: MAP, "map[]": `${MAP}[]` },
};
/** A dimension keeps its type in silver, of which only the kind is known. */
const KINDS: Readonly<Record<ColumnKind, string>> = {
  ...{ integer: "number | bigint", float: "number", text: "string" },
  ...{ boolean: "boolean", timestamp: "Date", other: "unknown" },
};
/** Besides the keys. Any other column may be NULL. */
const NEVER_NULL =
  /^(report_id|(definition|row)_hash|(start|end)_ts|tend|hist_value|page_number|(event|agg|channel)_type|statistics|(\w_)?(bins|bin_name|(lower|upper)_bound))$/;

/** The gold tables in which this report has rows. */
export function rowTypes(inputs: Inputs): RowType[] {
  const { report } = inputs;
  const filled = ENTITIES.filter(
    ({ name, kinds }) => PUBLIC_TABLES.includes(name) && definitionsOf(report.definitions, ...kinds).length > 0,
  );
  return [...filled.map((entity) => rowType(inputs, entity)), measurementsType(inputs)];
}

export const containerIdType = ({ silver }: Inputs): string =>
  silver.snapshot.origin === "assumed" ? "bigint | string" : SQL_TYPES[silver.containerIdType];

function rowType(inputs: Inputs, entity: Entity): RowType {
  const definitions = definitionsOf(inputs.report.definitions, ...entity.kinds);
  const typeOf = (name: string, type: SqlType): string => {
    if (name === "container_id") return "ContainerId";
    if (name === entity.idColumn) return union(definitions.map(({ id }) => String(id)));
    if (name === "name" || name === "event_name") return union(definitions.map((each) => literal(each.name)));
    if (name === "event_id") return "EventId | null";
    const isNeverNull = entity.keys.includes(name) || NEVER_NULL.test(name) || type === "timestamp";
    return isNeverNull ? SQL_TYPES[type] : `${SQL_TYPES[type]} | null`;
  };
  const columns = Object.entries(storedSchema(inputs, entity)).map(([name, type]) => [name, typeOf(name, type)]);
  return { entity: entity.name, columns: Object.fromEntries(columns) };
}

function measurementsType(inputs: Inputs): RowType {
  const isAssumed = inputs.silver.snapshot.origin === "assumed";
  const dimensions = Object.entries(dimensionsOf(inputs)).map(([name, { kind }]) => [
    name,
    isAssumed ? "unknown" : `${KINDS[kind]} | null`,
  ]);
  const last = { config_hash: "bigint", [inputs.settings.createdAtColumn]: "Date" };
  return { entity: MEASUREMENTS, columns: { container_id: "ContainerId", ...Object.fromEntries(dimensions), ...last } };
}
